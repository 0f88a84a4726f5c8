import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startBackend } from '../../../../support/http.ts';
import { createOpenApiDocument, createParameter } from '../../../../support/openapi-documents.ts';
import { startImporter } from '../../../../support/openapi.ts';
import { ADMIN_TOKEN } from '../../../../support/server.ts';

const listOperation = {
  operationId: 'listOrders',
  summary: 'List orders',
  description: 'Newest first.\nWith größe.',
  parameters: [createParameter('query', 'customer')],
};
const PATHS = {
  '/orders': { get: listOperation, post: { operationId: 'addOrder', tags: ['Orders'] } },
  '/orders/{id}': { delete: { operationId: 'dropOrder' } },
};
const SHOP = createOpenApiDocument(PATHS);
const NAMES = ['shop_list_orders', 'shop_add_order', 'shop_drop_order'] as const;
const [LIST, ADD, DROP] = NAMES;
const BEARER_CONNECTION = { type: 'bearer', token: 'a-key' };

describe('a first import', () => {
  test('the permission follows the method, and DELETE operations are imported disabled', async () => {
    const { importDocument, getTool } = await startImporter();
    expect(await importDocument(SHOP)).toMatchObject({ added: NAMES, changed: [], removed: [], skipped: [] });
    expect(NAMES.map(getTool)).toMatchObject([
      { permission: 'read', enabled: true, title: 'List orders', source: 'shop' },
      { permission: 'write', enabled: true, description: 'Add order' },
      { permission: 'delete', enabled: false },
    ]);
  });

  test('with a connection, every tool is imported disabled', async () => {
    const { importDocument, getTool, admin, runTool, getImportError } = await startImporter();
    expect((await getImportError(SHOP, { connection: 'key' })).message).toContain(
      'no connection named "key"',
    );
    await admin.put('/connections/key', BEARER_CONNECTION);
    await importDocument(SHOP, { connection: 'key' });
    expect(NAMES.map((name) => getTool(name).enabled)).toEqual([false, false, false]);
    expect((await runTool(LIST, {})).headers.authorization).toBe('Bearer a-key');
    expect((await getImportError(SHOP, { baseUrl: 'https://api.example.com' })).message).toContain(
      'may be sent only to',
    );
  });

  test('a dry run lists the operations and saves nothing, and `operations` selects which to import', async () => {
    const { importDocument, admin, getImportError } = await startImporter();
    await admin.put('/connections/key', BEARER_CONNECTION);
    const { operations } = await importDocument(SHOP, { dryRun: true, connection: 'key' });
    expect(operations[1]).toEqual({
      operation: 'POST /orders',
      name: ADD,
      title: 'Add order',
      tags: ['Orders'],
      permission: 'write',
      enabled: false,
      offReason: 'connection',
      status: 'added',
      promptLength: expect.any(Number),
    });
    expect([(await admin.get('/tools')).total, (await admin.get('/connections/key')).origins]).toEqual([
      0,
      [],
    ]);
    expect((await importDocument(SHOP, { operations: ['get /orders'] })).added).toEqual([LIST]);
    expect(await importDocument(SHOP, { operations: ['addOrder', DROP] })).toMatchObject({
      added: [ADD, DROP],
      removed: [],
    });
    expect((await getImportError(SHOP, { operations: ['nothing'] })).message).toContain(
      'no operation "nothing"',
    );
  });

  test('colliding operation IDs get distinct names, and an existing tool is not overwritten', async () => {
    const { importDocument, admin, getTool } = await startImporter();
    await admin.put('/tools/shop_mine', { kind: 'ability' });
    const createGetPathItem = (operationId: string) => ({ get: { operationId } });
    const first = await importDocument(
      createOpenApiDocument({
        '/a': createGetPathItem('getItem'),
        '/b': createGetPathItem('get_item'),
        '/c': createGetPathItem('mine'),
      }),
    );
    expect(first.added).toEqual(['shop_get_item', expect.stringMatching(/^shop_get_item_\w+$/)]);
    expect(first.skipped).toEqual([
      { operation: 'GET /c', reason: 'Another tool has the name "shop_mine".' },
    ]);
    expect(
      await importDocument(createOpenApiDocument({ '/b': createGetPathItem('get_item') })),
    ).toMatchObject({
      added: [],
      removed: ['shop_get_item'],
    });
    expect(getTool(first.added[1]).request.url).toMatch(/\/b$/);
  });

  test('progress and errors are streamed to a client that accepts text/event-stream', async () => {
    const { server } = await startImporter();
    async function streamImport(document: string) {
      const response = await fetch(`${server.url}/api/openapi`, {
        method: 'POST',
        headers: { authorization: `Bearer ${ADMIN_TOKEN}`, accept: 'text/event-stream' },
        body: JSON.stringify({ name: 'shop', document }),
      });
      return [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data!));
    }
    const events = await streamImport(JSON.stringify(SHOP));
    expect([...new Set(events.map(({ stage, type }) => stage ?? type))]).toEqual([
      'parsing',
      'converting',
      'checking',
      'saving',
      'result',
    ]);
    expect(events.at(-1).result.added).toEqual(NAMES);
    expect((await streamImport('{}')).at(-1)).toMatchObject({
      type: 'error',
      error: { code: 'invalid_request' },
    });
  });
});

describe('the base URL', () => {
  test.each([
    [
      { servers: [{ url: 'https://{region}.example.com/v1/', variables: { region: { default: 'eu' } } }] },
      'https://eu.example.com/v1',
    ],
    [
      { openapi: undefined, swagger: 2, host: 'example.com', basePath: '/v2', schemes: ['http', 'https'] },
      'https://example.com/v2',
    ],
    [{ servers: [{ url: '/api' }] }, '/api'],
  ])('%j gives %s', async (overrides, base) => {
    const { importDocument, getTool } = await startImporter();
    expect((await importDocument(createOpenApiDocument(PATHS, overrides), { baseUrl: null })).baseUrl).toBe(
      base,
    );
    expect(getTool(LIST).request.url).toBe(`${base}/orders`);
  });

  test('server-run tools require an absolute base URL', async () => {
    const { getImportError } = await startImporter();
    expect(await getImportError(SHOP, { baseUrl: null, runsOn: 'server' })).toMatchObject({
      code: 'needs_base_url',
      issues: [{ path: 'baseUrl' }],
    });
  });

  test('an error from the worker thread keeps its issues', async () => {
    const { getImportError } = await startImporter();
    const document = createOpenApiDocument(PATHS, { servers: [{ url: 'https://{region}.example.com' }] });
    expect(await getImportError(document, { baseUrl: null })).toMatchObject({
      code: 'needs_base_url',
      issues: [{ path: 'baseUrl' }],
    });
  });

  test('a document is fetched through the outbound guard, and a relative server resolves against its URL', async () => {
    const { admin, api, files, getTool } = await startImporter();
    files.set('/docs/shop.yaml', stringify(createOpenApiDocument(PATHS, { servers: [{ url: '../v1' }] })));
    await admin.post('/openapi', { name: 'shop', url: `${api.url}/docs/shop.yaml` });
    expect(getTool(LIST).request.url).toBe(`${api.url}/v1/orders`);
    files.set('/docs/shop.yaml', stringify(createOpenApiDocument({ '/orders': PATHS['/orders'] })));
    expect((await admin.post('/openapi', { name: 'shop' })).removed).toEqual([DROP]);

    const other = closeAfterTest(await startBackend((_, response) => response.end()));
    const getDownloadError = async (url: string) =>
      (await admin.request('POST', '/openapi', { name: 'x', url })).body.error;
    expect([(await getDownloadError(other.url)).code, other.received]).toEqual(['outbound_refused', []]);
    expect((await getDownloadError(`${api.url}/missing.yaml`)).message).toContain('answered 404');
  });
});

describe('a re-import', () => {
  const createDocumentWithList = (get: object, overrides = {}) =>
    createOpenApiDocument({
      '/orders': { ...PATHS['/orders'], get: { ...listOperation, ...get } },
      ...overrides,
    });

  test('keeps the owner’s settings, and reports what was added, changed and removed', async () => {
    const { importDocument, admin, getTool } = await startImporter();
    await importDocument(SHOP);
    const settings = {
      enabled: false,
      permission: 'sensitive',
      mode: 'staff',
      rule: { signedIn: true },
      output: ['id'],
      retries: 2,
      title: 'Mine',
    };
    await admin.patch(`/tools/${LIST}`, settings);
    expect(await importDocument(SHOP, { baseUrl: undefined })).toMatchObject({
      added: [],
      changed: [],
      removed: [],
      kept: [],
    });

    const next = createDocumentWithList({ operationId: 'renamed', parameters: [] }, { '/new': { get: {} } });
    expect(await importDocument(next)).toMatchObject({
      added: ['shop_get_new'],
      changed: [LIST],
      removed: [DROP],
    });
    expect(getTool(LIST)).toMatchObject(settings);
    expect(getTool(LIST).request.query).toEqual({});
  });

  test('keeps a request that the owner bound to {{user.id}}, and reports the conflict', async () => {
    const { importDocument, admin, getTool } = await startImporter();
    await importDocument(SHOP);
    const query = { customer: '{{user.id}}' };
    await admin.patch(`/tools/${LIST}`, { inputSchema: { type: 'object' }, request: { query } });
    const result = await importDocument(
      createDocumentWithList({ description: 'New words.', parameters: [createParameter('query', 'page')] }),
    );
    expect(result.kept).toEqual([LIST]);
    expect(getTool(LIST)).toMatchObject({
      description: expect.stringContaining('New words.'),
      request: { query },
    });
  });

  test('disables the tools when a connection is added, and not on later imports', async () => {
    const { importDocument, admin, getTool } = await startImporter();
    await importDocument(SHOP);
    await admin.put('/connections/key', BEARER_CONNECTION);
    expect((await importDocument(SHOP, { connection: 'key' })).switchedOff).toEqual([LIST, ADD]);
    await admin.patch(`/tools/${LIST}`, { enabled: true });
    await importDocument(createOpenApiDocument({ ...PATHS, '/new': { get: {} } }));
    expect([LIST, 'shop_get_new'].map(getTool)).toMatchObject([
      { enabled: true, connection: 'key' },
      { enabled: false, connection: 'key' },
    ]);
  });

  test('disables a tool whose method changes, or whose forwarded token would go to a new origin', async () => {
    const { importDocument, getTool } = await startImporter();
    await importDocument(createOpenApiDocument({ '/a': { get: { operationId: 'a' } }, '/b': { get: {} } }), {
      forwardToken: true,
    });
    const next = createOpenApiDocument({ '/a': { delete: { operationId: 'a' } }, '/b': { get: {} } });
    expect((await importDocument(next)).switchedOff).toEqual(['shop_a']);
    expect(getTool('shop_a').permission).toBe('delete');
    expect((await importDocument(next, { baseUrl: 'https://api.example.com' })).switchedOff).toEqual([
      'shop_get_b',
    ]);
  });

  test('re-creates a deleted tool disabled, unless the whole import was deleted', async () => {
    const { importDocument, admin, getTool } = await startImporter();
    await importDocument(SHOP);
    await admin.delete(`/tools/${LIST}`);
    expect((await admin.get('/openapi')).items).toMatchObject([{ name: 'shop', tools: 2 }]);
    await importDocument(SHOP);
    expect(getTool(LIST).enabled).toBe(false);
    await admin.delete('/openapi/shop');
    expect((await admin.get('/tools')).total).toBe(0);
    await importDocument(SHOP);
    expect(getTool(LIST).enabled).toBe(true);
  });

  test('rejects an invalid document with a specific message, and changes nothing', async () => {
    const { importDocument, getImportError, admin } = await startImporter();
    await importDocument(SHOP);
    const cases = [
      ['openapi: 3.0.0\npaths:\n  /a: [\nb: 1', /^Line 4: Not valid YAML/],
      ['<!DOCTYPE html><p>Docs', /web page/],
      ['{"a": 1}', /not an OpenAPI document/],
      ['openapi: 4.0.0', /Version 4\.0\.0/],
      ['openapi: 3.1.0\npaths: {}', /no operations/],
      ['', /empty/],
    ] as const;
    for (const [document, message] of cases)
      expect((await getImportError(document)).message).toMatch(message);
    expect((await admin.get('/tools')).total).toBe(3);
  });
});

test('a document converts identically for any encoding, line ending or keyword case', async () => {
  const { admin, api, files, importDocument } = await startImporter();
  const [yaml, json] = [stringify(SHOP), JSON.stringify(SHOP, null, '\t')];
  await importDocument(yaml);
  const encodeUtf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const variants = [
    `\uFEFF${json.replaceAll('\n', '\r\n')}`,
    `\uFEFF${yaml.replaceAll('\n', '\r\n')}`,
    yaml.replaceAll('\n', '\r'),
    encodeUtf16(yaml),
    encodeUtf16(json).swap16(),
    yaml.replace(
      /\b(openapi|paths|get|post|delete|operationId|parameters|schema|type|in):|(?<=:) (query|string)$/gm,
      (word) => word.toUpperCase(),
    ),
  ];
  for (const file of variants) {
    files.set('/shop.yaml', file);
    const result = await admin.post('/openapi', { name: 'shop', url: `${api.url}/shop.yaml` });
    expect(result).toMatchObject({ added: [], changed: [], removed: [], skipped: [] });
  }
  expect((await importDocument(variants[1]!)).changed).toEqual([]);
  files.set('/shop.yaml', Buffer.from(yaml, 'latin1'));
  expect((await admin.request('POST', '/openapi', { name: 'shop' })).body.error.message).toContain(
    'Save it as UTF-8',
  );
});
