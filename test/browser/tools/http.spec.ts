import { gzipSync } from 'node:zlib';
import { MAX_RESULT_LENGTH } from '../../../protocol/limits.ts';
import { expect, type Site } from '../../support/browser.ts';
import { sendJson, type ReceivedRequest } from '../../support/http.ts';
import { signToken } from '../../support/server.ts';
import { COOKIE, test } from './fixture.ts';

const listRequests = (site: Site, path: string) => site.received.filter(({ url }) => url.startsWith(path));
const echoHeaders = ({ headers }: ReceivedRequest, response: any) => sendJson(response, headers);

for (const attributes of ['', 'data-worker="none"'])
  test(`a confirmed call is sent with the visitor’s cookies, and only mapped fields leave the browser ${attributes}`, async ({
    page,
    site,
    server,
    chat,
    model,
    tools,
  }) => {
    await server.admin.put('/tools/add_note', {
      kind: 'http',
      description: 'Adds a note.',
      parameters: [{ name: 'order', required: true }, { name: 'text' }],
      request: { method: 'POST', url: '/api/orders/{order}/notes' },
      output: ['id', 'notes[].text'],
    });
    site.addRoute('/api/orders/a%2F7/notes', ({ body }, response) =>
      response.end(`{"id":12345678901234567891,"card":"private-card","notes":[${body}]}`),
    );
    const serverRequestBodies: string[] = [];
    page
      .context()
      .on(
        'request',
        (request) =>
          request.url().startsWith(server.url) && serverRequestBodies.push(`${request.postData()}`),
      );
    await tools.openChat({ attributes });
    expect(page.workers()).toHaveLength(attributes ? 0 : 1);

    const call = await tools.callTool('add_note', { order: 'a/7', text: '"hi"' }, async () => {
      await expect(chat.dialog).toBeVisible();
      expect(listRequests(site, '/api')).toEqual([]);
      await chat.confirm();
    });
    expect(listRequests(site, '/api')).toMatchObject([
      {
        body: '{"text":"\\"hi\\""}',
        headers: { cookie: COOKIE, accept: 'application/json', 'idempotency-key': call.id },
      },
    ]);
    expect(model.getToolResults()).toEqual(['{"id":12345678901234567891,"notes":[{"text":"\\"hi\\""}]}']);
    expect(serverRequestBodies.join()).toContain('12345678901234567891');
    expect(serverRequestBodies.join()).not.toContain('private-card');
  });

test('the page’s current CSRF token is sent only with same-origin writes', async ({ page, site, tools }) => {
  const otherApi = await tools.startCrossOriginApi(echoHeaders);
  await tools.openChat({ head: '<meta name="csrf-token" content="first">' });
  await tools.callHttpTool('GET', '/api');
  await tools.callHttpTool('POST', '/api');
  await page.evaluate('document.querySelector("meta[name=csrf-token]").content = "second"');
  await tools.callHttpTool('DELETE', `${site.url}/api`);
  expect(listRequests(site, '/api').map(({ headers }) => headers['x-csrf-token'])).toEqual([
    undefined,
    'first',
    'second',
  ]);
  expect((await tools.callHttpTool('POST', otherApi.url)).state).toBe('succeeded');
  expect(otherApi.received.at(-1)!.headers).not.toHaveProperty('x-csrf-token');
});

test('the CSRF conventions of Django, Angular and Spring work without a headers provider', async ({
  page,
  site,
  tools,
}) => {
  const cases = [
    {
      cookie: 'csrftoken=current',
      html: '<input type="hidden" name="csrfmiddlewaretoken" value="old">',
      expected: { 'x-csrftoken': 'current' },
    },
    {
      html: '<input type="hidden" name="csrfmiddlewaretoken" value="form">',
      expected: { 'x-csrftoken': 'form' },
    },
    { cookie: 'XSRF-TOKEN=a%2Bb%3D', expected: { 'x-xsrf-token': 'a+b=' } },
    {
      cookie: 'XSRF-TOKEN=raw',
      html: '<meta name="_csrf" content="masked"><meta name="_csrf_header" content="X-XSRF-TOKEN">',
      expected: { 'x-xsrf-token': 'masked' },
    },
    { html: '<input type="hidden" name="_csrf" value="form">', expected: { 'x-csrf-token': 'form' } },
    { cookie: 'XSRF-TOKEN=%0A%E2%82%AC', expected: {} },
  ];
  await tools.openChat();
  await page.evaluate('document.body.append(Object.assign(document.createElement("div"), { id: "tokens" }))');
  for (const { cookie, html = '', expected } of cases) {
    await page.context().clearCookies({ name: /[cx]srf/i });
    await page.locator('#tokens').evaluate(
      (element, values) => {
        element.innerHTML = values.html;
        if (values.cookie) document.cookie = `${values.cookie}; path=/`;
      },
      { html, cookie },
    );
    await tools.callHttpTool('POST', '/api');
    const headers = Object.entries(listRequests(site, '/api').at(-1)!.headers);
    expect(Object.fromEntries(headers.filter(([name]) => /[cx]srf/.test(name)))).toEqual(expected);
  }
  expect(listRequests(site, '/api')).toHaveLength(cases.length);
});

test('a headers provider is called before each attempt, and its values stay in the browser', async ({
  page,
  site,
  tools,
}) => {
  site.addRoute('/api', ({ headers }, response) =>
    sendJson(response, headers, listRequests(site, '/api').length < 2 ? 503 : 200),
  );
  await tools.openChat({
    script: `window.asked = [];
      syncanix.setHeadersProvider(async (request) => ({ Authorization: 'Bearer site-token-' + asked.push(request) }));`,
  });
  const call = await tools.callHttpTool('GET', '/api?a=1', { retries: 1 });
  expect(listRequests(site, '/api').map(({ headers }) => headers.authorization)).toEqual([
    'Bearer site-token-1',
    'Bearer site-token-2',
  ]);
  expect(await page.evaluate('asked[0]')).toEqual({ method: 'GET', url: `${site.url}/api?a=1` });
  expect(call.result).toContain('"authorization":"••••••••"');
});

test('a headers provider that throws or hangs fails the call, unsent', async ({ page, site, tools }) => {
  await tools.openChat();
  for (const provider of ['() => { throw new Error("no"); }', '() => new Promise(() => {})']) {
    await page.evaluate(`syncanix.setHeadersProvider(${provider})`);
    expect(await tools.callHttpTool('POST', '/api', { timeoutMs: 500 })).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('headers provider'),
    });
  }
  expect(listRequests(site, '/api')).toEqual([]);
});

test('forwardToken sends the visitor’s token, and keeps it out of the result', async ({ site, tools }) => {
  const token = await signToken({ sub: 'ada' });
  site.addRoute('/api/ada', echoHeaders);
  await tools.openChat({ script: `syncanix.setTokenProvider(() => '${token}');` });
  const { result } = await tools.callHttpTool('GET', '/api/{user.id}', { forwardToken: true });
  expect(listRequests(site, '/api')).toMatchObject([{ headers: { authorization: `Bearer ${token}` } }]);
  expect(result).toContain('"authorization":"Bearer ••••••••"');
});

test('megabytes are truncated, a malformed or unmappable response is withheld, and the next turn works', async ({
  site,
  tools,
}) => {
  const gzipHeaders = { 'content-encoding': 'gzip', 'content-type': 'application/json' };
  site.addRoute('/big', (_, response) => response.end('x'.repeat(5e6)));
  site.addRoute('/short', (_, response) =>
    response.writeHead(200, gzipHeaders).end(gzipSync('{"status":"not cancelled at all"}').subarray(0, -20)),
  );
  site.addRoute('/error', (_, response) => sendJson(response, { message: 'Sold out.', card: '4242' }, 409));
  await tools.openChat();
  const { result } = await tools.callHttpTool('GET', '/big');
  expect(result.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
  expect(result).toMatch(/^x{1000}/);
  expect((await tools.callHttpTool('GET', '/big', { output: ['a'] })).result).toContain('withheld');
  expect((await tools.callHttpTool('GET', '/short')).state).toBe('failed');
  expect(await tools.callHttpTool('POST', '/error', { output: ['message'] })).toMatchObject({
    state: 'failed',
    result: 'The API answered with status 409.\n{"message":"Sold out."}',
  });
});

test('outboundDomains applies to a full URL, and not to a path', async ({ site, server, tools }) => {
  const otherApi = await tools.startCrossOriginApi(echoHeaders);
  await server.admin.patch('/settings', { outboundDomains: ['api.example'] });
  await tools.openChat();
  for (const url of [otherApi.url, `${site.url}/api`])
    expect(await tools.callHttpTool('GET', url)).toMatchObject({
      state: 'failed',
      result: expect.stringMatching(/^The request was blocked: this tool needs attention/),
    });
  expect([otherApi.received, listRequests(site, '/api')]).toEqual([[], []]);
  expect((await tools.callHttpTool('GET', '/api')).state).toBe('succeeded');
});

test('only a same-origin redirect is followed, and one to a sign-in page is not a success', async ({
  site,
  tools,
}) => {
  const otherApi = await tools.startCrossOriginApi((_, response) =>
    response.writeHead(307, { location: `${site.url}/never` }).end(),
  );
  const addRedirect = (path: string, status: number, location: string) =>
    site.addRoute(path, (_, response) => response.writeHead(status, { location }).end());
  addRedirect('/moved', 307, '/api');
  addRedirect(
    '/renamed',
    301,
    site.addRoute('/orders', (_, response) => sendJson(response, [])),
  );
  addRedirect('/private', 302, site.serveHtml('/sign-in', '<form>Password</form>'));
  addRedirect('/away', 307, otherApi.url);
  await tools.openChat();
  expect((await tools.callHttpTool('POST', '/moved')).state).toBe('succeeded');
  expect(listRequests(site, '/api')).toMatchObject([{ method: 'POST' }]);
  expect((await tools.callHttpTool('POST', '/renamed')).state).toBe('unknown');
  expect(listRequests(site, '/orders')).toMatchObject([{ method: 'GET' }]);
  expect(await tools.callHttpTool('GET', '/private')).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('sign-in form'),
  });
  expect((await tools.callHttpTool('POST', '/private')).state).toBe('unknown');
  expect(await tools.callHttpTool('GET', '/away')).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('another origin'),
  });
  expect(otherApi.received).toEqual([]);
  expect(await tools.callHttpTool('GET', otherApi.url)).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('not followed'),
  });
  expect(listRequests(site, '/never')).toEqual([]);
});

test('a read is retried `retries` times, and a write that times out is not', async ({ site, tools }) => {
  site.addRoute('/busy', (_, response) => sendJson(response, {}, 503));
  site.addRoute('/slow', () => {});
  await tools.openChat();
  const { id, state } = await tools.callHttpTool('GET', '/busy', { retries: 2 });
  expect([state, ...listRequests(site, '/busy').map(({ headers }) => headers['idempotency-key'])]).toEqual([
    'failed',
    id,
    id,
    id,
  ]);
  expect((await tools.callHttpTool('POST', '/slow', { retries: 2, timeoutMs: 2_000 })).state).toBe('unknown');
  expect(listRequests(site, '/slow')).toHaveLength(1);
});

test('retries stop once the owner pauses the tools', async ({ site, server, tools }) => {
  site.addRoute('/busy', async (_, response) => {
    await server.admin.patch('/settings', { paused: true });
    sendJson(response, {}, 503);
  });
  await tools.openChat();
  expect((await tools.callHttpTool('GET', '/busy', { retries: 3 })).state).toBe('failed');
  expect(listRequests(site, '/busy')).toHaveLength(1);
});

test('the worker decodes a page, loads its reader only then, and reports the next page', async ({
  page,
  site,
  model,
  tools,
}) => {
  const readerUrls: string[] = [];
  page
    .context()
    .on('request', (request) => request.url().includes('/html-text-') && readerUrls.push(request.url()));
  site.addRoute('/orders', (_, response) =>
    response.writeHead(200, { 'x-total-count': '9', link: '<?page=2>; rel="next"' }).end(`)]}'\n[{"id":1}]`),
  );
  site.addRoute('/city', (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(Buffer.from('<meta charset=shift_jis><nav>Menu</nav><h1>\x93\x8c\x8b\x9e</h1>', 'latin1')),
  );
  await tools.openChat();
  await tools.callHttpTool('GET', '/orders', { parameters: [{ name: 'page', type: 'integer' }] });
  expect(model.getToolResults()[0]).toMatch(/1 of 9 .*\{"page":2\}.*\[\{"id":1\}\]$/s);
  expect(readerUrls).toEqual([]);
  expect((await tools.callHttpTool('GET', '/city')).result).toBe('# 東京');
  expect(readerUrls).toHaveLength(1);
});
