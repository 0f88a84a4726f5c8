import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { MASK } from '../../../../../tool-runtime/relay/mask.ts';
import { openCatalog } from '../../../../../server/catalog/catalog.ts';
import { rotateKey } from '../../../../../server/catalog/secrets/rotate.ts';
import { discardRestoredTokens } from '../../../../../server/catalog/token-rows.ts';
import { applyCatalogFile } from '../../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { sendJson } from '../../../../support/http.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { startServerPair } from '../../../../support/server-pair.ts';
import { signToken } from '../../../../support/server.ts';
import { joinTeam } from '../../../../support/team.ts';
import { waitForCallEnd } from '../../../../support/tools.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { OWN_CLIENT, REDIRECT_URI, startOAuthFixture } from './fixture.ts';

const { provider, mcp, server, admin, addServer, countRequests } = await startOAuthFixture();
const { catalog, store } = server.services;
const providerMetadata = await (await fetch(`${provider.url}/.well-known/openid-configuration`)).json();

function overrideProviderMetadata(overrides: object): void {
  provider.behavior.intercept = (request, response) =>
    request.url?.startsWith('/.well-known/') && sendJson(response, { ...providerMetadata, ...overrides });
}

function failRequests(path: string, status: number, body: object): void {
  provider.behavior.intercept = (request, response) =>
    request.url === path && sendJson(response, body, status);
}

/** Ends the lifetime of every stored access token, and any backoff. */
const expireTokens = () =>
  store.transact(async (tx) => {
    await tx.db
      .updateTable('connection_tokens')
      .set({ refresh_at: 0, expires_at: 0, retry_at: null })
      .execute();
    tx.publish('connections');
  });

const applyFile = (text: string, options = {}) =>
  catalog.change('test', (draft) =>
    applyCatalogFile(draft, server.services, parseCatalogFile(text), options),
  );

const listConnectionNames = async () =>
  (await admin.get('/connections')).items.map(({ name }: { name: string }) => name);

describe('the sign-in', () => {
  test('connects a server that answers 401, for signed-in users only, and discloses no secret', async () => {
    const notes = await addServer('notes');
    expect((await notes.requestTools()).body.error.code).toBe('authorization_required');
    const authorizationUrl = await notes.start();
    expect(Object.fromEntries(authorizationUrl.searchParams)).toMatchObject({
      code_challenge_method: 'S256',
      redirect_uri: REDIRECT_URI,
      resource: mcp.url,
      scope: 'read offline_access',
    });
    const callbackUrl = await provider.authorize(authorizationUrl);
    const [, otherServer] = await startServerPair(server);
    const status = await otherServer.admin.post(`${notes.path}/oauth/callback`, { callbackUrl });
    expect(status).toMatchObject({ state: 'connected', issuer: provider.url, clientId: null });

    await admin.post(`${notes.path}/import`, { tools: ['whoami'] });
    const [user, guest] = [{ identity: await signToken({ sub: 'u1' }) }, {}].map((options) =>
      createVisitor(server.url, options),
    );
    for (const visitor of [user, guest]) {
      onTestFinished(visitor.disconnect);
      await visitor.connect();
    }
    expect(await waitForCallEnd(user, await user.run('notes_whoami'))).toMatchObject({ state: 'succeeded' });
    expect(await guest.run('notes_whoami')).toMatchObject({ state: 'denied', reason: 'rule' });
    expect((await notes.callTool()).modelSees).toBe(`ada ${MASK}`);

    const { access_token, refresh_token } = provider.tokenRequests.at(-1)!.body;
    const tables = ['records', 'changes', 'calls', 'connection_tokens'] as const;
    const rows = await Promise.all(tables.map((table) => store.db.selectFrom(table).selectAll().execute()));
    const replies = [status, await admin.get('/connections'), await notes.callTool()];
    const text = JSON.stringify([rows, replies, server.logs, exportCatalog(catalog.current)]);
    for (const secret of [access_token, refresh_token, callbackUrl.searchParams.get('code')])
      expect(text).not.toContain(secret);
  });

  test('accepts a callback once, from the owner who started it, and before it expires', async () => {
    const notes = await addServer('once');
    const callbackUrl = await notes.authorize();
    const [owner, approver] = [await joinTeam(server), await joinTeam(server, 'approver')];
    const path = `${notes.path}/oauth/callback`;
    expect((await approver.request('POST', path, { callbackUrl })).status).toBe(403);
    expect((await owner.request('POST', path, { callbackUrl })).body.error.code).toBe('authorization_failed');
    expect((await (await addServer('other')).sendCallback(callbackUrl)).status).toBe(409);

    const replies = await Promise.all([notes.sendCallback(callbackUrl), notes.sendCallback(callbackUrl)]);
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    const lateCallbackUrl = await notes.authorize();
    await store.db.updateTable('oauth_flows').set({ expires_at: Date.now() }).execute();
    expect((await notes.sendCallback(lateCallbackUrl)).status).toBe(409);
    expect(countRequests('POST /token')).toBe(1);
    expect((await notes.requestTools()).status).toBe(200);
  });

  test('redeems no code after a denial, a wrong or missing issuer, or a change of the server', async () => {
    const notes = await addServer('failures');
    const getError = async (callbackUrl: URL) => (await notes.sendCallback(callbackUrl)).body.error.message;
    const [wrongIssuer, noIssuer, edited, deleted] = await Promise.all(
      [1, 2, 3, 4].map(() => notes.authorize()),
    );
    provider.behavior.accountId = null;
    expect(await getError(await notes.authorize())).toContain('denied');
    wrongIssuer.searchParams.set('iss', 'https://other.example.com');
    expect(await getError(wrongIssuer)).toContain('the issuer is "https://other.example.com"');
    noIssuer.searchParams.delete('iss');
    expect(await getError(noIssuer)).toContain('the issuer is missing');
    await admin.put(notes.path, { url: `${mcp.url}/2` });
    expect(await getError(edited)).toContain('was changed');
    await admin.delete(notes.path);
    expect(await getError(deleted)).toContain('not found');
    expect(countRequests('POST /token')).toBe(0);
  });

  test('revokes the new tokens if the server is deleted during the code exchange', async () => {
    const notes = await addServer('racing');
    const callbackUrl = await notes.authorize();
    provider.behavior.intercept = ({ url }) => url === '/token' && admin.delete(notes.path);
    expect((await notes.sendCallback(callbackUrl)).status).toBe(404);
    expect(countRequests('POST /token/revocation')).toBe(1);
    expect(await listConnectionNames()).not.toContain('racing-oauth');
  });

  test('masks a code that the provider’s error repeats', async () => {
    const notes = await addServer('echo');
    const callbackUrl = await notes.authorize();
    const description = `Unknown code ${callbackUrl.searchParams.get('code')}`;
    failRequests('/token', 400, { error: 'invalid_grant', error_description: description });
    expect((await notes.sendCallback(callbackUrl)).body.error.message).toContain(`Unknown code ${MASK}`);
  });

  test('asks for the owner’s client if the provider registers none, and reuses it', async () => {
    const notes = await addServer('own');
    failRequests('/reg', 403, { error: 'unapproved', error_description: 'Apply first' });
    expect((await notes.requestStart()).body.error).toMatchObject({
      code: 'client_required',
      message: expect.stringContaining('403 "unapproved: Apply first"'),
    });
    overrideProviderMetadata({ registration_endpoint: undefined });
    expect((await notes.requestStart()).body.error).toMatchObject({
      code: 'client_required',
      message: expect.stringContaining(REDIRECT_URI),
    });
    await notes.connect(OWN_CLIENT);
    expect(await notes.connect()).toMatchObject({ state: 'connected', clientId: OWN_CLIENT.clientId });
    expect((await notes.requestTools()).status).toBe(200);
    expect(await admin.delete(`${notes.path}/oauth`)).toEqual({ revoked: true });
  });

  test('uses the client ID metadata document where the provider supports it', async () => {
    const notes = await addServer('document');
    overrideProviderMetadata({ client_id_metadata_document_supported: true });
    const clientId = (await notes.start()).searchParams.get('client_id')!;
    expect(countRequests('POST /reg')).toBe(0);
    expect(await (await fetch(server.url + new URL(clientId).pathname)).json()).toMatchObject({
      client_id: clientId,
      redirect_uris: [REDIRECT_URI],
    });
    await notes.connect({ registerClient: true });
    expect(countRequests('POST /reg')).toBe(1);
  });

  test.each([
    [{ issuer: 'https://other.example.com' }, 'the issuer is'],
    [{ authorization_endpoint: 'ftp://localhost/auth' }, 'not an https URL'],
    [{ authorization_endpoint: 'javascript:void(0)' }, 'not valid'],
    [{ token_endpoint: 'http://provider.example.com/token' }, 'not an https URL'],
    [{ code_challenge_methods_supported: ['plain'] }, 'S256'],
    [{ padding: 'x'.repeat(200_000) }, 'OAuth discovery failed'],
  ])('refuses the provider’s metadata, case %#', async (overrides, expected) => {
    const notes = await addServer('metadata');
    overrideProviderMetadata(overrides);
    const { status, body } = await notes.requestStart();
    expect([status, body.error.message]).toEqual([409, expect.stringContaining(expected)]);
  });

  test('refuses metadata for another resource, and a provider that the outbound rules forbid', async () => {
    const notes = await addServer('guarded');
    mcp.metadataOverrides.resource = 'https://other.example.com/mcp';
    expect((await notes.requestStart()).body.error.message).toContain('does not match its URL');

    provider.requests.length = 0;
    Object.assign(mcp.metadataOverrides, {
      resource: mcp.url,
      authorization_servers: [provider.url.replace('127.0.0.1', 'localhost')],
    });
    await admin.patch('/settings', { outboundDomains: ['127.0.0.1'] });
    onTestFinished(() => admin.patch('/settings', { outboundDomains: [] }));
    expect((await notes.requestStart()).body.error).toMatchObject({
      code: 'outbound_refused',
      message: expect.stringContaining('localhost is not among the outboundDomains'),
    });
    expect(provider.requests).toEqual([]);
  });

  test('refuses a server that is called with the visitor’s own token', async () => {
    const notes = await addServer('forwarded', { forwardToken: true });
    expect((await notes.requestStart()).body.error.message).toContain('forwardToken');
  });
});

describe('a grant', () => {
  test('is refreshed once for concurrent calls on two servers, after a 401', async () => {
    const notes = await addServer('refresh');
    await notes.connectAndImport();
    const servers = await startServerPair(server);
    provider.revokeAccessTokens();
    const results = await Promise.all(
      [...servers, ...servers].map(({ admin: client }) => notes.callTool('whoami', client)),
    );
    expect(results.map(({ modelSees }) => modelSees)).toEqual(Array(4).fill(`ada ${MASK}`));
    expect(countRequests('POST /token')).toBe(2);

    // The provider revokes the grant if it gets the first refresh token again.
    await expireTokens();
    expect((await notes.callTool()).modelSees).toContain('ada');
    expect(countRequests('POST /token')).toBe(3);
  });

  test('survives a provider that is down, and needs attention once it is revoked', async () => {
    const notes = await addServer('outage');
    await notes.connectAndImport();
    await expireTokens();
    failRequests('/token', 503, { error: 'invalid_grant' });
    expect((await notes.requestTools()).body.error.code).toBe('needs_attention');
    expect((await notes.getStatus()).problem.code).toBe('token_request_failed');
    provider.behavior.intercept = undefined;
    await expireTokens();
    expect((await notes.requestTools()).status).toBe(200);
    expect((await notes.getStatus()).state).toBe('connected');

    await provider.revokeGrants();
    expect((await notes.callTool()).modelSees).not.toContain('ada');
    expect(await notes.getStatus()).toMatchObject({
      state: 'needs_attention',
      problem: { code: 'grant_ended' },
    });
    await admin.put(notes.path, { ...(await admin.get(notes.path)), rule: null });
    provider.behavior.accountId = 'grace';
    expect((await notes.connect()).state).toBe('connected');
    expect((await notes.callTool()).modelSees).toBe(`grace ${MASK}`);
    expect((await admin.get(notes.path)).rule ?? null).toBeNull();
  });

  test('reports a missing scope, keeps working, and is replaced by one with both scopes', async () => {
    const notes = await addServer('scopes');
    await notes.connectAndImport();
    expect((await notes.callTool('add_note')).response.status).toBe(403);
    await expireTokens();
    expect((await notes.callTool()).modelSees).toContain('ada');
    expect((await notes.getStatus()).problem).toMatchObject({
      code: 'insufficient_scope',
      scopes: ['write'],
    });

    expect(await notes.connect()).toMatchObject({
      state: 'connected',
      scopes: ['read', 'offline_access', 'write'],
    });
    expect((await notes.callTool('add_note')).modelSees).toBe('Added.');
    expect(countRequests('POST /token/revocation')).toBe(1);
  });

  test('is revoked by Disconnect, which keeps the tools and also works while the provider is down', async () => {
    const notes = await addServer('leaving');
    await notes.connectAndImport();
    await admin.delete(`${notes.path}/oauth?dryRun=true`);
    expect(countRequests('POST /token/revocation')).toBe(0);
    expect(await admin.delete(`${notes.path}/oauth`)).toEqual({ revoked: true });
    expect(await admin.get(notes.path)).toMatchObject({ connection: null, tools: { length: 2 } });
    expect((await notes.requestTools()).body.error.code).toBe('authorization_required');

    await notes.connect();
    failRequests('/token/revocation', 503, {});
    expect(await admin.delete(`${notes.path}/oauth`)).toEqual({ revoked: false });
    expect((await notes.getStatus()).state).toBe('disconnected');
  });

  test('ends with a new URL or the server’s deletion, but not with a new query', async () => {
    const notes = await addServer('moving');
    const changeUrl = async (url: string) => admin.put(notes.path, { ...(await admin.get(notes.path)), url });
    await notes.connectAndImport();
    expect((await changeUrl(`${mcp.url}?compact=1`)).connection).toBe('moving-oauth');
    expect((await changeUrl(`${mcp.url}/2`)).connection).toBeNull();
    expect((await admin.get('/tools/moving_whoami')).connection).toBeNull();
    await notes.connect();
    await admin.delete(notes.path);
    expect(countRequests('POST /token/revocation')).toBe(2);
    expect(await listConnectionNames()).not.toContain('moving-oauth');
    const rows = await store.db.selectFrom('connection_tokens').select('connection').execute();
    expect(rows).not.toContainEqual({ connection: 'moving-oauth' });
  });

  test('can’t be used by another server or tool, or be overwritten', async () => {
    await (await addServer('private')).connect();
    const connection = 'private-oauth';
    const tool = {
      kind: 'http',
      description: 'A tool.',
      connection,
      request: { method: 'GET', url: mcp.url },
    };
    await expect(admin.put('/tools/borrower', tool)).rejects.toThrow(/400.*own MCP server/);
    await expect(addServer('borrower', { connection })).rejects.toThrow(/400.*created by Connect/);
    await expect(admin.put(`/connections/${connection}`, { type: 'bearer', token: 'a' })).rejects.toThrow(
      /409/,
    );
  });

  test('needs attention after a restore, without presenting its refresh token', async () => {
    const notes = await addServer('restored');
    await notes.connect();
    await store.transact((tx) => discardRestoredTokens(tx, catalog.current));
    expect((await notes.requestTools()).body.error.code).toBe('needs_attention');
    expect((await notes.getStatus()).problem.code).toBe('grant_ended');
    expect(countRequests('POST /token')).toBe(1);
    expect((await notes.connect()).state).toBe('connected');
  });

  // With PostgreSQL the key is in the environment, so a rotation needs a restart.
  test.skipIf(POSTGRES_URL)(
    'can be refreshed after a key rotation, which ends a sign-in in progress',
    async () => {
      const notes = await addServer('rotated');
      await notes.connect();
      const callbackUrl = await notes.authorize();
      // As in the CLI, the rotation has a catalog of its own. The server switches keys when it loads that change.
      await rotateKey({ ...server.services, catalog: await openCatalog(store) });
      await expireTokens();
      expect((await notes.requestTools()).status).toBe(200);
      expect((await notes.sendCallback(callbackUrl)).body.error.code).toBe('authorization_failed');
    },
  );

  test('is omitted from a catalog file, and survives files from before and after Connect', async () => {
    const notes = await addServer('filed', { rule: null });
    const earlierFile = exportCatalog(catalog.current);
    await notes.connectAndImport();
    const file = exportCatalog(catalog.current);
    expect(file).not.toContain('filed-oauth');
    expect(parse(file).mcpServers.filed.rule).toEqual({ signedIn: true });
    expect((await applyFile(file)).changes).toEqual([]);
    expect((await applyFile(earlierFile)).changes).toEqual([]);

    await applyFile('syncanix: 2\nmcpServers: {}\ntools: {}', { prune: true });
    expect(await listConnectionNames()).toEqual([]);
    await applyFile(file);
    await notes.connect();
    expect((await notes.callTool()).modelSees).toContain('ada');
  });
});
