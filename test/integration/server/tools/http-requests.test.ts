import { describe, expect, test } from 'vitest';
import { createToolCallReply } from '../../../support/model.ts';
import { ADMIN_TOKEN } from '../../../support/server.ts';
import { waitForCallEnd, createParameters, startWithApi } from '../../../support/tools.ts';

const createUntypedSchema = (...names: string[]) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, {}])),
});

test('a call from the model is sent once, with its id as the idempotency key', async () => {
  const { api, saveTool, model, visit } = await startWithApi();
  await saveTool('order', {
    url: '/orders/{id}',
    parameters: [{ name: 'id', type: 'integer', required: true }],
  });
  const visitor = await visit();
  model.enqueueReplies(createToolCallReply('order', '{"id":9007199254740993}'));
  await visitor.send('Where is it?');
  await visitor.waitForReply('Done.');
  expect(api.received).toMatchObject([
    {
      url: '/orders/9007199254740993',
      headers: { accept: 'application/json', 'idempotency-key': visitor.getCalls()[0].id },
    },
  ]);
  expect(model.getToolResults()).toEqual(['{}']);
});

test.each([
  ['a value', { note: 'Note: {{note}}', count: '{{count}}' }],
  ['text', '{"note": "Note: {{note}}", "count": {{ count }}}'],
])('quotes, backslashes and braces reach a JSON body written as %s unchanged', async (_, body) => {
  const { api, testUnsavedTool } = await startWithApi();
  const note = 'a "b" \\ c\n{{user.id}} {{count}} $&';
  await testUnsavedTool(
    { method: 'POST', body, inputSchema: createUntypedSchema('note', 'count') },
    { note, count: 2 },
    { user: 'u1' },
  );
  expect(JSON.parse(api.received[0].body)).toEqual({ note: `Note: ${note}`, count: 2 });
  expect(api.received[0].headers['content-type']).toBe('application/json');
});

test('a missing optional argument omits its pair, header and field', async () => {
  const { api, testUnsavedTool } = await startWithApi();
  const templates = { colour: '{{colour}}', shade: 'light {{colour}}', kept: 'yes' };
  const tool = {
    method: 'POST',
    url: '/?hue={colour}&a=%7e',
    query: templates,
    headers: templates,
    body: templates,
    parameters: createParameters('colour'),
  };
  await testUnsavedTool(tool);
  const [{ url, headers, body }] = api.received;
  expect([url, body, headers.colour, headers.shade, headers.kept]).toEqual([
    '/?a=%7e&kept=yes',
    '{"kept":"yes"}',
    undefined,
    undefined,
    'yes',
  ]);
});

test('a missing required value fails before any request', async () => {
  const { api, testUnsavedTool } = await startWithApi();
  await expect(testUnsavedTool({ parameters: [{ name: 'colour', required: true }] })).rejects.toThrow(
    /400.*colour/,
  );
  await expect(testUnsavedTool({ url: '/a/{id}', parameters: createParameters('id') })).rejects.toThrow(
    /400.*part of the URL/,
  );
  expect(api.received).toEqual([]);
});

test.each([null, { name: '{{name}}', quantity: '{{quantity}}' }])(
  'a zero argument is sent, and a missing one is omitted (body %j)',
  async (body) => {
    const { api, testUnsavedTool } = await startWithApi();
    const tool = {
      method: 'POST',
      body,
      parameters: [
        { name: 'name', required: true },
        { name: 'quantity', type: 'integer' },
      ],
    };
    await testUnsavedTool(tool, { name: 'Mug' });
    await testUnsavedTool(tool, { name: 'Mug', quantity: 0 });
    expect(api.received.map((request) => request.body)).toEqual([
      '{"name":"Mug"}',
      '{"name":"Mug","quantity":0}',
    ]);
  },
);

test('unbound arguments are sent in the query of a GET or a DELETE, and an undeclared one is rejected', async () => {
  const { api, testUnsavedTool } = await startWithApi();
  for (const method of ['GET', 'DELETE', 'PUT']) {
    const tool = { method, url: '/{id}', inputSchema: createUntypedSchema('id', 'ids[]') };
    await testUnsavedTool(tool, { id: 'a b', 'ids[]': [1, 2] });
    await expect(testUnsavedTool(tool, { id: 'a', admin: true })).rejects.toThrow(/no argument .*admin/);
  }
  expect(api.received.map(({ url, body }) => decodeURI(url) + body)).toEqual([
    '/a b?ids[]=1&ids[]=2',
    '/a b?ids[]=1&ids[]=2',
    '/a b{"ids[]":[1,2]}',
  ]);
});

test.each([
  [undefined, { b: [1], c: { d: 'e' } }, 'a[b][0]=1&a[c][d]=e'],
  [undefined, [{ b: 1 }], 'a[0][b]=1'],
  ['comma', [1, 2], 'a=1,2'],
  ['pipe', [1, 2], 'a=1|2'],
  ['brackets', [1, 2], 'a[0]=1&a[1]=2'],
  ['flat', { b: 1, c: [2, 3] }, 'b=1&c=2&c=3'],
  ['json', { b: 1 }, 'a={"b":1}'],
])('the style %s serializes %j in a query and in a form', async (style, value, expected) => {
  const { api, testUnsavedTool } = await startWithApi();
  const fields = { a: '{{value}}' };
  const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
  await testUnsavedTool(
    {
      method: 'POST',
      headers,
      query: fields,
      body: fields,
      styles: { a: style },
      inputSchema: createUntypedSchema('value'),
    },
    { value },
  );
  const [{ url, body }] = api.received;
  expect([url, body].map(decodeURIComponent)).toEqual([`/?${expected}`, expected]);
});

test('a value is escaped in a form, in multipart, in XML and in a header', async () => {
  const { api, testUnsavedTool } = await startWithApi();
  const note = 'ą&b=<c> --syncanix';
  const sendBody = (type: string, body: unknown) =>
    testUnsavedTool(
      {
        method: 'POST',
        headers: { 'content-type': type, 'x-note': '{{note}}' },
        body,
        parameters: createParameters('note'),
      },
      { note },
    );
  await sendBody('application/x-www-form-urlencoded', 'note={{note}}&to=a+b');
  await sendBody('multipart/form-data', { note: '{{note}}', to: 'a b' });
  for (const { body, headers } of api.received) {
    const form = await new Response(body, {
      headers: { 'content-type': headers['content-type']! },
    }).formData();
    expect(Object.fromEntries(form)).toEqual({ note, to: 'a b' });
    expect(Buffer.from(headers['x-note'] as string, 'latin1').toString()).toBe(note);
  }
  await sendBody('application/xml', '<note>{{note}}</note>');
  expect(api.received[2].body).toBe('<note>ą&#38;b=&#60;c&#62; --syncanix</note>');
});

test('one argument can be the whole body', async () => {
  const { api, testUnsavedTool } = await startWithApi();
  await testUnsavedTool(
    { method: 'PUT', body: '{{items}}', inputSchema: createUntypedSchema('items') },
    { items: [1, null, 'a'] },
  );
  expect(api.received[0].body).toBe('[1,null,"a"]');
});

test.each([
  [{ url: '/a/{value}/b' }, '..'],
  [{ url: '/a/{value}/b' }, '../admin'],
  [{ url: '/a/{value}/b' }, ''],
  [{ url: '/a/.{value}/b' }, '.'],
  [{ headers: { 'x-note': '{{value}}' } }, 'a\r\nx-admin: 1'],
  [{ headers: { cookie: 'a={{value}}' } }, '1; admin=1'],
  [{ query: { customer: '7', all: '{{value}}' }, styles: { all: 'flat' } }, { Customer: '8' }],
  [{ url: '/?by[customer]=7', query: { by: '{{value}}' } }, { customer: '8' }],
])('a call fails unsent if its value would change the request: %j with %j', async (tool, value) => {
  const { api, saveTool, visit } = await startWithApi();
  await saveTool('risky', { ...tool, inputSchema: createUntypedSchema('value') });
  const visitor = await visit();
  expect(await waitForCallEnd(visitor, await visitor.run('risky', { value }))).toMatchObject({
    state: 'failed',
    result: expect.stringMatching(/value|field/),
  });
  expect(api.received).toEqual([]);
});

describe('saving', () => {
  test('an invalid definition is rejected with the name of the field', async () => {
    const { admin, defineTool } = await startWithApi();
    const createPathTool = (url: string, overrides = {}) => ({
      request: { method: 'GET', url, ...overrides },
    });
    const invalidDefinitions: [object, RegExp][] = [
      [{ url: '/{nope}' }, /request.url.*"nope"/],
      [{ url: '/{nope' }, /request.url.*brace/],
      [{ query: { a: '{{nope}}' } }, /request.query.*"nope"/],
      [{ headers: { a: '{{user.email}}' } }, /request.headers.*"user.email"/],
      [{ method: 'POST', body: { a: ['{{nope}}'] } }, /request.body.*"nope"/],
      [{ method: 'POST', body: '{"a": }' }, /request.body: Not valid JSON/],
      [{ body: { a: 1 } }, /GET request has no body/],
      [{ url: 'https://{a}.example.com/', parameters: createParameters('a') }, /host/],
      [{ url: 'https://example.com{a}', parameters: createParameters('a') }, /host/],
      [{ url: 'https://a:b@example.com/' }, /connection/],
      [{ url: 'ftp://example.com/' }, /http or https/],
      [createPathTool('//example.com/'), /request.url/],
      [createPathTool('/\\example.com/'), /request.url/],
      [createPathTool('/', { headers: { Cookie: 'a=1' } }), /browser sets/],
      [{ ...createPathTool('/'), runsOn: 'server' }, /runsOn/],
      [{ ...createPathTool('/'), connection: 'shop' }, /connection.*browser/],
      [{ connection: 'shop' }, /no connection named/],
      [{ headers: { Host: 'example.com' } }, /request.headers.Host/],
      [{ parameters: createParameters('user.id') }, /verified visitor/],
      [{ parameters: createParameters('a', 'a') }, /parameters\[1\].name/],
      [
        { parameters: createParameters('customer'), query: { customer: '{{user.id}}' } },
        /request.query.*customer/,
      ],
      [{ inputSchema: { type: 'string' } }, /inputSchema/],
      [{ output: ['a', 'b..c'] }, /output\[1\]/],
    ];
    for (const [tool, message] of invalidDefinitions) {
      const { status, body } = await admin.request('PUT', '/tools/bad', defineTool(tool));
      expect([status, body.error?.message]).toEqual([400, expect.stringMatching(message)]);
    }
    expect((await admin.get('/tools')).items).toEqual([]);
  });

  test('a path runs in the browser, and a full URL on the server', async () => {
    const { saveTool, admin } = await startWithApi();
    expect((await saveTool('full')).runsOn).toBe('server');
    expect((await saveTool('path', { request: { method: 'GET', url: '/a' } })).runsOn).toBe('browser');
    expect(await admin.request('POST', '/tools/path/test', {})).toMatchObject({
      status: 409,
      body: { error: { code: 'needs_browser' } },
    });
  });
});

test('parameters that the model knows by aliases are sent under their own names', async () => {
  const { api, saveTool, model, visit } = await startWithApi();
  await saveTool('mail', { parameters: createParameters('sent<', 'sent>', 'ids[]') });
  const visitor = await visit();
  const listAliases = () => Object.keys(model.requests[0].tools[0].function.parameters.properties);
  model.enqueueReplies(() =>
    createToolCallReply('mail', Object.fromEntries(listAliases().map((alias, index) => [alias, `${index}`]))),
  );
  await visitor.send('Go');
  await visitor.waitForReply('Done.');
  expect(listAliases().join(' ')).toMatch(/^\w+ \w+ \w+$/);
  expect(decodeURIComponent(api.received[0].url)).toBe('/?sent<=0&sent>=1&ids[]=2');
});

test('an owner’s test keeps every digit of a long number', async () => {
  const { api, server, saveTool } = await startWithApi();
  await saveTool('order', {
    url: '/orders/{id}',
    parameters: [{ name: 'id', type: 'integer', required: true }],
  });
  await fetch(`${server.url}/api/tools/order/test`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    body: '{"args":{"id":9007199254740993}}',
  });
  expect(api.received.map(({ url }) => url)).toEqual(['/orders/9007199254740993']);
});
