import { expect, test } from 'vitest';
import type { OperationPreview } from '../../../../../protocol/admin/openapi.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createParameter,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';
import { startImporter } from '../../../../support/openapi.ts';

const secretReply = createJsonBody(createObjectSchema({ client_secret: STRING_SCHEMA }));
const DOCUMENT = createOpenApiDocument({
  '/orders': { get: { operationId: 'orders' } },
  '/old-orders': { get: { operationId: 'old', deprecated: true } },
  '/admin/users': { post: { operationId: 'addUser' } },
  '/runners/registration-token': { get: { operationId: 'runner' } },
  '/apps': { get: { operationId: 'apps', responses: { 200: secretReply } } },
});
const NAMES = ['admin_orders', 'admin_old', 'admin_add_user', 'admin_runner', 'admin_apps'];

test('risky operations start disabled, and those of an earlier release are listed for review', async () => {
  const { admin, server, importDocument, getTool } = await startImporter();
  const listReview = async () =>
    (await admin.get('/import-review')).items.map(({ name, concern }) => `${name} ${concern.kind}`);
  const listEnabled = () => NAMES.filter((name) => getTool(name).enabled);
  // The import's own name is no concern.
  const options = { name: 'admin' };

  const { operations } = await importDocument(DOCUMENT, { ...options, dryRun: true });
  expect(operations.map(({ offReason }) => offReason)).toEqual([
    undefined,
    'deprecated',
    'administration',
    'secrets',
    'secrets',
  ]);
  expect(operations.at(-1).concern.evidence).toEqual({ in: 'reply', text: 'client_secret' });
  await importDocument(DOCUMENT, options);
  expect(listEnabled()).toEqual(['admin_orders']);
  await admin.post('/bulk', { names: NAMES, action: 'enable' });
  expect(await listReview()).toEqual([]);

  // Release 0.1.0 stored only these two fields.
  await server.services.catalog.change('test', (draft) => {
    const api = draft.current.apis.get('admin')!;
    const records = Object.entries(api.tools).map(([name, { operation, digest }]) => [
      name,
      { operation, digest },
    ]);
    draft.put('apis', 'admin', { ...api, tools: Object.fromEntries(records) });
  });
  expect(await listReview()).toEqual([
    'admin_old deprecated',
    'admin_add_user administration',
    'admin_runner secrets',
  ]);
  await admin.post('/import-review', { tools: ['admin_old', 'admin_add_user'], action: 'dismiss' });
  await admin.post('/import-review', { tools: ['admin_runner'], action: 'disable' });
  expect(await listReview()).toEqual([]);
  expect(
    (await admin.request('POST', '/import-review', { tools: ['other'], action: 'disable' })).status,
  ).toBe(404);

  // Only the document shows a secret in a reply.
  expect(await importDocument(DOCUMENT, options)).toMatchObject({ changed: [], switchedOff: [] });
  expect(listEnabled()).toEqual(NAMES.filter((name) => name !== 'admin_runner'));
  expect(await listReview()).toEqual(['admin_apps secrets']);
});

test('an import refuses a taken name, deletes excluded tools, and changes its options without the document', async () => {
  const { admin, api, importDocument, getImportError, getTool, runTool } = await startImporter();
  const parameters = [createParameter('query', 'token', STRING_SCHEMA, { required: true })];
  const document = createOpenApiDocument({
    '/vets': { get: { operationId: 'vets', parameters } },
    '/pets': { get: { operationId: 'pets' } },
    '/visits': { get: { operationId: 'visits' } },
  });
  const importAgain = (options = {}) => importDocument(document, { baseUrl: undefined, ...options });
  await importDocument(document, { createOnly: true, baseUrl: 'https://old.example.com/v1' });
  expect(await getImportError(DOCUMENT, { createOnly: true })).toMatchObject({
    code: 'conflict',
    issues: [{ path: 'name' }],
  });

  const selection = { operations: ['vets'], exclude: ['GET /visits'] };
  const dryRun = await importAgain({ ...selection, dryRun: true });
  expect(dryRun).toMatchObject({ ...(await importAgain(selection)), removed: ['shop_visits'] });
  expect([getTool('shop_visits'), getTool('shop_pets').enabled]).toEqual([undefined, true]);
  expect(
    (await getImportError(document, { operations: ['vets'], exclude: ['shop_vets'] })).issues,
  ).toMatchObject([{ path: 'exclude' }]);

  await admin.patch('/tools/shop_vets', { request: { headers: { 'X-Store': 'north' } } });
  await admin.patch('/tools/shop_pets', { request: { url: 'https://replica.example.com/pets' } });
  const moved = { changed: ['shop_vets'], switchedOff: [], skipped: [{ operation: 'GET /pets' }] };
  expect(await admin.patch('/openapi/shop?dryRun=true', { baseUrl: api.url })).toMatchObject({
    ...moved,
    cancelledCalls: 0,
  });
  expect(await admin.patch('/openapi/shop', { baseUrl: api.url })).toMatchObject(moved);
  expect(await importAgain()).toMatchObject({ added: ['shop_visits'], changed: [], kept: ['shop_pets'] });
  expect(getTool('shop_visits').enabled).toBe(false);
  const { operations } = await importAgain({ dryRun: true });
  expect(operations.map(({ keptOrigin }: OperationPreview) => keptOrigin)).toEqual([
    undefined,
    'https://replica.example.com',
    undefined,
  ]);

  const headers = { Authorization: 'Bearer an-inline-key' };
  const inlineDryRun = await importAgain({ headers, exclude: ['pets'], dryRun: true });
  expect(inlineDryRun.operations[0].credentialParameters).toEqual(['token']);

  await admin.put('/connections/key', { type: 'bearer', token: 'a-key' });
  await importAgain({ exclude: ['pets'] });
  expect((await admin.patch('/openapi/shop', { connection: 'key' })).switchedOff).toEqual(['shop_vets']);
  expect(await runTool('shop_vets', {})).toMatchObject({
    url: '/vets',
    headers: { authorization: 'Bearer a-key', 'x-store': 'north' },
  });
  expect((await importAgain({ exclude: ['pets'], dryRun: true })).operations[0]).toMatchObject({
    status: 'unchanged',
    credentialParameters: ['token'],
  });
});
