import { MAX_RESULT_LENGTH } from '../../../protocol/limits.ts';
import { expect } from '../../support/browser.ts';
import { startBackend } from '../../support/http.ts';
import { createMockMcpServer, createTextResult } from '../../support/mcp.ts';
import { COOKIE, test as base } from './fixture.ts';

const test = base.extend<{ mcp: ReturnType<typeof createMockMcpServer> }>({
  async mcp({ site, server }, use) {
    const mcp = createMockMcpServer();
    site.addRoute('/mcp', (request, response) => mcp.handleRequest(request, response));
    await server.admin.put('/tools/search', {
      kind: 'mcp',
      description: 'Searches.',
      inputSchema: { type: 'object' },
      permission: 'read',
      url: '/mcp',
      remoteName: 'find',
    });
    await use(mcp);
  },
});

test('the client loads on first use, under a strict CSP, and calls with the visitor’s cookies and CSRF token', async ({
  page,
  server,
  mcp,
  tools,
}) => {
  const loadedUrls: string[] = [];
  page
    .context()
    .on('request', (request) => /\/assets\/mcp-/.test(request.url()) && loadedUrls.push(request.url()));
  const policy = `default-src 'none'; script-src ${server.url}; connect-src 'self' ${server.url}; worker-src blob:`;
  await tools.openChat({
    head: '<meta name="csrf-token" content="csrf">',
    headers: { 'content-security-policy': policy },
  });
  expect([page.workers().length, loadedUrls]).toEqual([1, []]);

  mcp.call = ({ arguments: args }) => createTextResult('Found.', { structuredContent: { ...args, cost: 3 } });
  await server.admin.patch('/tools/search', { output: ['query'] });
  const call = await tools.callTool('search', { query: 'mug' });
  expect(call).toMatchObject({ state: 'succeeded', result: '{"query":"mug"}' });
  expect(mcp.calls).toMatchObject([
    { name: 'find', headers: { cookie: COOKIE, 'x-csrf-token': 'csrf', 'idempotency-key': call.id } },
  ]);
  expect(loadedUrls).toHaveLength(1);
});

test('a session is reused, replaced once when it expires, and not shared with the next visitor', async ({
  page,
  mcp,
  tools,
}) => {
  await tools.openChat();
  await tools.callTool('search');
  await tools.callTool('search');
  mcp.sessions.clear();
  expect((await tools.callTool('search')).state).toBe('succeeded');
  await page.evaluate('syncanix.reset()');
  await expect(page.getByText('is over.')).toHaveCount(0);
  await tools.callTool('search');
  const sessions = mcp.calls.map(({ session }) => session);
  expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 0, 2, 3]);
});

test('an error result is shown as a failure, and megabytes are truncated', async ({
  chat,
  model,
  mcp,
  tools,
}) => {
  await tools.openChat();
  mcp.call = () => createTextResult('Out of stock.', { isError: true });
  await tools.callTool('search');
  await expect(chat.getCard('Search')).toContainText('Failed');
  expect(model.getToolResults()).toEqual(['It failed.\nResult: Out of stock.']);
  mcp.call = () => createTextResult('x'.repeat(5e6));
  expect((await tools.callTool('search')).result.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
  expect(model.getToolResults().at(-1)).toMatch(/^Showing \d+ of 5000000 characters/);
});

test('a sign-in page or a host outside outboundDomains is a failure', async ({
  site,
  server,
  mcp,
  tools,
}) => {
  await tools.openChat();
  await server.admin.patch('/settings', { outboundDomains: ['api.example'] });
  await server.admin.patch('/tools/search', { url: `${site.url}/mcp`, runsOn: 'browser' });
  expect(await tools.callTool('search')).toMatchObject({
    state: 'failed',
    result: expect.stringMatching(/^The request was blocked: this tool needs attention/),
  });

  await server.admin.patch('/tools/search', { url: '/mcp' });
  const location = site.serveHtml('/sign-in', '<form>Password</form>');
  mcp.handleRequest = (_, response) => response.writeHead(302, { location }).end();
  expect(await tools.callTool('search')).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('sign-in form'),
  });
  expect(mcp.calls).toEqual([]);
});

test('a server on another origin works once it allows the headers that the manual lists', async ({
  server,
  mcp,
  tools,
}) => {
  const otherApi = await tools.startCrossOriginApi((request, response) =>
    mcp.handleRequest(request, response.setHeader('access-control-expose-headers', 'mcp-session-id')),
  );
  await server.admin.patch('/tools/search', { url: otherApi.url, runsOn: 'browser' });
  await tools.openChat();
  expect(await tools.callTool('search')).toMatchObject({ state: 'succeeded', result: 'found' });
  const requestedHeaders = otherApi.received.flatMap(
    ({ headers }) => headers['access-control-request-headers']?.split(',') ?? [],
  );
  expect([...new Set(requestedHeaders)].sort()).toEqual([
    'content-type',
    'idempotency-key',
    'mcp-method',
    'mcp-protocol-version',
    'mcp-session-id',
  ]);
});

test('an older server works although its CORS policy rejects the probe', async ({
  site,
  server,
  mcp,
  tools,
}) => {
  const olderApi = await startBackend((request, response) => {
    response.setHeader('access-control-allow-origin', site.url);
    response.setHeader('access-control-allow-credentials', 'true');
    response.setHeader(
      'access-control-allow-headers',
      'content-type, idempotency-key, mcp-protocol-version, mcp-session-id',
    );
    response.setHeader('access-control-expose-headers', 'mcp-session-id');
    return request.method === 'OPTIONS'
      ? response.writeHead(204).end()
      : mcp.handleRequest(request, response);
  });
  await using _cleanup = { [Symbol.asyncDispose]: olderApi.close };
  await server.admin.patch('/tools/search', { url: olderApi.url, runsOn: 'browser' });
  await tools.openChat();
  expect(await tools.callTool('search')).toMatchObject({ state: 'succeeded', result: 'found' });
  expect(mcp.calls).toHaveLength(1);
});

test('Run test shows the call and its reply', async ({ page, site, server, mcp }) => {
  const { id, url } = await server.admin.post('/tools/search/browser-test', { page: site.servePage() });
  await page.goto(url, { referer: `${server.url}/` });
  await expect(page.getByRole('status')).toContainText('The test has run');
  expect(mcp.calls).toHaveLength(1);
  expect((await server.admin.get(`/browser-tests/${id}`)).result).toMatchObject({
    request: { body: expect.stringContaining('tools/call') },
    response: { status: 200 },
    modelSees: 'found',
  });
});
