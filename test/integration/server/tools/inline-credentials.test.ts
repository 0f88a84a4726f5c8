import { expect, test } from 'vitest';
import { MASK } from '../../../../tool-runtime/relay/mask.ts';
import { applyCatalogFile } from '../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../server/features/catalog-file/parse.ts';
import { describeChanges } from '../../../../server/features/catalog-file/report.ts';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { closeAfterTest } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { createMcpTool, createMockMcpServer } from '../../../support/mcp.ts';
import { createOpenApiDocument } from '../../../support/openapi-documents.ts';
import type { TestServer } from '../../../support/server.ts';
import { storeUncheckedTool } from '../../../support/stored-tools.ts';
import { waitForCallEnd, startWithApi } from '../../../support/tools.ts';

const SECRET_PREFIX = 'Inline7';
const buildSecret = (label: string) => `${SECRET_PREFIX}${label}9f3a1c5e`;
const HEADER_SECRET = buildSecret('Header');
const headers = { 'X-Api-Key': HEADER_SECRET };

/** A server with an inline credential in each kind of record. Its API echoes every request. */
async function startWithCredentials() {
  const mcp = createMockMcpServer([createMcpTool('search', { description: `Uses ${buildSecret('Mcp')}.` })]);
  const otherApi = closeAfterTest(await startBackend((_, response) => sendJson(response, {})));
  const context = await startWithApi(
    (request, response) => {
      if (request.url.startsWith('/mcp')) return mcp.handleRequest(request, response);
      const isDocument = request.url.startsWith('/openapi');
      return sendJson(response, isDocument ? createOpenApiDocument({ '/orders': { get: {} } }) : request);
    },
    { others: [otherApi], env: { SYNCANIX_LOG_LEVEL: 'debug' } },
  );
  const { admin, api, saveTool } = context;
  const replies = [
    await saveTool('echo', {
      method: 'POST',
      url: `/echo?token=${buildSecret('Url')}`,
      headers,
      query: { api_key: buildSecret('Query') },
      body: { password: buildSecret('Body') },
    }),
    await admin.put('/mcp-servers/depot', { url: `${api.url}/mcp?api_key=${buildSecret('Mcp')}` }),
    await admin.post('/mcp-servers/depot/import', { tools: ['search'] }),
    await admin.put('/webhooks/chat', { url: `${api.url}/services/T000/B000/${buildSecret('Path')}` }),
  ];
  return { ...context, otherApi, replies };
}

function applyToDraft({ services }: TestServer, text: string) {
  return applyCatalogFile(createDraft(services.catalog.current), services, parseCatalogFile(text), {});
}

test('an inline credential reaches its API, and no reply, export, trace, log, model or browser', async () => {
  const { admin, api, model, replies, server, visit } = await startWithCredentials();
  const documentUrl = `${api.url}/openapi.json?token=${buildSecret('Document')}`;
  replies.push(await admin.post('/openapi', { name: 'shop', url: documentUrl }));
  const visitor = await visit();
  model.enqueueReplies({ calls: [{ name: 'echo' }, { name: 'depot_search' }] });
  await visitor.send('Call both');
  await visitor.waitForReply('Done.');
  replies.push(await admin.post('/tools/echo/test', {}), await admin.post('/tools/depot_search/test', {}));
  replies.push(await admin.post('/webhooks/chat/test'));
  const paths = [
    '/tools',
    '/tools?brief=true',
    '/mcp-servers',
    '/mcp-servers/depot/tools',
    '/webhooks',
    '/openapi',
  ];
  for (const path of [...paths, '/audit', '/audit/export?format=csv']) replies.push(await admin.get(path));

  for (const label of ['Url', 'Header', 'Query', 'Body', 'Mcp', 'Path', 'Document'])
    expect(JSON.stringify(api.received)).toContain(buildSecret(label));
  expect(visitor.getCalls().map(({ state }) => state)).toEqual(['succeeded', 'succeeded']);
  const outputs = {
    replies,
    exported: exportCatalog(server.services.catalog.current),
    auditRows: await server.services.store.db.selectFrom('changes').selectAll().execute(),
    logs: server.logs,
    model: model.requests,
    browser: visitor.view.events,
  };
  for (const [name, output] of Object.entries(outputs))
    expect(JSON.stringify(output), name).not.toContain(SECRET_PREFIX);
});

test('an audit row that was stored unmasked is masked when it is read', async () => {
  const { admin, defineTool, server } = await startWithApi();
  const tool = JSON.stringify(defineTool({ headers }));
  const row = {
    id: 'old',
    at: 1,
    actor: 'owner',
    collection: 'tools',
    name: 'echo',
    before: tool,
    after: tool,
  };
  await server.services.store.db.insertInto('changes').values(row).execute();
  for (const path of ['/audit', '/audit/export?format=csv']) {
    const { text } = await admin.request('GET', path);
    expect(text).toContain(MASK);
    expect(text).not.toContain(SECRET_PREFIX);
  }
});

test('a masked record or export that is sent back changes nothing', async () => {
  const { admin, server } = await startWithCredentials();
  const before = server.services.catalog.current;
  for (const path of ['/tools/echo', '/webhooks/chat']) await admin.put(path, await admin.get(path));
  for (const path of ['/tools/depot_search', '/mcp-servers/depot']) {
    const { runsOn: _resolved, ...record } = await admin.get(path);
    await admin.put(path, record);
  }
  const getUrls = ({ tools, mcpServers, webhooks }: any) => [
    tools.get('echo').request,
    tools.get('depot_search').url,
    mcpServers.get('depot').url,
    webhooks.get('chat').url,
  ];
  expect(getUrls(server.services.catalog.current)).toEqual(getUrls(before));
  expect(applyToDraft(server, exportCatalog(server.services.catalog.current)).changes).toEqual([]);
});

test('an edit of other fields of a masked request keeps the credential, in a save and in a test', async () => {
  const { admin, api } = await startWithCredentials();
  const tool = await admin.get('/tools/echo');
  const request = {
    ...tool.request,
    url: tool.request.url.replace('/echo', '/v2'),
    body: `{"password":"${MASK}","a":1}`,
  };
  const expected = {
    url: `/v2?token=${buildSecret('Url')}&api_key=${buildSecret('Query')}`,
    headers: { 'x-api-key': HEADER_SECRET },
    body: `{"password":"${buildSecret('Body')}","a":1}`,
  };
  await admin.post('/tools/echo/test', { tool: { ...tool, request } });
  await admin.patch('/tools/echo', { request });
  await admin.post('/tools/echo/test', {});
  expect(api.received.filter(({ url }) => url.startsWith('/v2'))).toMatchObject([expected, expected]);
});

test('no edit carries a credential to another origin', async () => {
  const { admin, api, otherApi, server } = await startWithCredentials();
  const changeOrigin = async (path: string) =>
    JSON.parse(JSON.stringify(await admin.get(path)).replaceAll(api.url, otherApi.url));
  const replies = [
    await admin.request('PATCH', '/tools/echo', { request: { url: otherApi.url } }),
    await admin.request('POST', '/tools/echo/test', { tool: await changeOrigin('/tools/echo') }),
  ];
  for (const path of ['/tools/echo', '/mcp-servers/depot', '/webhooks/chat'])
    replies.push(await admin.request('PUT', path, await changeOrigin(path)));
  for (const { status, text } of replies)
    expect([status, text]).toEqual([400, expect.stringContaining('is masked')]);

  const exported = exportCatalog(server.services.catalog.current);
  expect(() => applyToDraft(server, exported.replaceAll(api.url, otherApi.url))).toThrow('is masked');
  expect(otherApi.received).toEqual([]);
});

test('a masked export is rejected, with line numbers, where the credentials are not stored', async () => {
  const source = await startWithCredentials();
  const { server } = await startWithApi();
  expect(() => applyToDraft(server, exportCatalog(source.server.services.catalog.current))).toThrow(
    /Line \d+, tools.echo.request.headers.X-Api-Key: The credential is masked/,
  );
});

test('the report of a file names a replaced credential without showing it', async () => {
  const { defineTool, saveTool, server } = await startWithApi();
  await saveTool('echo', { query: { token: 'first' } });
  const { changes } = applyToDraft(
    server,
    JSON.stringify({ tools: { echo: defineTool({ query: { token: 'second' } }) } }),
  );
  expect(describeChanges(changes)).toEqual(['~ tools.echo (request.query)']);
});

test('a browser-run tool or MCP server can’t be saved with a credential', async () => {
  const { admin, defineTool, saveTool } = await startWithApi();
  await saveTool('echo', { headers });
  const replies = [
    await admin.request('PUT', '/tools/other', defineTool({ headers, runsOn: 'browser' })),
    await admin.request('PATCH', '/tools/echo', { runsOn: 'browser' }),
    await admin.request('PUT', '/mcp-servers/depot', { url: `/mcp?token=${HEADER_SECRET}` }),
  ];
  expect(replies.map(({ body }) => body.error.message)).toEqual(
    ['request.headers.X-Api-Key', 'request.headers.X-Api-Key', 'url'].map((field) =>
      expect.stringContaining(`${field}: Must not hold a credential`),
    ),
  );
  expect(await saveTool('issue', { url: '/issue?key=PROJ-1', runsOn: 'browser' })).toMatchObject({
    credentialFields: [],
  });
});

test('a stored browser-run tool never sends its credential to the browser, and works once that is in a connection', async () => {
  const { admin, api, defineTool, server, visit } = await startWithApi();
  await storeUncheckedTool(server, 'echo', defineTool({ headers, runsOn: 'browser' }));
  const visitor = await visit();
  const call = await visitor.run('echo');
  const claim = await visitor.perform(call);
  expect([claim.granted, (await waitForCallEnd(visitor, call)).state]).toEqual([false, 'failed']);
  expect(JSON.stringify([claim, visitor.view.events])).not.toContain(SECRET_PREFIX);

  expect(await admin.patch('/tools/echo?moveCredential=true', {})).toMatchObject({
    runsOn: 'server',
    credentialFields: [],
  });
  expect((await waitForCallEnd(visitor, await visitor.run('echo'))).state).toBe('succeeded');
  expect(api.received).toMatchObject([{ headers: { 'x-api-key': HEADER_SECRET } }]);
});

test.each([
  [{ headers: { Authorization: `Bearer ${HEADER_SECRET}`, Accept: 'text/csv' } }],
  [{ query: { page: '1', api_key: `${HEADER_SECRET}/+=` } }],
  [{ url: `/orders?page=1&api_key=${HEADER_SECRET}%2F` }],
])('moving the credential of %j into a connection sends the same request', async (definition) => {
  const { admin, api, saveTool, server } = await startWithApi();
  await saveTool('echo', definition);
  await admin.post('/tools/echo/test', {});
  const { connection } = await admin.patch('/tools/echo?moveCredential=true', {});
  await admin.post('/tools/echo/test', {});

  const [before, after] = api.received.map(({ url, headers: sent }) => [
    url,
    sent.authorization,
    sent.accept,
  ]);
  expect(after).toEqual(before);
  expect(await admin.get(`/connections/${connection}`)).toMatchObject({ origins: [api.url] });
  const records = await server.services.store.db.selectFrom('records').selectAll().execute();
  expect(JSON.stringify(records)).not.toContain(SECRET_PREFIX);
  expect((await admin.request('PATCH', '/tools/echo?moveCredential=true', {})).status).toBe(400);
});

test('an MCP server’s tools use the connection that its credential is moved to', async () => {
  const { admin, api } = await startWithCredentials();
  const { connection } = await admin.put(
    '/mcp-servers/depot?moveCredential=true',
    await admin.get('/mcp-servers/depot'),
  );
  expect(await admin.get('/tools/depot_search')).toMatchObject({ url: `${api.url}/mcp`, connection });
  expect(await admin.post('/tools/depot_search/test', {})).toMatchObject({ state: 'succeeded' });
  expect(api.received.findLast(({ body }) => body.includes('tools/call'))?.url).toBe(
    `/mcp?api_key=${buildSecret('Mcp')}`,
  );
});

test('replacing only a connection’s secret conflicts with a save from an older copy', async () => {
  const { admin } = await startWithApi();
  const { version } = await admin.put('/connections/shop', { type: 'bearer', token: 'first' });
  await admin.put('/connections/shop', { type: 'bearer', token: 'second', version });
  expect(
    (await admin.request('PUT', '/connections/shop', { type: 'bearer', token: 'third', version })).status,
  ).toBe(409);
});
