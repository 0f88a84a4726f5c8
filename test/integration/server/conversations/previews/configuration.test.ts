import { expect, test } from 'vitest';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { applyCatalogFile } from '../../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { createMcpTool, createMockMcpServer } from '../../../../support/mcp.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { startBilling, waitForPreview } from './billing.ts';

const { server, admin, addTools } = await startBilling();
const emptySnapshot = server.services.catalog.current;
const { read, write } = await addTools();

function applyText(text: string, snapshot = emptySnapshot) {
  return applyCatalogFile(createDraft(snapshot), server.services, parseCatalogFile(text), {});
}

const OWNER_FIELDS = {
  confirm: 'Refund {{amount}}?',
  modeRules: [{ when: { arg: 'amount', op: 'lt', value: 50 }, mode: 'visitor' }],
  quotas: [{ scope: 'user', windowMinutes: 1440, sumArgument: 'amount', max: 100, onExceeded: 'staff' }],
  maxAuthAgeSeconds: 300,
};

test.each([
  [{ preview: { tool: 'absent' } }, ['preview.tool']],
  [{ preview: { tool: write } }, ['preview.tool']],
  [{ preview: { tool: read, args: { id: '{{invoice_id}}' } } }, ['preview.args.id']],
  [{ preview: { tool: read, args: { key: '{{invoice}}' } } }, ['preview.args.key', 'preview.args.id']],
  [{ confirm: 'Refund {{total}}?' }, ['confirm']],
  [{ preview: null }, ['confirm']],
  [{ parameters: [{ name: 'invoice', required: true }] }, ['confirm']],
])('PATCH and PUT reject %j at %j', async (patch, expectedPaths) => {
  const path = `/tools/${write}`;
  const replies = [
    await admin.request('PATCH', path, patch),
    await admin.request('PUT', path, { ...(await admin.get(path)), ...patch }),
  ];
  for (const { body } of replies) expect(body.error.issues.map((issue) => issue.path)).toEqual(expectedPaths);
});

const createFile = (permission: string) => `tools:
  cancel:
    kind: http
    description: Cancels.
    parameters: [{ name: id }]
    request: { method: POST, url: '/cancel' }
    preview: { tool: order, args: { id: '{{id}}' } }
    modeRules: [{ when: { Arg: id, Op: EQ, value: A }, mode: Staff }]
  order:
    kind: http
    description: Gets an order.
    permission: ${permission}
    parameters: [{ name: id }]
    request: { method: GET, url: '/order' }
`;

test('a catalog file may define the read tool after the tool that it previews, but not as a write', () => {
  const { snapshot } = applyText(createFile('read'));
  expect(snapshot.tools.get('cancel')).toMatchObject({
    preview: { tool: 'order' },
    modeRules: [{ when: { arg: 'id', op: 'eq', value: 'A' }, mode: 'staff' }],
  });
  expect(() => applyText(createFile('write'))).toThrow(/^Line 7, tools.cancel.preview.tool: .*"write"/);
  expect(applyText(createFile('write'), snapshot).notes).toEqual([
    expect.stringContaining('tools.cancel can no longer show its preview'),
  ]);
});

test('an export applies to an empty catalog, also after a read tool was deleted', async () => {
  const orphan = await addTools();
  await admin.delete(`/tools/${orphan.read}`);
  await admin.patch(`/tools/${orphan.write}`, { title: 'Still editable', enabled: true });
  await admin.patch(`/tools/${write}`, OWNER_FIELDS);
  const { current } = server.services.catalog;
  const text = exportCatalog(current);
  const { tools } = applyText(text).snapshot;
  expect(tools.get(write)).toEqual(current.tools.get(write));
  expect(tools.get(orphan.write)).not.toHaveProperty('preview');
  expect(text).toContain('# Its preview and confirm are omitted');
  expect(applyText(text, current).changes).toEqual([]);
});

test('an MCP tool has a preview, and keeps the owner’s fields when its server changes it', async () => {
  const inputSchema = { type: 'object', properties: { amount: { type: 'number' } } };
  const mcp = createMockMcpServer([
    createMcpTool('quote', { inputSchema }),
    createMcpTool('pay', { inputSchema, annotations: {} }),
  ]);
  const site = await startWithApi(mcp.handleRequest, { model: false });
  await site.admin.put('/mcp-servers/bank', { url: site.api.url });
  await site.admin.post('/mcp-servers/bank/import', { tools: ['quote', 'pay'] });
  const preview = { tool: 'bank_quote', args: { amount: '{{amount}}' }, fields: [] };
  await site.admin.patch('/tools/bank_pay', { preview });
  const visitor = await site.visit();
  const call = await waitForPreview(visitor, await visitor.run('bank_pay', { amount: 5 }), 'ready');
  expect(call.preview.fields).toMatchObject([{ value: 'found' }]);

  await site.admin.patch('/tools/bank_pay', OWNER_FIELDS);
  mcp.tools[1] = createMcpTool('pay', { inputSchema, description: 'Pays differently.' });
  await site.admin.post('/mcp-servers/bank/import', { tools: ['quote', 'pay'] });
  await site.admin.post('/tools/bank_pay/accept', {});
  await site.admin.put('/mcp-servers/bank', { url: `${site.api.url}/moved` });
  expect(await site.admin.get('/tools/bank_pay')).toMatchObject({
    ...OWNER_FIELDS,
    preview,
    description: 'Pays differently.',
  });
});
