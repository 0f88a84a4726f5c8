import { expect, test } from 'vitest';
import { MASK } from '../../../../tool-runtime/relay/mask.ts';
import { closeAfterTest } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { waitForCallEnd, createParameters, startWithApi } from '../../../support/tools.ts';

const KEY = 'k3y/with+marks=';
const encodeBasicAuth = (pair: string) => `Basic ${Buffer.from(pair).toString('base64')}`;
const queryConnection = { type: 'apiKey', in: 'query', name: 'key', key: KEY };

const CONNECTION_CASES: [object, object][] = [
  [{ type: 'bearer', token: `Bearer ${KEY}\n` }, { headers: { authorization: `Bearer ${KEY}` } }],
  [{ type: 'apiKey', in: 'header', name: 'X-Api-Key', key: KEY }, { headers: { 'x-api-key': KEY } }],
  [queryConnection, { url: `/?key=${encodeURIComponent(KEY)}` }],
  [
    { type: 'header', name: 'Authorization', value: `Token ${KEY}` },
    { headers: { authorization: `Token ${KEY}` } },
  ],
  [
    { type: 'basic', username: 'žana', password: KEY },
    { headers: { authorization: encodeBasicAuth(`žana:${KEY}`) } },
  ],
  [
    { type: 'basic', username: KEY, password: '' },
    { headers: { authorization: encodeBasicAuth(`${KEY}:`) } },
  ],
];

test.each(CONNECTION_CASES)(
  'the credential of %j is sent, and masked where it is echoed',
  async (connection, expectedRequest) => {
    const { admin, api, testUnsavedTool } = await startWithApi((request, response) =>
      sendJson(response.setHeader('x-key', KEY), { ...request, key: KEY }, 401),
    );
    await admin.put('/connections/shop', connection);
    const result = await testUnsavedTool({ connection: 'shop' });
    expect(api.received).toMatchObject([expectedRequest]);
    expect(JSON.stringify(result.request)).toContain(MASK);
    expect(result.modelSees).toContain(`"key":"${MASK}`);
    expect(JSON.stringify([result, await admin.get('/connections')])).not.toMatch(/k3y|Basic \w/);
  },
);

test.each(CONNECTION_CASES)(
  '%j follows a redirect only on its own origin',
  async (connection, expectedRequest) => {
    const otherApi = closeAfterTest(
      await startBackend(({ url }, response) =>
        response.writeHead(307, { location: `${api.url}/back${url.slice(1)}` }).end(),
      ),
    );
    const { admin, api, testUnsavedTool } = await startWithApi(
      ({ url }, response) =>
        url.startsWith('/back')
          ? sendJson(response, {})
          : response.writeHead(307, { location: url.startsWith('/old') ? '/' : otherApi.url + url }).end(),
      { others: [otherApi], env: { SYNCANIX_SIGNING_SECRET: 'a-signing-secret-of-32-characters' } },
    );
    await admin.put('/connections/shop', connection);
    expect(
      (await testUnsavedTool({ url: '/old', connection: 'shop', headers: { 'x-own': 'k3y' } })).state,
    ).toBe('succeeded');
    const [, sameOriginRequest, returningRequest] = api.received;
    expect(sameOriginRequest).toMatchObject(expectedRequest);
    // The redirect back gets no credential either, because the other origin chose its URL.
    for (const request of [otherApi.received[0], returningRequest])
      expect(JSON.stringify(request)).not.toMatch(/k3y|authorization|intent/);
  },
);

test('all tools that share a connection use its new secret once it is replaced', async () => {
  const { admin, api, saveTool, visit } = await startWithApi();
  await admin.put('/connections/shop', { type: 'bearer', token: 'first-token' });
  for (const name of ['a', 'b']) await saveTool(name, { connection: 'shop' });
  const visitor = await visit();
  await waitForCallEnd(visitor, await visitor.run('a'));
  expect(await admin.put('/connections/shop', { type: 'bearer', token: 'second-token' })).toEqual({
    name: 'shop',
    type: 'bearer',
    in: 'header',
    field: 'Authorization',
    origins: [api.url],
    version: expect.any(Number),
    usedBy: { tools: ['a', 'b'], mcpServers: [] },
  });
  for (const name of ['a', 'b']) await waitForCallEnd(visitor, await visitor.run(name));
  expect(api.received.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer first-token',
    'Bearer second-token',
    'Bearer second-token',
  ]);
});

test('no edit sends a credential to another origin, and adding an origin requires the secret', async () => {
  const otherApi = closeAfterTest(await startBackend((_, response) => sendJson(response, {})));
  const { admin, api, saveTool, testUnsavedTool } = await startWithApi(undefined, { others: [otherApi] });
  const connection = { type: 'bearer', token: KEY };
  await admin.put('/connections/shop', connection);
  await saveTool('order', { connection: 'shop' });
  const otherOriginTool = { url: otherApi.url, connection: 'shop' };
  for (const attempt of [
    () => saveTool('order', otherOriginTool),
    () => admin.patch('/tools/order', { request: { url: otherApi.url } }),
    () => testUnsavedTool(otherOriginTool),
    () => admin.put('/mcp-servers/depot', otherOriginTool),
    () => admin.put('/mcp-servers/depot', { url: api.url, connection: 'shop', listUrl: otherApi.url }),
  ])
    await expect(attempt()).rejects.toThrow(/400.*may be sent only to/);
  await expect(admin.put('/connections/shop', { type: 'bearer', origins: [otherApi.url] })).rejects.toThrow(
    /400.*token/,
  );
  expect(otherApi.received).toEqual([]);

  await admin.put('/connections/shop', { ...connection, origins: [otherApi.url] });
  expect((await testUnsavedTool(otherOriginTool)).state).toBe('succeeded');
  await expect(admin.post('/tools/order/test')).rejects.toThrow(/400.*may be sent only to/);
  expect(api.received).toEqual([]);
});

test('an argument can’t override the key’s query parameter', async () => {
  const { admin, api, testUnsavedTool } = await startWithApi();
  await admin.put('/connections/shop', queryConnection);
  await testUnsavedTool(
    { connection: 'shop', parameters: createParameters('key', 'q') },
    { key: 'mine', q: 'mug' },
  );
  expect(api.received[0].url).toBe(`/?q=mug&key=${encodeURIComponent(KEY)}`);
});

test('a connection that is in use can’t be deleted', async () => {
  const { admin, api, saveTool, server } = await startWithApi();
  await admin.put('/connections/shop', queryConnection);
  await saveTool('order', { connection: 'shop', enabled: false });
  await admin.put('/mcp-servers/depot', { url: api.url, listConnection: 'shop' });
  await expect(admin.delete('/connections/shop')).rejects.toThrow(/409.*order, depot/);
  await admin.delete('/tools/order');
  await admin.delete('/mcp-servers/depot');
  await admin.delete('/connections/shop');
  await expect(admin.get('/connections/shop')).rejects.toThrow(/404/);
  expect(server.services.catalog.current.secrets.size).toBe(0);
});

test('an invalid connection is rejected, without its secret in the message', async () => {
  const { admin } = await startWithApi();
  for (const [connection, field] of [
    [{ type: 'bearer', token: 'k3y\nx-admin: 1' }, 'token'],
    [{ type: 'bearer', token: ' ' }, 'token'],
    [{ type: 'header', name: 'Host', value: KEY }, 'name'],
    [{ type: 'apiKey', in: 'header', name: 'Api Key', key: KEY }, 'name'],
    [{ type: 'basic', username: 'k3y:b', password: KEY }, 'username'],
    [{ type: 'basic', username: '', password: '' }, 'username'],
    [{ ...queryConnection, origins: ['shop'] }, 'origins'],
  ] as const) {
    const { status, body } = await admin.request('PUT', '/connections/shop', connection);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
    expect(body.error.message).not.toContain('k3y');
  }
});
