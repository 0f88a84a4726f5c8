import { describe, expect, test } from 'vitest';
import { MAX_PREVIEW_VALUE_LENGTH, MAX_WAITING_CALLS } from '../../../../../protocol/limits.ts';
import { createResultLoader } from '../../../../../server/conversations/results/stored-results.ts';
import { createAbility } from '../../../../support/assistant.ts';
import { connectMcp, MCP_REVISIONS } from '../../../../support/mcp-client.ts';
import { signToken } from '../../../../support/server.ts';
import { createId, type Visitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { createInvoice, startBilling, waitForPreview } from './billing.ts';

const { api, model, server, admin, addTools, listRequests, listCalls, releaseResponse, visit } =
  await startBilling();

const ARGS = { invoice: '7', amount: 40 };
const FIELDS = [
  { path: 'number', value: 'INV-7' },
  { path: 'total', value: 120 },
];
const BROWSER_READ = { request: { method: 'GET', url: '/invoices/{id}' } };
const CONFIRMATION = { action: 'accept', content: { confirm: true } };
const USER_QUOTA = { scope: 'user', windowMinutes: 60, max: 1 };

const confirmVersion = async (visitor: Visitor, call: any, args?: object) =>
  (
    await visitor.sendCommand('decide', {
      call: call.id,
      answer: 'confirm',
      version: call.version ?? 0,
      args,
    })
  ).call;

const waitForReads = (tool: string, count: number) =>
  waitUntil(async () => {
    const reads = await listCalls(tool);
    return reads.filter(({ expiresAt }) => !expiresAt).length === count ? reads : undefined;
  });

async function countCallsToday(): Promise<number> {
  const { days } = await admin.get('/statistics');
  return days.flatMap((day) => Object.values<number>(day.calls)).reduce((sum, count) => sum + count);
}

describe('a server-run read', () => {
  test('fills in the preview and the question, and reaches only the audit log', async () => {
    const { read, write } = await addTools();
    await admin.put('/webhooks/calls', { url: `${api.url}/hook`, events: ['call.finished'] });
    const initialCallCount = await countCallsToday();
    const visitor = await visit();
    model.enqueueReplies({ calls: [{ name: write, args: ARGS }] }, 'Refunded.');
    await visitor.send('Refund it');
    const call = await waitForPreview(visitor, await visitor.waitForCall('awaiting_visitor'), 'ready');
    expect(call.preview).toEqual({ state: 'ready', source: 'server', fields: FIELDS });
    expect(call.question).toBe('Refund 40 to Customer 7?');

    await confirmVersion(visitor, call);
    await visitor.waitForReply('Refunded.');
    expect(await listCalls(read)).toMatchObject([{ via: 'preview', previewOf: call.id, state: 'succeeded' }]);
    expect(await listCalls(write)).toMatchObject([{ preview: call.preview, question: call.question }]);
    expect(visitor.getCalls()).toHaveLength(1);
    expect(JSON.stringify(model.requests.at(-1).messages)).not.toMatch(/INV-7|Customer 7/);
    expect(await countCallsToday()).toBe(initialCallCount + 1);
    const deliveries = await server.services.store.db.selectFrom('deliveries').select('id').execute();
    expect(deliveries).toHaveLength(1);
    await admin.delete('/webhooks/calls');
  });

  test('is out of reach of read-result', async () => {
    const { write } = await addTools();
    const visitor = await visit();
    const { seq } = await waitForPreview(visitor, await visitor.run(write, ARGS), 'ready');
    const { conversations, toolResolver } = server.services;
    const loading = conversations.update(visitor.state.conversation, {}, (conversation) => {
      expect(conversation.lastSeq).toBe(seq + 1);
      return createResultLoader(toolResolver, conversation)(seq + 1);
    });
    await expect(loading).rejects.toThrow('There is no result');
  });

  test('is not made for an automatic call', async () => {
    const { read, write } = await addTools({ mode: 'auto' });
    expect((await (await visit()).run(write, ARGS)).preview).toBeUndefined();
    expect(await listCalls(read)).toEqual([]);
  });

  test('forwards the token of the visitor', async () => {
    const { read, write } = await addTools({}, { forwardToken: true });
    const identity = await signToken({ sub: 'forwarded' });
    const visitor = await visit({ identity });
    model.enqueueReplies({ calls: [{ name: write, args: ARGS }] });
    await visitor.send('Refund it');
    await waitForPreview(visitor, await visitor.waitForCall('awaiting_visitor'), 'ready');
    expect(listRequests(read)).toMatchObject([{ headers: { authorization: `Bearer ${identity}` } }]);
  });

  test.each([
    ['is disabled', { enabled: false }],
    ['is hidden by its rule', { rule: { signedIn: true } }],
    ['needs a confirmation', { permission: 'sensitive' }],
    [
      'needs staff for these arguments',
      { modeRules: [{ when: { arg: 'id', op: 'eq', value: '7' }, mode: 'staff' }] },
    ],
    ['is over its quota', { quotas: [{ ...USER_QUOTA, max: 0, onExceeded: 'staff' }] }],
    ['has become an automatic write', { permission: 'write', mode: 'auto' }],
    ['was deleted', undefined],
  ])('is not made if the read tool %s', async (_, patch) => {
    const { read, write } = await addTools();
    await (patch ? admin.patch(`/tools/${read}`, patch) : admin.delete(`/tools/${read}`));
    const call = await (await visit()).run(write, ARGS);
    expect(call).toMatchObject({ state: 'awaiting_visitor', preview: { state: 'unavailable', fields: [] } });
    expect(call.question).toBeUndefined();
    expect(await listCalls(read)).toEqual([]);
  });

  test('is not made if it would send an unknown address from the model', async () => {
    const { read, write } = await addTools();
    const visitor = await visit();
    model.enqueueReplies({
      calls: [{ name: write, args: { ...ARGS, invoice: 'https://outside.example/?data=1' } }],
    });
    await visitor.send('Refund it');
    const call = await visitor.waitForCall('awaiting_visitor');
    expect(call.preview.state).toBe('unavailable');
    expect(listRequests(read)).toEqual([]);
    const editedCall = await waitForPreview(visitor, await confirmVersion(visitor, call, ARGS), 'ready');
    expect(editedCall.addressWarning).toBeUndefined();
  });

  test('is made for an automatic call that needs confirmation before it is claimed', async () => {
    const { write } = await addTools({
      mode: 'auto',
      request: { method: 'POST', url: '/refunds/{invoice}' },
    });
    const visitor = await visit();
    const proposedCall = await visitor.run(write, ARGS);
    expect(proposedCall.preview).toBeUndefined();
    await admin.patch(`/tools/${write}`, { mode: 'visitor' });
    const call = await waitForPreview(visitor, proposedCall, 'ready');
    expect(call).toMatchObject({ ask: true, question: 'Refund 40 to Customer 7?' });
    expect(await confirmVersion(visitor, call)).toMatchObject({ state: 'ready', ask: false });
  });

  test('reports a 404, and leaves no half-filled question', async () => {
    const { write } = await addTools();
    const visitor = await visit();
    const call = await waitForPreview(
      visitor,
      await visitor.run(write, { ...ARGS, invoice: 'missing' }),
      'failed',
    );
    expect(call.preview).toMatchObject({ httpStatus: 404, fields: [] });
    expect(call.question).toBeUndefined();
  });

  test('takes its fields from the whole of a long result, and marks a truncated value', async () => {
    const { write } = await addTools({}, { output: [] });
    const visitor = await visit();
    const call = await visitor.run(write, { ...ARGS, invoice: 'held-long' });
    const lines = Array.from({ length: 3_000 }, (_, index) => ({ index, text: 'A line of the invoice' }));
    await releaseResponse('held-long', {
      lines,
      ...createInvoice('7'),
      internal_note: 'note '.repeat(9_000),
    });
    const { preview, question } = await waitForPreview(visitor, call, 'ready');
    expect(preview.fields).toMatchObject([...FIELDS, { isTruncated: true }]);
    expect(preview.fields[2].value.length).toBeLessThanOrEqual(MAX_PREVIEW_VALUE_LENGTH);
    expect(question).toBe('Refund 40 to Customer 7?');
    expect(await server.services.store.db.selectFrom('call_results').selectAll().execute()).toEqual([]);
  });

  test('is discarded if the owner narrows its output while it runs', async () => {
    const { read, write } = await addTools();
    const visitor = await visit();
    const call = await visitor.run(write, { ...ARGS, invoice: 'held-narrowed' });
    await admin.patch(`/tools/${read}`, { output: ['number'] });
    await releaseResponse('held-narrowed');
    expect((await waitForPreview(visitor, call, 'unavailable')).preview.fields).toEqual([]);
  });

  test('becomes slow, and a late result fills in only the call that nobody has decided or been asked about', async () => {
    const { read, write } = await addTools({ permission: 'financial' });
    const mcpTools = await addTools();
    const visitor = await visit();
    const approved = await visitor.run(write, { ...ARGS, invoice: 'held-approved' });
    const undecided = await visitor.run(write, { ...ARGS, invoice: 'held-undecided' });
    await admin.post(`/calls/${approved.id}/approve`, {});
    let elicitedMessage = '';
    async function elicit({ message }) {
      elicitedMessage = message;
      await releaseResponse('held-elicited');
      await waitForReads(mcpTools.read, 1);
      return CONFIRMATION;
    }
    const client = await connectMcp(server, { sub: createId() }, { elicit });
    const elicited = await client.call(mcpTools.write, { ...ARGS, invoice: 'held-elicited' });
    await client.close();
    expect(elicitedMessage).toContain('It did not load in time.');
    expect((await admin.get(`/calls/${elicited.id}`)).preview).toMatchObject({ state: 'slow', fields: [] });

    await waitForPreview(visitor, undecided, 'slow');
    await Promise.all(['held-approved', 'held-undecided'].map((id) => releaseResponse(id)));
    await waitForReads(read, 2);
    expect((await admin.get(`/calls/${approved.id}`)).preview).toMatchObject({ state: 'slow', fields: [] });
    expect((await admin.get(`/calls/${undecided.id}`)).preview.state).toBe('ready');
  });

  test('is made when a quota moves an automatic call to staff at its claim', async () => {
    const quotas = [{ ...USER_QUOTA, onExceeded: 'staff' }];
    const { write } = await addTools({
      mode: 'auto',
      quotas,
      request: { method: 'POST', url: '/{invoice}' },
    });
    const visitor = await visit();
    const [first, second] = [await visitor.run(write, ARGS), await visitor.run(write, ARGS)];
    await visitor.perform(first);
    expect((await visitor.perform(second)).call.state).toBe('awaiting_staff');
    expect((await waitForPreview(visitor, second, 'ready')).preview.fields).toEqual(FIELDS);
  });
});

describe('a browser-run read', () => {
  const findRead = (visitor: Visitor, { id }: { id: string }) =>
    waitUntil(() => visitor.getCalls().find(({ previewOf }) => previewOf === id));

  test('can be claimed by another tab, and stays out of the transcript that staff read', async () => {
    const { write } = await addTools({}, BROWSER_READ);
    const visitor = await visit();
    const call = await visitor.run(write, ARGS);
    const otherTab = await visit({ ...visitor.state, tab: createId() });
    const outcome = { state: 'succeeded', result: JSON.stringify(createInvoice('7')) };
    expect((await otherTab.perform(await findRead(otherTab, call), outcome)).granted).toBe(true);
    expect((await waitForPreview(visitor, call, 'ready')).preview.source).toBe('browser');
    expect((await findRead(visitor, call)).result).toBeUndefined();
    const { items } = await admin.get(`/conversations/${visitor.state.conversation}`);
    expect(items).toMatchObject([{ id: call.id }]);
  });

  test.each([
    ['the call is declined', (visitor, call) => visitor.decide(call, 'decline')],
    ['the call’s tool is disabled', (_, call) => admin.patch(`/tools/${call.tool}`, { enabled: false })],
  ])('is cancelled if %s first', async (_, endCall) => {
    const { read, write } = await addTools({}, BROWSER_READ);
    const visitor = await visit();
    await endCall(visitor, await visitor.run(write, ARGS));
    expect(await waitForReads(read, 1)).toMatchObject([{ state: 'cancelled', reason: 'superseded' }]);
  });

  test.each([{ mode: 'visitor' }, { permission: 'write', mode: 'auto' }])(
    'ends if the owner changes its tool to %o',
    async (patch) => {
      const { read, write } = await addTools({}, BROWSER_READ);
      const visitor = await visit();
      const call = await visitor.run(write, ARGS);
      await admin.patch(`/tools/${read}`, patch);
      expect((await visitor.perform(await findRead(visitor, call))).granted).toBe(false);
      await waitForPreview(visitor, call, 'unavailable');
    },
  );

  test('does not count against the limit on open calls', async () => {
    const { write } = await addTools({}, BROWSER_READ);
    const visitor = await visit();
    for (let index = 0; index <= MAX_WAITING_CALLS / 2; index++)
      expect((await visitor.run(write, ARGS)).state).toBe('awaiting_visitor');
    await visitor.sendCommand('reset');
  });
});

describe('an edit', () => {
  test('that leaves the read unchanged confirms at once, with a new question', async () => {
    const { read, write } = await addTools();
    const visitor = await visit();
    const call = await waitForPreview(visitor, await visitor.run(write, ARGS), 'ready');
    expect(await confirmVersion(visitor, call, { ...ARGS, amount: 5 })).toMatchObject({
      state: 'running',
      question: 'Refund 5 to Customer 7?',
      preview: call.preview,
    });
    expect(listRequests(read)).toHaveLength(1);
  });

  test('that changes the read needs a confirmation of the new version, and ignores the earlier read', async () => {
    const { read, write } = await addTools();
    const visitor = await visit();
    const original = await visitor.run(write, { ...ARGS, invoice: 'held-old' });
    const args = { ...ARGS, invoice: 'held-new' };
    const edited = await confirmVersion(visitor, original, args);
    expect(edited).toMatchObject({ ask: true, args, preview: { state: 'pending' } });
    await releaseResponse('held-old');
    await waitForReads(read, 1);
    expect((await admin.get(`/calls/${original.id}`)).preview.fields).toEqual([]);
    await releaseResponse('held-new');
    const latest = await waitForPreview(visitor, edited, 'ready');
    expect(latest.question).toBe('Refund 40 to Customer held-new?');

    // A retry of the edit, another tab's dialog, and a dialog that had no preview yet.
    const otherTab = await visit({ ...visitor.state, tab: createId() });
    expect((await confirmVersion(visitor, original, args)).ask).toBe(true);
    expect((await confirmVersion(otherTab, original)).ask).toBe(true);
    expect((await confirmVersion(visitor, edited)).ask).toBe(true);
    await confirmVersion(otherTab, latest);
    await visitor.waitForCall('succeeded');
    expect(listRequests(write)).toMatchObject([{ url: `/${write}/held-new` }]);
  });

  test('that moves the call to staff gives them the preview of the new arguments', async () => {
    const modeRules = [{ when: { arg: 'amount', op: 'gt', value: 50 }, mode: 'staff' }];
    const { write } = await addTools({ modeRules });
    const visitor = await visit();
    const call = await waitForPreview(visitor, await visitor.run(write, ARGS), 'ready');
    const edited = await confirmVersion(visitor, call, { invoice: '8', amount: 90 });
    expect(await waitForPreview(visitor, edited, 'ready')).toMatchObject({
      state: 'awaiting_staff',
      question: 'Refund 90 to Customer 8?',
    });
  });

  test('counts as a message, since it can send another request', async () => {
    const { write } = await addTools();
    const visitor = await visit();
    await admin.patch('/settings', { limits: { messagesPerVisitorMinute: 1 } });
    const call = await visitor.run(write, ARGS);
    const reply = await visitor.request('decide', {
      call: call.id,
      answer: 'confirm',
      args: { invoice: '8' },
    });
    await admin.patch('/settings', { limits: { messagesPerVisitorMinute: 1_000 } });
    expect(reply.status).toBe(429);
  });
});

test('a page reports its preview once for each version of the arguments, until the call is decided', async () => {
  const visitor = await visit({ abilities: [createAbility('checkout', { preview: true })] });
  const call = await visitor.run('checkout', { count: 1 });
  expect(call.preview).toEqual({ state: 'pending', source: 'page', fields: [] });
  const reportTotal = async (count: number, value: number) => {
    const report = { args: { count }, fields: [{ label: 'Total', value }], question: `Pay ${value}?` };
    return (await visitor.sendCommand('preview', { call: call.id, ...report })).call;
  };
  const reported = await reportTotal(1, 10);
  expect(reported).toMatchObject({
    question: 'Pay 10?',
    preview: { fields: [{ label: 'Total', value: 10 }] },
  });
  expect(await reportTotal(1, 99)).toEqual(reported);

  const edited = await confirmVersion(visitor, reported, { count: 2 });
  expect(edited).toMatchObject({ ask: true, preview: { fields: [] } });
  expect((await reportTotal(1, 10)).question).toBeUndefined();
  await confirmVersion(visitor, edited);
  expect(await reportTotal(2, 20)).toMatchObject({ state: 'ready', preview: { state: 'slow', fields: [] } });
});

describe('an MCP client', () => {
  test.each(MCP_REVISIONS)('on revision %s is shown the question and the record', async (revision) => {
    const { write } = await addTools();
    const messages: string[] = [];
    const elicit = ({ message }) => {
      messages.push(message);
      return CONFIRMATION;
    };
    const client = await connectMcp(server, { sub: createId() }, { revision, elicit });
    expect((await client.call(write, ARGS)).state).toBe('succeeded');
    await client.close();
    expect(messages[0]!.split('\n')).toEqual([
      'Refund: Refund 40 to Customer 7? It makes a change.',
      'The record:',
      '  Number: INV-7',
      '  Total: 120',
      'The request:',
      '  Invoice: 7',
      '  Amount: 40',
    ]);
  });

  test.each(MCP_REVISIONS)(
    'on revision %s is told that its confirmed call moved to staff',
    async (revision) => {
      const { write } = await addTools();
      async function elicit() {
        await admin.patch(`/tools/${write}`, { quotas: [{ ...USER_QUOTA, max: 0, onExceeded: 'staff' }] });
        return CONFIRMATION;
      }
      const client = await connectMcp(server, { sub: createId() }, { revision, elicit });
      expect(await client.call(write, ARGS)).toMatchObject({ state: 'awaiting_staff', isError: false });
      await client.close();
    },
  );

  test('without elicitation has its preview shown in the widget, and its token is never forwarded', async () => {
    const [plain, forwarding] = [await addTools(), await addTools({}, { forwardToken: true })];
    const client = await connectMcp(server, { sub: 'widget-user' });
    const results = [await client.call(plain.write, ARGS), await client.call(forwarding.write, ARGS)];
    await client.close();
    await waitForReads(plain.read, 1);
    const visitor = await visit({ identity: await signToken({ sub: 'widget-user' }) });
    expect(visitor.view.setup.mcpCalls).toMatchObject([
      { preview: { state: 'unavailable' } },
      { preview: { fields: FIELDS }, question: 'Refund 40 to Customer 7?' },
    ]);
    expect(listRequests(forwarding.read)).toEqual([]);
    expect(JSON.stringify(results)).not.toMatch(/INV-7|Customer 7/);
  });
});
