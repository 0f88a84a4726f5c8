import { expect, test } from 'vitest';
import { createToolCallReply } from '../../../../support/model.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
} from '../../../../support/openapi-documents.ts';
import { startImporter } from '../../../../support/openapi.ts';
import { waitUntil } from '../../../../support/wait.ts';

const createDocument = (priority: object = { enum: [1, 2] }) =>
  createOpenApiDocument({
    '/orders': { get: { operationId: 'list' } },
    '/orders/{id}': {
      get: { operationId: 'get' },
      patch: { operationId: 'edit', requestBody: createJsonBody(createObjectSchema({ priority })) },
      delete: { operationId: 'drop' },
    },
    '/orders/{id}/cancel': { post: { operationId: 'cancel' } },
  });
const SHOP = createDocument();
const WRITES = ['shop_edit', 'shop_drop', 'shop_cancel'];
const PREVIEW = { tool: 'shop_get', args: { id: '{{id}}' }, fields: [] };

test('a re-import keeps the owner’s preview, its removal and the other settings of a tool', async () => {
  const { importDocument, getTool, admin } = await startImporter();
  expect((await importDocument(SHOP, { dryRun: true })).paired).toEqual(WRITES);
  await importDocument(SHOP);
  expect(WRITES.map((name) => getTool(name).preview)).toEqual([PREVIEW, PREVIEW, PREVIEW]);

  const settings = {
    preview: { ...PREVIEW, fields: ['total'] },
    confirm: 'Change {{id}}?',
    modeRules: [{ when: { arg: 'priority', op: 'lt', value: 2 }, mode: 'auto' }],
    quotas: [{ scope: 'user', windowMinutes: 60, max: 3, onExceeded: 'deny' }],
    maxAuthAgeSeconds: 300,
  };
  await admin.patch('/tools/shop_edit', settings);
  await admin.patch('/tools/shop_drop', { preview: null });
  await admin.patch('/tools/shop_get', { enabled: false });
  expect(await importDocument(SHOP)).toMatchObject({ changed: [], paired: ['shop_edit', 'shop_cancel'] });
  expect(getTool('shop_get').enabled).toBe(false);

  // The import's own preview goes and returns with the GET.
  await admin.delete('/tools/shop_get');
  expect((await importDocument(SHOP, { operations: WRITES })).changed).toEqual(['shop_cancel']);
  expect([getTool('shop_get'), getTool('shop_cancel').preview]).toEqual([undefined, undefined]);
  await importDocument(SHOP);
  expect(getTool('shop_edit')).toMatchObject(settings);
  expect([getTool('shop_drop').preview ?? null, getTool('shop_cancel').preview]).toEqual([null, PREVIEW]);
});

test('a re-import adds pairs and titles without ending a waiting call, and later calls show the record', async () => {
  const { importDocument, files, model, visit, admin } = await startImporter();
  const orders = [
    { id: 7, title: 'Two mugs' },
    { id: 8, title: 'A teapot', priority: 1 },
  ];
  files.set('/orders', JSON.stringify(orders)).set('/orders/8', JSON.stringify(orders[1]));
  await importDocument(SHOP, { operations: ['list', 'edit'] });
  const visitor = await visit();
  const editReplies = ['7', '8'].map((id) => createToolCallReply('shop_edit', { id, priority: 2 }));
  model.enqueueReplies(createToolCallReply('shop_list'), ...editReplies);
  await visitor.send('Raise the priority of my orders');
  const call = await visitor.waitForCall('awaiting_visitor');
  expect(call).toMatchObject({ recordNames: [{ path: ['id'], name: 'Two mugs' }] });
  expect(call.preview).toBeUndefined();

  const titledShop = createDocument({ enum: [1, 2], 'x-enum-varnames': ['Low', 'High'] });
  expect(await importDocument(titledShop, { dryRun: true })).toMatchObject({
    changed: ['shop_edit'],
    cancelledCalls: 0,
  });
  await importDocument(titledShop);
  await admin.patch('/tools/shop_list', { enabled: false });
  await visitor.decide(call, 'confirm');
  await visitor.waitForCall('succeeded', call.id);
  const nextCall = await waitUntil(() =>
    visitor.getCalls().find(({ preview }) => preview?.state === 'ready'),
  );
  // Only the list has this order's name, and policy now hides that result.
  expect(nextCall.recordNames).toBeUndefined();
  expect(nextCall.preview.fields).toEqual([
    { path: 'title', value: 'A teapot' },
    { path: 'priority', value: 1, replacedBy: 'priority' },
  ]);
});
