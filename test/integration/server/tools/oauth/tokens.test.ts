import { expect, test, vi } from 'vitest';
import { sendJson } from '../../../../support/http.ts';
import { SERVICE_CLIENT } from '../../../../support/identity-provider.ts';
import { startServerPair } from '../../../../support/server-pair.ts';
import { waitForCallEnd } from '../../../../support/tools.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { startOAuthFixture } from './fixture.ts';

const fixture = await startOAuthFixture();
const { server, admin, api, apiBehavior, provider, mcp } = fixture;
const { saveConnection, saveTool, testTool, runCall, countTokenRequests, updateTokenRows } = fixture;

const listAlertKinds = async () => (await admin.get('/alerts')).items.map(({ kind }: any) => kind);
const getProblem = async () => (await admin.get('/connections/crm')).problem;
const listStates = async (results: Promise<any>[]) => (await Promise.all(results)).map(({ state }) => state);

async function importMcpTool(patch: object = {}): Promise<void> {
  await admin.put('/mcp-servers/depot', { url: `${api.url}/mcp`, connection: 'crm' });
  await admin.post('/mcp-servers/depot/import', { tools: ['search'] });
  await admin.patch('/tools/depot_search', { permission: 'write', mode: 'auto', ...patch });
  mcp.calls.length = 0;
}

test('a token has the scopes and the audience, and is sealed, masked and reused without a transaction', async () => {
  await saveConnection({ scopes: 'read write', audience: 'https://crm.example.com' });
  const result = await testTool();
  expect(JSON.parse(result.response.body)).toMatchObject({
    claims: { scope: 'read write', aud: 'https://crm.example.com' },
    echo: 'Bearer ••••••••',
  });

  const transact = vi.spyOn(server.services.store, 'transact');
  const { credentials, catalog } = server.services;
  const credential = await credentials.getCredential({
    snapshot: catalog.current,
    name: 'crm',
    origin: api.url,
  });
  expect(credential.hasWaited).toBe(false);
  expect(transact).not.toHaveBeenCalled();
  transact.mockRestore();

  const call = await runCall();
  expect(countTokenRequests()).toBe(1);
  const replies = await Promise.all(
    ['/connections', '/audit', `/calls/${call.id}`].map((path) => admin.get(path)),
  );
  const exposedText = JSON.stringify([result, call, replies, await fixture.listTokenRows(), server.logs]);
  expect(exposedText).not.toContain(provider.tokenRequests[0]?.body.access_token);
  expect(exposedText).not.toContain(SERVICE_CLIENT.clientSecret);
});

test('concurrent calls on two servers share one token request, and so does a burst of 401s', async () => {
  const servers = await startServerPair(server);
  const sendBurst = () =>
    servers.flatMap((target) => [1, 2, 3, 4, 5].map(() => testTool('create_lead', target)));
  provider.behavior.intercept = () => new Promise((resolve) => setTimeout(resolve, 150));
  expect(await listStates(sendBurst())).toEqual(Array(10).fill('succeeded'));
  expect(countTokenRequests()).toBe(1);

  provider.revokeAccessTokens();
  expect(await listStates(sendBurst())).toEqual(Array(10).fill('succeeded'));
  expect(countTokenRequests()).toBe(2);

  await saveConnection({ scopes: ['read'] });
  await servers[1].services.catalog.refresh();
  expect((await testTool('create_lead', servers[1])).modelSees).toContain('"scope":"read"');
});

test('a crashed server’s lease is waited for until it expires', async () => {
  await updateTokenRows({ lease_id: 'crashed', lease_expires_at: Date.now() + 60_000 });
  await saveTool({ timeoutMs: 200 }, 'quick');
  expect(await testTool('quick')).toMatchObject({
    state: 'failed',
    cause: expect.stringContaining('timeout'),
  });
  expect(countTokenRequests()).toBe(0);

  await updateTokenRows({ lease_expires_at: Date.now() });
  expect((await testTool()).state).toBe('succeeded');
  expect(countTokenRequests()).toBe(1);
});

test('a token is replaced before it expires, and serves until then if the provider is down', async () => {
  await testTool();
  await updateTokenRows({ refresh_at: Date.now() });
  await testTool();
  expect(new Set(api.received.map(({ headers }) => headers.authorization)).size).toBe(2);

  provider.behavior.intercept = (_, response) => response.writeHead(503).end();
  await updateTokenRows({ refresh_at: Date.now() });
  expect((await testTool()).state).toBe('succeeded');
  await updateTokenRows({ expires_at: Date.now() });
  expect(await testTool()).toMatchObject({ state: 'failed', request: null });
});

test('an MCP call is repeated once after a 401, and runs once', async () => {
  await importMcpTool();
  const visitor = await fixture.connectVisitor();
  const runSearch = async () => (await waitForCallEnd(visitor, await visitor.run('depot_search'))).state;
  expect(await runSearch()).toBe('succeeded');
  provider.revokeAccessTokens();
  expect(await runSearch()).toBe('succeeded');
  expect(mcp.calls).toHaveLength(2);
  expect(countTokenRequests()).toBe(2);
});

test('an MCP write on an open session that times out waiting for its token has failed, and is not unknown', async () => {
  await importMcpTool();
  const visitor = await fixture.connectVisitor();
  await waitForCallEnd(visitor, await visitor.run('depot_search'));
  await admin.patch('/tools/depot_search', { timeoutMs: 200 });
  await updateTokenRows({ refresh_at: Date.now() });
  const sessionId = String(mcp.calls[0]?.session);
  const { release } = fixture.holdProvider();
  const call = await waitForCallEnd(visitor, await visitor.run('depot_search'));
  expect(call).toMatchObject({ state: 'failed', result: expect.stringContaining('was not sent') });

  release();
  await waitUntil(() => !mcp.sessions.has(sessionId));
  expect(mcp.calls).toHaveLength(1);
});

test('a second 401 within the refresh interval is not retried, and its cause says so', async () => {
  for (const expectedState of ['succeeded', 'succeeded', 'failed']) {
    const { state, cause } = await testTool();
    expect([state, cause?.includes('not retried') ?? false]).toEqual([
      expectedState,
      expectedState === 'failed',
    ]);
    provider.revokeAccessTokens();
  }
});

test('a 401 after a redirect is not retried', async () => {
  apiBehavior.handle = ({ url }, response) =>
    url === '/leads' ? response.writeHead(307, { location: '/moved' }).end() : sendJson(response, {}, 401);
  await testTool();
  expect(api.received.map(({ url }) => url)).toEqual(['/leads', '/moved']);
  expect(countTokenRequests()).toBe(1);
});

test('an API that always answers 401 causes one refresh, and needs attention until it accepts a token', async () => {
  apiBehavior.handle = (_, response) => sendJson(response, {}, 401);
  for (let count = 0; count < 5; count++) expect((await testTool()).response.status).toBe(401);
  expect(countTokenRequests()).toBe(2);
  expect(api.received).toHaveLength(6);
  expect(await getProblem()).toMatchObject({ code: 'token_rejected' });

  apiBehavior.handle = undefined;
  await testTool();
  expect(await getProblem()).toBeUndefined();
  expect(await listAlertKinds()).toEqual([]);
});

test('a provider that is down is asked once per backoff, no quota is charged, and the connection recovers by itself', async () => {
  const quotas = [{ scope: 'global', windowMinutes: 60, max: 1, onExceeded: 'deny' }];
  await saveTool({ quotas, retries: 2 }, 'limited_write');
  await saveTool({ quotas, permission: 'read', request: { method: 'GET', url: api.url } }, 'limited_read');
  provider.behavior.intercept = (_, response) => response.writeHead(503).end();
  for (const name of ['limited_write', 'limited_write', 'limited_read', 'limited_read'])
    expect((await runCall(name)).state).toBe('failed');
  expect(api.received).toEqual([]);
  expect(countTokenRequests()).toBe(1);
  expect(await getProblem()).toMatchObject({
    code: 'token_request_failed',
    message: 'The token URL answered 503.',
  });
  expect(await listAlertKinds()).toEqual(['connection']);

  // Two connections recover at the same moment.
  await admin.put('/connections/second', { type: 'oauth2', tokenUrl: provider.tokenUrl, ...SERVICE_CLIENT });
  await admin.post('/connections/second/test');
  provider.behavior.intercept = undefined;
  await updateTokenRows({ retry_at: Date.now() });
  await server.services.credentials.retryFailedConnections();
  expect(await getProblem()).toBeUndefined();
  expect(await listAlertKinds()).toEqual([]);
  await admin.delete('/connections/second');
  expect((await runCall('limited_write')).state).toBe('succeeded');
  expect((await runCall('limited_write')).state).toBe('denied');
});

test('a wrong secret needs attention until the connection is saved again', async () => {
  await saveConnection({ clientSecret: 'wrong-secret' });
  expect(await admin.post('/connections/crm/test')).toEqual({
    ok: false,
    message: 'The token URL answered 401 (invalid_client: client authentication failed).',
  });
  expect(await listAlertKinds()).toEqual(['connection']);
  await saveConnection();
  expect(await listAlertKinds()).toEqual([]);
  expect((await admin.post('/connections/crm/test')).ok).toBe(true);
});

test.each([
  ['the first token', 0],
  ['the token after a 401', 1],
])('a call that is forbidden while it waits for %s is not sent', async (_, sentCount) => {
  if (sentCount) await admin.post('/connections/crm/test');
  provider.revokeAccessTokens();
  const { arrival, release } = fixture.holdProvider();
  const call = runCall();
  await arrival;
  await admin.patch('/tools/create_lead', { enabled: false });
  release();
  expect((await call).state).toBe('failed');
  expect(api.received).toHaveLength(sentCount);
});

test('a refresh in flight does not outlive a save or a deletion', async () => {
  const saved = fixture.holdProvider();
  const result = testTool();
  await saved.arrival;
  await saveConnection({ scopes: ['read'] });
  saved.release();
  expect((await result).modelSees).toContain('"scope":"read"');
  expect(api.received).toHaveLength(1);

  await admin.put('/connections/spare', { type: 'oauth2', tokenUrl: provider.tokenUrl, ...SERVICE_CLIENT });
  const deleted = fixture.holdProvider();
  const reply = admin.request('POST', '/connections/spare/test');
  await deleted.arrival;
  await admin.delete('/connections/spare');
  deleted.release();
  expect((await reply).status).toBe(409);
  expect(await fixture.listTokenRows()).toMatchObject([{ connection: 'crm' }]);
});

test('a token request passes the outbound guard, follows no redirect, is bounded, and has its echo masked', async () => {
  const getFailure = async () => (await admin.post('/connections/crm/test')).message;
  provider.behavior.intercept = (_, response) => response.writeHead(307, { location: api.url }).end();
  expect(await getFailure()).toContain('answered with a redirect');
  expect(api.received).toEqual([]);

  provider.behavior.intercept = (_, response) =>
    sendJson(response, { access_token: 'a', padding: 'x'.repeat(200_000) });
  expect(await getFailure()).toBe('The reply to the token request could not be read.');

  provider.behavior.intercept = ({ headers }, response) =>
    sendJson(
      response,
      { error: 'bad', error_description: `${SERVICE_CLIENT.clientSecret} ${headers.authorization}` },
      400,
    );
  const echoed = await getFailure();
  expect(echoed).toMatch(/bad: •{8} Basic \w+•{8}/);
  expect(echoed).not.toContain(btoa(encodeURIComponent(SERVICE_CLIENT.clientSecret)).slice(8, 24));

  await admin.patch('/settings', { outboundDomains: ['api.example.com'] });
  const requestCount = countTokenRequests();
  expect(await getFailure()).toContain('outboundDomains');
  expect(countTokenRequests()).toBe(requestCount);
  await admin.patch('/settings', { outboundDomains: [] });
});

test('a token URL changes only with the secret, and holds no credential', async () => {
  await expect(saveConnection({ tokenUrl: api.url, clientSecret: undefined })).rejects.toThrow(
    /400.*clientSecret/,
  );
  for (const tokenUrl of [
    'https://id:pass@login.example.com/',
    'https://login.example.com/?client_secret=s3cr3tvalue',
  ])
    await expect(saveConnection({ tokenUrl })).rejects.toThrow(/400.*tokenUrl/);
  const tokenUrl = 'https://login.example.com/72f988bf-86f1-41af-91ab-2d7cd011db47/oauth2/v2.0/token';
  expect(await saveConnection({ tokenUrl })).toMatchObject({ tokenUrl, clientId: SERVICE_CLIENT.clientId });
});

test('a headers connection sends and masks each header', async () => {
  const headers = { 'X-Api-Key': 'first-secret-value', 'X-App-Key': 'second-secret-value' };
  expect(await admin.put('/connections/crm', { type: 'headers', headers })).toMatchObject({
    field: 'X-Api-Key, X-App-Key',
  });
  apiBehavior.handle = (request, response) => sendJson(response, request.headers);
  expect(JSON.stringify(await testTool())).not.toContain('secret-value');
  expect(api.received[0]?.headers).toMatchObject({
    'x-api-key': 'first-secret-value',
    'x-app-key': 'second-secret-value',
  });
  expect(await fixture.listTokenRows()).toEqual([]);
  for (const invalid of [{}, { Host: 'a' }, { 'X-A': 'a', 'x-a': 'b' }, { 'X-A': 'a\nb' }])
    await expect(admin.put('/connections/crm', { type: 'headers', headers: invalid })).rejects.toThrow(
      /400.*headers/,
    );
});

test('visitors and the model see no configuration in a failure, and the owner sees the cause', async () => {
  const failures: [arrange: () => unknown, cause: RegExp][] = [
    [() => saveConnection({ clientSecret: 'wrong-secret' }), /"crm".*invalid_client/],
    [
      () => saveConnection({ origins: ['https://other.example.com'] }),
      /"crm" may be sent only to https:\/\/other/,
    ],
    [() => (apiBehavior.handle = (_, response) => response.destroy()), /connection to 127\S+ broke/],
    [
      () => (apiBehavior.handle = (_, response) => response.writeHead(307, { location: '/' }).end()),
      /127\S+ redirected/,
    ],
    [() => admin.patch('/settings', { outboundDomains: ['other.example.com'] }), /outboundDomains/],
  ];
  const visitor = await fixture.connectVisitor();
  for (const [index, [arrangeFailure, cause]] of failures.entries()) {
    await saveConnection();
    await arrangeFailure();
    fixture.model.enqueueReplies({ calls: [{ name: 'create_lead', args: {} }] }, { text: `Reply ${index}.` });
    await visitor.send('Create a lead');
    await visitor.waitForReply(`Reply ${index}.`);
    const { id, result } = visitor.getCalls().at(-1);
    expect(result).toMatch(/^The (request was not sent|request was blocked|connection to the service broke)/);
    expect(JSON.stringify(fixture.model.requests.at(-1))).toContain(result);
    expect((await admin.get(`/calls/${id}`)).cause).toMatch(cause);
  }
  await admin.patch('/settings', { outboundDomains: [] });
  const shownText = JSON.stringify([
    visitor.view.events,
    fixture.model.requests.map(({ messages }) => messages),
  ]);
  for (const word of ['crm', api.host, provider.host, 'other.example', 'outboundDomains', 'invalid_client'])
    expect(shownText).not.toContain(word);
});

test('a dry run names the tools and servers that new origins would block', async () => {
  await importMcpTool();
  const input = { type: 'bearer', token: 'a-token' };
  const dryRun = (origins: string[]) => admin.put('/connections/crm?dryRun=true', { ...input, origins });
  expect((await dryRun([api.url, provider.url])).blocked).toBeUndefined();
  const { blocked } = await dryRun([provider.url]);
  expect(blocked).toEqual({
    tools: expect.arrayContaining(['create_lead', 'depot_search']),
    mcpServers: ['depot'],
  });
  expect((await admin.put('/connections/crm', { ...input, origins: [provider.url] })).blocked).toEqual(
    blocked,
  );
});

test('an MCP server’s URL can be corrected without the secret until it has listed its tools', async () => {
  await admin.put('/connections/fresh', { type: 'oauth2', tokenUrl: provider.tokenUrl, ...SERVICE_CLIENT });
  const saveServer = (url: string, name = 'typo') =>
    admin.put(`/mcp-servers/${name}`, { url, listConnection: 'fresh' });
  await saveServer('https://typo.example.com/mcp');
  await expect(saveServer(`${api.url}/mcp`, 'second')).rejects.toThrow(/400.*may be sent only to/);
  await saveServer(`${api.url}/mcp`);
  await admin.post('/mcp-servers/typo/import', { tools: ['search'] });
  await admin.delete('/mcp-servers/typo');
  await expect(saveServer('https://typo.example.com/mcp')).rejects.toThrow(/400.*may be sent only to/);
  await admin.delete('/connections/fresh');
});

test('a visitor’s token from the provider is verified by its JWKS, through a key rotation', async () => {
  const identity = { jwksUrl: provider.jwksUrl, issuer: provider.url, audience: 'https://shop.example.com' };
  await admin.patch('/settings', { identity });
  const { verifyIdentity } = server.services;
  const token = await provider.signIn({ audience: identity.audience, scope: 'read' });
  expect(await verifyIdentity(token)).toMatchObject({ user: 'ada', claims: { scope: 'read' } });
  await expect(
    verifyIdentity(await provider.signIn({ audience: 'https://other.example.com' })),
  ).rejects.toThrow('"aud"');

  provider.rotateKeys({ keepsOldKeys: true });
  expect(await verifyIdentity(await provider.signIn(identity))).toMatchObject({ user: 'ada' });
  expect(await verifyIdentity(token)).toMatchObject({ user: 'ada' });

  provider.rotateKeys();
  expect(await verifyIdentity(await provider.signIn(identity))).toMatchObject({ user: 'ada' });
  const verdicts = await Promise.allSettled([1, 2, 3, 4, 5].map(() => verifyIdentity(token)));
  expect(verdicts).toMatchObject(Array(5).fill({ reason: { code: 'invalid_token' } }));
  expect(provider.requests.filter((request) => request === 'GET /jwks')).toHaveLength(4);

  await admin.patch('/settings', { identity: { jwksUrl: `${provider.jwksUrl}?broken` } });
  provider.behavior.intercept = (_, response) => response.destroy().end();
  await expect(verifyIdentity(token)).rejects.toMatchObject({
    code: 'identity_unavailable',
    message: expect.not.stringContaining(provider.host),
  });
});
