import { afterAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { applyCatalogFile } from '../../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { createOpenApiDocument, createParameter } from '../../../../support/openapi-documents.ts';
import { startTestServer } from '../../../../support/server.ts';

const STAGING_URL = 'https://staging.example.com/v1';
const PRODUCTION_URL = 'https://example.com/api/v2';
const OWN_URL = 'https://reports.example.com/reports';
const DOCUMENT = JSON.stringify(
  createOpenApiDocument({
    '/orders': { get: { operationId: 'orders', parameters: [createParameter('header', 'token')] } },
    '/stock': { get: { operationId: 'stock' } },
    '/reports': { get: { operationId: 'reports' } },
  }),
);

const server = await startTestServer();
afterAll(() => server.close());
const { admin, services } = server;
for (const name of ['key', 'other_key'])
  await admin.put(`/connections/${name}`, { type: 'bearer', token: name });
const emptyCatalog = services.catalog.current;
await admin.post('/openapi', { name: 'shop', document: DOCUMENT, baseUrl: STAGING_URL });
for (const [name, request] of [
  ['stock', { url: `${STAGING_URL}/stock/all` }],
  ['reports', { url: OWN_URL }],
] as const)
  await admin.patch(`/tools/shop_${name}`, { request: { method: 'GET', ...request } });
const stagingCatalog = services.catalog.current;

function applyFile(file: object, catalog = stagingCatalog) {
  const parsed = parseCatalogFile(stringify(file), { API_URL: PRODUCTION_URL });
  const result = applyCatalogFile(createDraft(catalog), services, parsed, {});
  const tools = Object.fromEntries(result.snapshot.tools) as Record<string, any>;
  return {
    ...result,
    tools,
    urls: ['orders', 'stock', 'reports'].map((name) => tools[`shop_${name}`].request.url),
  };
}

function editExport(apiFields: object, catalog = stagingCatalog) {
  const file = parse(exportCatalog(catalog));
  Object.assign(file.apis.shop, apiFields);
  return file;
}

const BASE_URL_FIELDS = { baseUrl: '${API_URL}' };
const EXPECTED_URLS = [`${PRODUCTION_URL}/orders`, `${PRODUCTION_URL}/stock/all`, OWN_URL];

function createFirstReleaseExport() {
  const file = editExport(BASE_URL_FIELDS);
  for (const record of Object.values<any>(file.apis.shop.tools)) delete record.fieldDigests;
  return file;
}

test.each([
  ['only the import', { apis: { shop: BASE_URL_FIELDS } }, stagingCatalog],
  ['an export', editExport(BASE_URL_FIELDS), stagingCatalog],
  ['an export, on a new installation', editExport(BASE_URL_FIELDS), emptyCatalog],
  ['an export without field digests', createFirstReleaseExport(), emptyCatalog],
  [
    'an export with the variable in each URL',
    parse(exportCatalog(stagingCatalog).replaceAll(STAGING_URL, '${API_URL}')),
    emptyCatalog,
  ],
])('the tools follow the base URL in a file that has %s', (_, file, catalog) => {
  const { urls, notes, snapshot } = applyFile(file, catalog);
  expect(urls).toEqual(EXPECTED_URLS);
  expect(notes).toEqual([expect.stringMatching(/^apis.shop.baseUrl does not apply .*: shop_reports.$/)]);
  expect(applyFile(file, snapshot).changes).toEqual([]);
  expect(applyFile(editExport({}, snapshot), snapshot).changes).toEqual([]);
  expect(applyFile({ apis: { shop: { baseUrl: STAGING_URL } } }, snapshot).urls).toEqual(applyFile({}).urls);
});

test('the tools follow the connection, which is bound to the new origin only', () => {
  const file = editExport({ ...BASE_URL_FIELDS, connection: 'key' });
  file.tools.shop_reports.connection = null;
  const { tools, notes, snapshot } = applyFile(file, emptyCatalog);
  expect(tools.shop_orders).toMatchObject({ connection: 'key', enabled: true });
  expect(snapshot.connections.get('key')!.origins).toEqual(['https://example.com']);
  expect(notes).toContainEqual(
    expect.stringMatching(/^apis.shop.connection does not apply .*: shop_reports.$/),
  );
  expect(() => applyFile({ apis: { shop: { baseUrl: STAGING_URL } } }, snapshot)).toThrow(
    /apis.shop.tools.shop_orders.connection: "key" may be sent only to/,
  );

  const changed = applyFile(
    { apis: { shop: { connection: 'other_key' } }, tools: { shop_stock: { enabled: true } } },
    snapshot,
  );
  expect(changed.tools).toMatchObject({
    shop_orders: { connection: 'other_key', enabled: false },
    shop_stock: { connection: 'other_key', enabled: true },
    shop_reports: { connection: null, enabled: true },
  });
  expect(changed.notes).toContainEqual(expect.stringMatching(/turned off.*: shop_orders.$/));
});

test('a first credential in the import’s headers disables its tools', () => {
  const shop = { headers: { 'X-Api-Key': 'server-key-12345' } };
  const shopReports = { request: { method: 'GET', url: `${STAGING_URL}/reports` }, enabled: true };
  expect(applyFile({ apis: { shop }, tools: { shop_reports: shopReports } }).tools).toMatchObject({
    shop_orders: { enabled: false },
    shop_reports: { enabled: true },
  });
});

test('a parameter that carries the credential is removed when the tools get one', () => {
  expect(applyFile({}).tools.shop_orders.inputSchema.properties).toHaveProperty('token');
  const { tools } = applyFile({ apis: { shop: { forwardToken: true } } });
  expect(tools.shop_orders.inputSchema.properties).toEqual({});
});

test('a stored inline credential does not follow to another origin', () => {
  const request = {
    method: 'GET',
    url: `${STAGING_URL}/stock`,
    headers: { 'X-Api-Key': 'a-staging-secret' },
  };
  const { snapshot } = applyFile({ tools: { shop_stock: { request } } });
  expect(() => applyFile({ apis: { shop: BASE_URL_FIELDS } }, snapshot)).toThrow(/shop_stock.*masked/);
});
