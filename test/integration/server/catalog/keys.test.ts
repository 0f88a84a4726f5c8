import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createVault } from '../../../../server/platform/secrets/vault.ts';
import { closeAfterTest } from '../../../support/assistant.ts';
import { runCli } from '../../../support/process.ts';
import { signToken, startTestServer, type TestServer } from '../../../support/server.ts';
import { startWithApi } from '../../../support/tools.ts';
import { createVisitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const [OLD_KEY, NEW_KEY] = ['the-old-key-of-this-server', 'the-new-key-of-this-server'];
const identitySecret = 'a-stored-secret-for-visitor-tokens';
const WITH_KEY_FILE = { DATABASE_URL: '', SYNCANIX_SECRET_KEY: '' };

/** Starts a server with two stored secrets. */
async function startWithSecrets(variables: object) {
  const { admin, api, saveTool, server } = await startWithApi(undefined, {
    env: { SYNCANIX_IDENTITY_SECRET: '', ...variables },
  });
  await admin.put('/connections/shop', { type: 'bearer', token: 'the-token' });
  await admin.patch('/settings', { identitySecret });
  await saveTool('order', { connection: 'shop' });
  const { dataDir, env } = server;
  return {
    server,
    file: join(dataDir, 'secret.key'),
    restart: async (extraEnv?: object) =>
      closeAfterTest(await startTestServer({ dataDir, env: { ...env, ...extraEnv } })),
    cli: (command: string, extraEnv?: object) =>
      runCli([...command.split(' '), '--data', dataDir], { ...env, ...extraEnv }),
    async expectWorking({ admin, url }: TestServer) {
      await admin.post('/tools/order/test');
      expect(api.received.pop()?.headers.authorization).toBe('Bearer the-token');
      await createVisitor(url, {
        identity: await signToken({ sub: 'a' }, { secret: identitySecret }),
      }).sendCommand('conversations');
    },
  };
}

test('a missing or wrong key fails startup, and the correct key decrypts every secret again', async () => {
  const { server, file, cli, restart, expectWorking } = await startWithSecrets(WITH_KEY_FILE);
  await server.stop();
  const key = readFileSync(file, 'utf8').trim();
  const createExpectedFailure = (message: string) => ({ code: 1, output: expect.stringContaining(message) });
  expect(await cli('serve --port 0', { SYNCANIX_SECRET_KEY: NEW_KEY })).toEqual(
    createExpectedFailure('The key in SYNCANIX_SECRET_KEY is not the one'),
  );
  rmSync(file);
  expect(await cli('serve --port 0')).toEqual(createExpectedFailure('there is no key'));
  writeFileSync(file, '');
  await expect(restart()).rejects.toThrow(`The key in ${file} is not the one`);

  // With a BOM and CRLF, as a Windows editor saves it.
  writeFileSync(file, `\ufeff${key}\r\n`);
  await expectWorking(await restart());
});

test('rotate-key replaces the key file, and a running server switches to the new key', async () => {
  const { server, file, cli, restart, expectWorking } = await startWithSecrets(WITH_KEY_FILE);
  const before = readFileSync(file, 'utf8').trim();
  expect(await cli('rotate-key')).toEqual({
    code: 0,
    output: expect.stringContaining('Encrypted 2 secrets'),
  });
  expect(readFileSync(file, 'utf8')).not.toContain(before);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await server.admin.put('/connections/shop', { type: 'bearer', token: 'the-token' });
  await expectWorking(server);
  await server.stop();
  await expect(restart({ SYNCANIX_SECRET_KEY: before })).rejects.toThrow('is not the one');
  await expectWorking(await restart());
});

test.each(['before', 'after'])(
  'a rotation that was interrupted %s its commit loses nothing',
  async (timing) => {
    const { server, file, cli, restart, expectWorking } = await startWithSecrets(WITH_KEY_FILE);
    await server.stop();
    const oldKeyFile = readFileSync(file, 'utf8');
    if (timing === 'after') await cli('rotate-key', { SYNCANIX_NEW_SECRET_KEY: NEW_KEY });
    writeFileSync(file, oldKeyFile);
    appendFileSync(file, `${NEW_KEY}\n`);
    await expectWorking(await restart());
    expect((await cli('rotate-key')).code).toBe(0);
    expect(readFileSync(file, 'utf8')).toMatch(/^\S+\n$/);
  },
);

test('a key in the environment is rotated to SYNCANIX_NEW_SECRET_KEY, and a server without the new key stops sealing', async () => {
  const { server, cli, restart, expectWorking } = await startWithSecrets({ SYNCANIX_SECRET_KEY: OLD_KEY });
  expect(await cli('rotate-key')).toEqual({
    code: 1,
    output: expect.stringContaining('Set SYNCANIX_NEW_SECRET_KEY'),
  });
  const { code, output } = await cli('rotate-key', { SYNCANIX_NEW_SECRET_KEY: NEW_KEY });
  expect([code, output.includes(NEW_KEY)]).toEqual([0, false]);
  await expect(server.admin.put('/connections/late', { type: 'bearer', token: 'a' })).rejects.toThrow(
    /503.*Restart this server/,
  );
  await server.stop();
  await expect(restart()).rejects.toThrow('is not the one');
  await expectWorking(await restart({ SYNCANIX_SECRET_KEY: NEW_KEY }));
});

test('a server that has both keys keeps working during a rotation', async () => {
  const { server, cli, expectWorking } = await startWithSecrets({
    SYNCANIX_SECRET_KEY: OLD_KEY,
    SYNCANIX_NEW_SECRET_KEY: NEW_KEY,
  });
  const { catalog } = server.services;
  const { version } = catalog.current;
  expect((await cli('rotate-key')).code).toBe(0);
  await waitUntil(() => catalog.current.version > version);
  await expectWorking(server);
});

test('rotate-key decrypts secrets whose key is too short for serve', async () => {
  const { server, cli, restart, expectWorking } = await startWithSecrets({ SYNCANIX_SECRET_KEY: OLD_KEY });
  const { catalog, vault } = server.services;
  await catalog.change('owner', (draft) => {
    for (const [name, sealed] of draft.base.secrets)
      draft.put('secrets', name, createVault('x').seal(name, vault.unseal(name, sealed)));
  });
  await server.stop();
  const shortKey = { SYNCANIX_SECRET_KEY: 'x' };
  expect(await cli('serve --port 0', shortKey)).toEqual({
    code: 1,
    output: expect.stringMatching(/at least 16 characters.*syncanix rotate-key/),
  });
  expect((await cli('rotate-key', { ...shortKey, SYNCANIX_NEW_SECRET_KEY: 'y' })).code).toBe(1);
  expect((await cli('rotate-key', { ...shortKey, SYNCANIX_NEW_SECRET_KEY: NEW_KEY })).code).toBe(0);
  await expectWorking(await restart({ SYNCANIX_SECRET_KEY: NEW_KEY }));
});
