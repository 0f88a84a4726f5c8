import { expect, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../../protocol/limits.ts';
import { createAbility, closeAfterTest } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { createMcpTool, createMockMcpServer, createTextResult } from '../../../support/mcp.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { signToken } from '../../../support/server.ts';
import { waitForCallEnd, startWithApi } from '../../../support/tools.ts';

async function startWithMcpServer(tools?: object[], server: object = {}, options?: object) {
  const mcp = createMockMcpServer(tools);
  const assistant = await startWithApi(mcp.handleRequest, options);
  const { admin, api } = assistant;
  await admin.put('/mcp-servers/depot', { url: `${api.url}/mcp`, ...server });
  return {
    ...assistant,
    mcp,
    listTools: () => admin.get('/mcp-servers/depot/tools'),
    importTools: (...names: string[]) => admin.post('/mcp-servers/depot/import', { tools: names }),
    refreshTools: () => admin.post('/mcp-servers/depot/refresh'),
    testSearchTool: () => admin.post('/tools/depot_search/test'),
  };
}

const runSearchTool = async (visitor: any) => waitForCallEnd(visitor, await visitor.run('depot_search'));

test('only the chosen tools are imported, with the permission that their annotations suggest', async () => {
  const { admin, listTools, importTools, mcp } = await startWithMcpServer([
    createMcpTool('findItem'),
    createMcpTool('add', { annotations: { destructiveHint: false } }),
    createMcpTool('wipe', { annotations: undefined }),
    createMcpTool('broken', { inputSchema: { type: 'object', properties: { a: { $ref: '#/nowhere' } } } }),
  ]);
  expect((await listTools()).items).toMatchObject([
    { permission: 'read' },
    { permission: 'write' },
    { permission: 'delete' },
    { problem: expect.stringContaining('schema') },
  ]);
  expect(mcp.sessions.size).toBe(0);
  await expect(importTools('add', 'nope')).rejects.toThrow(/400.*nope/);
  await expect(importTools('broken')).rejects.toThrow(/400.*can’t be imported/);
  expect((await admin.get('/tools')).items).toEqual([]);

  expect((await importTools('findItem', 'wipe')).added).toEqual(['depot_find_item', 'depot_wipe']);
  await admin.patch('/tools/depot_wipe', { mode: 'staff' });
  expect((await importTools('wipe')).added).toEqual([]);
  expect((await admin.get('/tools')).items).toMatchObject([
    { effectiveMode: 'auto', source: 'depot' },
    { effectiveMode: 'staff' },
  ]);
  await admin.delete('/mcp-servers/depot');
  expect((await admin.get('/tools')).items).toEqual([]);
});

test('tools are named as those from OpenAPI are', async () => {
  const names = ['getHTTPStatus', 'café.menu'];
  const { importTools } = await startWithMcpServer(names.map((name) => createMcpTool(name)));
  expect((await importTools(...names)).added).toEqual(['depot_get_http_status', 'depot_cafe_menu']);
});

test('every page of a list is read, and a cursor that repeats ends it with a warning', async () => {
  const { mcp, listTools } = await startWithMcpServer([...'abcde'].map((name) => createMcpTool(name)));
  mcp.list = (cursor = '0') => ({
    tools: mcp.tools.slice(+cursor, +cursor + 2),
    nextCursor: +cursor < 4 ? `${+cursor + 2}` : undefined,
  });
  expect(await listTools()).toMatchObject({ items: [...'abcde'].map((name) => ({ name })), warnings: [] });
  mcp.list = () => ({ tools: mcp.tools.slice(0, 2), nextCursor: 'again' });
  expect(await listTools()).toMatchObject({
    items: [{ name: 'a' }, { name: 'b' }],
    warnings: [expect.stringContaining('cursor')],
  });
});

test('a changed tool stays disabled, with its old description, until the owner accepts the change', async () => {
  const { admin, mcp, importTools, refreshTools, listTools } = await startWithMcpServer([
    createMcpTool('search'),
    createMcpTool('gone'),
    createMcpTool('same'),
  ]);
  await importTools('search', 'gone', 'same');
  mcp.tools = [
    createMcpTool('search', { description: 'New.' }),
    createMcpTool('same'),
    createMcpTool('extra'),
  ];
  expect((await listTools()).items[0]).toMatchObject({ importedAs: 'depot_search', changed: true });
  expect(await refreshTools()).toEqual({
    added: [],
    changed: ['depot_search'],
    removed: ['depot_gone'],
    warnings: [],
  });
  await importTools('search');
  const changedTool = await admin.get('/tools/depot_search');
  expect(changedTool).toMatchObject({
    enabled: false,
    description: 'Does search.',
    change: { description: 'New.' },
  });
  await expect(admin.patch('/tools/depot_search', { enabled: true })).rejects.toThrow(/409.*Accept/);
  await expect(admin.post('/bulk', { names: ['depot_search'], action: 'enable' })).rejects.toThrow(/409/);

  mcp.tools = [createMcpTool('search', { description: 'Newer.' }), createMcpTool('same')];
  await refreshTools();
  await expect(admin.post('/tools/depot_search/accept', { version: changedTool.version })).rejects.toThrow(
    /409/,
  );
  expect(await admin.post('/tools/depot_search/accept')).toMatchObject({
    enabled: true,
    description: 'Newer.',
    change: null,
  });
  expect((await admin.get('/tools?enabled=false')).items).toMatchObject([{ name: 'depot_gone' }]);
});

test('an expired session is replaced and the call retried, but only once', async () => {
  const { mcp, importTools, visit } = await startWithMcpServer();
  await importTools('search');
  const visitor = await visit();
  await runSearchTool(visitor);
  await runSearchTool(visitor);
  mcp.sessions.clear();
  expect(await runSearchTool(visitor)).toMatchObject({ state: 'succeeded', result: 'found' });
  const [first, second, third] = mcp.calls.splice(0).map(({ session }) => session);
  expect([second === first, third === first]).toEqual([true, false]);

  mcp.call = (_, __, response) => void response.writeHead(404).end();
  expect(await runSearchTool(visitor)).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('404'),
  });
  expect(mcp.calls).toHaveLength(2);
});

test.each([false, true])('visitors never share a session (forwardToken: %s)', async (forwardToken) => {
  const { mcp, importTools, visit } = await startWithMcpServer(undefined, { forwardToken });
  await importTools('search');
  const tokens = await Promise.all(['a', 'b'].map((sub) => signToken({ sub })));
  for (const identity of tokens) await runSearchTool(await visit({ identity }));
  expect(new Set(mcp.calls.map(({ session }) => session)).size).toBe(2);
  expect(mcp.calls.map(({ headers }) => headers.authorization)).toEqual(
    tokens.map((token) => (forwardToken ? `Bearer ${token}` : undefined)),
  );
});

test('an error result is a failure for the model, the widget and the log', async () => {
  const { admin, mcp, importTools, visit, model } = await startWithMcpServer();
  await importTools('search');
  mcp.call = () => createTextResult('Out of stock.', { isError: true });
  const visitor = await visit();
  model.enqueueReplies(createToolCallReply('depot_search'));
  await visitor.send('Find it');
  await visitor.waitForReply('Done.');
  const failure = [{ state: 'failed', result: 'Out of stock.' }];
  expect(visitor.getCalls()).toMatchObject(failure);
  expect((await admin.get('/calls')).items).toMatchObject(failure);
  expect(model.getToolResults()).toEqual(['It failed.\nResult: Out of stock.']);
});

test('structured results are mapped with their digits, and a file is replaced by a notice', async () => {
  const { admin, mcp, importTools, testSearchTool } = await startWithMcpServer();
  await importTools('search');
  mcp.call = () => ({ content: [{ type: 'image', data: 'AAAA', mimeType: 'image/png' }] });
  expect((await testSearchTool()).modelSees).toBe('[A file (image/png), which can’t be shown.]');
  const json = '{"id":12345678901234567891,"cost":3}';
  mcp.call = () => createTextResult(json, { structuredContent: JSON.parse(json) });
  await admin.patch('/tools/depot_search', { output: ['id'] });
  expect(await testSearchTool()).toMatchObject({
    request: { body: expect.stringContaining('tools/call') },
    response: { status: 200, body: expect.stringContaining('cost') },
    modelSees: '{"id":12345678901234567891}',
  });
  mcp.call = () => createTextResult('cost 3');
  expect((await testSearchTool()).modelSees).not.toContain('cost');
});

test('megabytes of text are truncated, and the next turn works', async () => {
  const { mcp, importTools, visit, model, testSearchTool } = await startWithMcpServer();
  await importTools('search');
  mcp.call = () => createTextResult('x'.repeat(5e6));
  const visitor = await visit();
  model.enqueueReplies(createToolCallReply('depot_search'), 'Long.');
  await visitor.send('Go');
  await visitor.waitForReply('Long.');
  expect(model.getToolResults()[0].length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
  expect(model.getToolResults()[0]).toMatch(/^Showing \d+ of 5000000 characters/);
  expect(visitor.getCalls()[0].result).toMatch(/^x+$/);
  await visitor.send('And now?');
  await visitor.waitForReply('Done.');
  mcp.call = () => createTextResult('x'.repeat(2e7));
  expect((await testSearchTool()).modelSees).toContain('larger than 16 MB');
});

test('a write that gets no response is unknown, and one to an unreachable server has failed', async () => {
  const { admin, api, mcp, importTools, listTools, testSearchTool } = await startWithMcpServer([
    createMcpTool('search', { annotations: {} }),
  ]);
  await importTools('search');
  await admin.patch('/tools/depot_search', { timeoutMs: 2_000 });
  mcp.call = () => {};
  expect(await testSearchTool()).toMatchObject({
    state: 'unknown',
    modelSees: expect.stringContaining('in time'),
  });
  mcp.call = (_, __, response) => void response.destroy();
  expect((await testSearchTool()).state).toBe('unknown');
  mcp.call = (_, { body }, response) =>
    void sendJson(response, {
      jsonrpc: '2.0',
      id: JSON.parse(body).id,
      error: { code: -32602, message: 'Bad input' },
    });
  expect(await testSearchTool()).toMatchObject({
    state: 'failed',
    modelSees: expect.stringContaining('Bad input'),
  });
  expect(mcp.calls).toHaveLength(3);

  await api.close();
  expect((await testSearchTool()).state).toBe('failed');
  await expect(listTools()).rejects.toThrow(/409.*unreachable.*ECONNREFUSED/);
});

test('two servers and a page can each offer a tool of one name', async () => {
  const second = createMockMcpServer([createMcpTool('search', { annotations: {} }), createMcpTool('Search')]);
  const otherBackend = closeAfterTest(await startBackend(second.handleRequest));
  const { admin, mcp, importTools, visit, saveTool } = await startWithMcpServer(
    [createMcpTool('search'), createMcpTool('taken')],
    {},
    { others: [otherBackend] },
  );
  await importTools('search');
  await admin.put('/mcp-servers/library', { url: otherBackend.url });
  const { added } = await admin.post('/mcp-servers/library/import', { tools: ['search', 'Search'] });
  expect(added).toEqual(['library_search', expect.stringMatching(/^library_search_[\da-f]{8}$/)]);

  const visitor = await visit({ abilities: [createAbility('search', { permission: 'read' })] });
  expect(await visitor.run('search')).toMatchObject({ state: 'ready', runsOn: 'page' });
  await runSearchTool(visitor);
  const pendingCall = await visitor.run('library_search');
  expect([pendingCall.state, mcp.calls.length, second.calls.length]).toEqual(['awaiting_visitor', 1, 0]);
  await waitForCallEnd(visitor, await visitor.decide(pendingCall, 'confirm'));
  expect([mcp.calls.length, second.calls.length]).toEqual([1, 1]);

  await saveTool('depot_taken');
  await expect(importTools('taken')).rejects.toThrow(/409.*another tool’s name/);
});

test('a server on the site’s own origin is listed under the outbound rules, and its tools inherit a change of its URL', async () => {
  const { admin, api, listTools, importTools } = await startWithMcpServer(undefined, { url: '/mcp' });
  await expect(listTools()).rejects.toThrow(/400.*listUrl/);
  await admin.patch('/settings', { allowedOrigins: [api.url], outboundDomains: ['example.com'] });
  await expect(listTools()).rejects.toThrow(/400.*outboundDomains/);
  await admin.patch('/settings', { outboundDomains: [] });
  await importTools('search');
  expect(await admin.get('/tools/depot_search')).toMatchObject({ url: '/mcp', runsOn: 'browser' });
  await admin.put('/mcp-servers/depot', {
    ...(await admin.get('/mcp-servers/depot')),
    url: api.url,
    runsOn: null,
  });
  expect(await admin.get('/tools/depot_search')).toMatchObject({ url: api.url, runsOn: 'server' });
});

test('two long names that differ in their last letter are short and distinct for the model, and map back', async () => {
  const tools = ['a', 'b'].map((suffix) => 't'.repeat(59) + suffix);
  const { admin, api, mcp, model, visit } = await startWithMcpServer(
    tools.map((name) => createMcpTool(name)),
  );
  const path = `/mcp-servers/${'s'.repeat(20)}`;
  await admin.put(path, { url: api.url });
  await admin.post(`${path}/import`, { tools });
  const visitor = await visit();
  model.enqueueReplies(() => ({ calls: model.getToolNames().map((name) => ({ name })) }));
  await visitor.send('Go');
  await visitor.waitForReply('Done.');
  expect(model.getToolNames(0)).toEqual(tools.map(() => expect.stringMatching(/^\w{1,64}$/)));
  expect(model.getToolNames(1)).toEqual(model.getToolNames(0));
  expect(mcp.calls.map(({ name }) => name).sort()).toEqual(tools);
});
