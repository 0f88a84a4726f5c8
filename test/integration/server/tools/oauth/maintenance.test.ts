import { expect, test } from 'vitest';
import { openCore } from '../../../../../server/app/core.ts';
import { rotateKey } from '../../../../../server/catalog/secrets/rotate.ts';
import { markRestored } from '../../../../../server/platform/database/restore-marks.ts';
import { saveGrant } from '../../../../../server/tools/credentials/save-connection.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { SERVICE_CLIENT, startIdentityProvider } from '../../../../support/identity-provider.ts';
import { runCli } from '../../../../support/process.ts';
import { startTestServer } from '../../../../support/server.ts';

const ORIGIN = 'https://crm.example.com';

test('tokens survive a key rotation, are discarded by a restore, and are checked by doctor', async () => {
  const provider = closeAfterTest(await startIdentityProvider());
  const env = {
    SYNCANIX_PRIVATE_HOSTS: provider.host,
    SYNCANIX_NEW_SECRET_KEY: 'the-new-secret-key-of-this-test',
  };
  const server = closeAfterTest(await startTestServer({ env }));
  const { store, catalog, vault, credentials } = server.services;
  const getAccessToken = async (name: string) =>
    (await credentials.getCredential({ snapshot: await catalog.refresh(), name, origin: ORIGIN }))
      .accessToken;
  const listSealedTokens = async () =>
    (await store.db.selectFrom('connection_tokens').select('sealed').execute()).map(({ sealed }) => sealed);

  await server.admin.put('/connections/crm', {
    type: 'oauth2',
    tokenUrl: provider.tokenUrl,
    ...SERVICE_CLIENT,
    origins: [ORIGIN],
  });
  const token = await getAccessToken('crm');
  const [sealedBefore] = await listSealedTokens();
  await using commandCore = await openCore({ dataDir: server.dataDir, env: server.env });
  await rotateKey(commandCore);
  expect(await listSealedTokens()).not.toContain(sealedBefore);
  // Empties the cache, so that the token is read from the database.
  store.publish('connections');
  expect(await getAccessToken('crm')).toBe(token);

  await catalog.change('owner', (draft, tx) =>
    saveGrant(draft, tx, vault, {
      name: 'notes',
      connection: { type: 'mcpOAuth', origins: [ORIGIN] },
      secret: '{}',
      tokens: { accessToken: 'an-access-token', refreshToken: 'a-refresh-token' },
    }),
  );
  await markRestored(store.db);
  await catalog.refresh();
  expect(await listSealedTokens()).toEqual([null, null]);
  expect(await getAccessToken('crm')).not.toBe(token);
  expect((await server.admin.get('/connections/notes')).problem.code).toBe('grant_ended');

  provider.behavior.intercept = (_, response) => response.writeHead(503).end();
  const { code, output } = await runCli(['doctor', '--data', server.dataDir], server.env);
  expect(output).toMatch(
    /FAIL +oauth +"crm": The token URL answered 503\. "notes": The database was restored/,
  );
  expect(code).toBe(1);
});
