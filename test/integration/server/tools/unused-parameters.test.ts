import { expect, test } from 'vitest';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { parseCallRow, toCallRow } from '../../../../server/conversations/calls/stored-call.ts';
import { applyCatalogFile } from '../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../server/features/catalog-file/parse.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { startSharedServer } from '../../../support/shared-server.ts';
import { storeUncheckedTool } from '../../../support/stored-tools.ts';

const { server, admin, api, model, visitAs } = await startSharedServer();
const { services } = server;

const TOOL = {
  kind: 'http',
  description: 'Files an issue.',
  parameters: [{ name: 'text' }, { name: 'title', required: true }],
  request: { method: 'POST', url: `${api.url}/issues`, body: { title: 'As pasted', text: '{{text}}' } },
};
/** It allows undeclared arguments. */
const SCHEMA_TOOL = {
  ...TOOL,
  parameters: [],
  inputSchema: {
    type: 'object',
    properties: { text: { type: 'string' }, title: { type: 'string' } },
    required: ['title'],
  },
};

const applyText = (text: string) =>
  applyCatalogFile(createDraft(services.catalog.current), services, parseCatalogFile(text), {});

test.each([
  ['a parameter', TOOL, 'parameters[1].name'],
  ['a property of the schema', SCHEMA_TOOL, 'inputSchema'],
  ['a parameter that only the question uses', { ...TOOL, confirm: 'File {{title}}?' }, 'parameters[1].name'],
  [
    'a parameter that only a mode rule uses',
    { ...TOOL, modeRules: [{ when: { arg: 'title', op: 'eq', value: 'a' }, mode: 'staff' }] },
    'parameters[1].name',
  ],
])('saving is refused for %s that is never sent', async (_, tool, path) => {
  expect(await admin.request('PUT', '/tools/refused', tool)).toMatchObject({
    status: 400,
    body: { error: { issues: [{ path, message: expect.stringContaining('"title" is never sent') }] } },
  });
  expect(() => applyText(JSON.stringify({ syncanix: 1, tools: { refused: tool } }))).toThrow(
    /Line 1.*"title" is never sent/,
  );
});

test('a stored tool is flagged, survives its export, and can be disabled but not enabled until it is fixed', async () => {
  await storeUncheckedTool(server, 'stored', TOOL);
  expect((await admin.get('/tools?brief=true&q=stored')).items).toMatchObject([
    { unusedParameters: ['title'] },
  ]);
  expect(applyText(exportCatalog(services.catalog.current)).changes).toEqual([]);

  await admin.patch('/tools/stored', { enabled: false });
  await expect(admin.patch('/tools/stored', { enabled: true })).rejects.toThrow(/is never sent/);
  const request = { body: { title: '{{title}}', text: '{{text}}' } };
  expect(await admin.patch('/tools/stored', { enabled: true, request })).toMatchObject({
    unusedParameters: [],
  });
});

test.each([
  ['listed', TOOL],
  ['with_schema', SCHEMA_TOOL],
])(
  'the stored tool %s runs, and neither the model nor a dialog has its unused parameter',
  async (name, tool) => {
    await storeUncheckedTool(server, name, { ...tool, confirm: 'File {{title}}?' });
    const visitor = await visitAs(null);
    model.enqueueReplies(
      createToolCallReply(name, { text: 'a', title: 'b' }),
      createToolCallReply(name, { text: 'a' }),
    );
    await visitor.send('File it');
    const call = await visitor.waitForCall('awaiting_visitor');

    const modelTool = model.requests.at(-1).tools.find((item) => item.function.name === name);
    expect(Object.keys(modelTool.function.parameters.properties)).toEqual(['text']);
    expect(model.getToolResults()).toEqual([expect.stringContaining('takes no argument "title"')]);
    expect([call.args, Object.keys(call.inputSchema.properties), call.question]).toEqual([
      { text: 'a' },
      ['text'],
      undefined,
    ]);
    await expect(visitor.decide(call, 'confirm', { text: 'a', title: 'b' })).rejects.toThrow(
      /takes no argument/,
    );
    await visitor.decide(call, 'confirm');
    await visitor.waitForReply('Done.');
    expect(api.received.map(({ body }) => body)).toEqual(['{"title":"As pasted","text":"a"}']);
  },
);

test.each([
  [undefined, TOOL.request.body, false],
  [undefined, null, false],
  [true, TOOL.request.body, false],
  [true, null, true],
])(
  'with additionalProperties %j and the body %j, an undeclared argument is accepted only if it is sent',
  async (additionalProperties, body, isSent) => {
    const inputSchema = { type: 'object', properties: { text: { type: 'string' } }, additionalProperties };
    await admin.put('/tools/loose', { ...SCHEMA_TOOL, inputSchema, request: { ...TOOL.request, body } });
    const call = (await visitAs(null)).run('loose', { text: 'a', title: 'b' });
    if (isSent) expect((await call).args).toEqual({ text: 'a', title: 'b' });
    else await expect(call).rejects.toThrow(/takes no argument/);
  },
);

test('a call that an earlier release left waiting with an unused argument is cancelled', async () => {
  await storeUncheckedTool(server, 'waiting', { ...TOOL, mode: 'staff' });
  const { id } = await (await visitAs(null)).run('waiting', { text: 'a' });
  const { db } = services.store;
  const row = await db.selectFrom('calls').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const { data } = toCallRow({ ...parseCallRow(row), argsJson: '{"text":"a","title":"b"}' }, row.rev);
  await db.updateTable('calls').set({ data }).where('id', '=', id).execute();

  await services.ledger.reevaluateWaitingCalls();
  expect(await admin.get(`/calls/${id}`)).toMatchObject({ state: 'cancelled', reason: 'changed' });
});
