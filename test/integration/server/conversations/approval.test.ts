import { expect, test } from 'vitest';
import { createAbility, closeAfterTest, startAssistant } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { createId } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const parameters = [{ name: 'amount', type: 'integer', required: true }];
const noteAbility = createAbility('note', {
  undo: true,
  inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
});

/** Starts an assistant with a server-run `refund` tool. `getRequestBodies` returns what its backend received. */
async function startWithRefundTool(governance = {}) {
  const backend = closeAfterTest(await startBackend((_, response) => sendJson(response, { refunded: true })));
  const assistant = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: backend.host } });
  await assistant.admin.put('/tools/refund', {
    kind: 'http',
    description: 'Refunds.',
    parameters,
    request: { method: 'POST', url: backend.url },
    ...governance,
  });
  const visitor = await assistant.visit({ abilities: [noteAbility] });
  const getRequestBodies = () => backend.received.map(({ body }) => body);
  return { ...assistant, backend, visitor, bodies: getRequestBodies };
}

test('a message is answered while a call awaits confirmation, and repeated confirmations run the call once', async () => {
  const { model, visitor, bodies: getRequestBodies } = await startWithRefundTool();
  model.enqueueReplies(createToolCallReply('refund', { amount: 5 }), 'We close at six.');
  await visitor.send('Refund me');
  const call = await visitor.waitForCall('awaiting_visitor');
  await visitor.send('When do you close?');
  await visitor.waitForReply('We close at six.');
  expect(model.requests[1].messages.map(({ role }) => role)).toEqual([
    'system',
    'user',
    'assistant',
    'tool',
    'assistant',
    'user',
  ]);
  expect(model.getToolResults()).toEqual([expect.stringContaining('Not run yet')]);

  await Promise.all([visitor.decide(call, 'confirm'), visitor.decide(call, 'confirm')]);
  await visitor.waitForReply('Done.');
  await visitor.decide(call, 'confirm');
  expect(getRequestBodies()).toEqual(['{"amount":5}']);
  expect(model.getToolResults()).toEqual(model.getToolResults(1));
  expect(model.getPrompt().messages.at(-1)!.text).toMatch(/is now: succeeded.*\n\{"refunded":true\}/);
  expect(model.requests).toHaveLength(3);
});

test.each([
  [
    [0, 'decline'],
    [1, 'confirm'],
  ],
  [
    [1, 'confirm'],
    [0, 'decline'],
  ],
])(
  'of two waiting calls only the confirmed one runs, and the turn resumes once (%j, %j)',
  async (...answers) => {
    const { model, visitor, bodies: getRequestBodies } = await startWithRefundTool();
    model.enqueueReplies({ calls: [1, 2].map((amount) => ({ name: 'refund', args: { amount } })) });
    await visitor.send('Two refunds');
    await waitUntil(() => visitor.getCalls().filter(({ ask }) => ask).length === 2);
    expect(getRequestBodies()).toEqual([]);
    for (const [callIndex, answer] of answers) {
      const { id } = await visitor.decide(visitor.getCalls()[callIndex], answer);
      await visitor.waitForCall(answer === 'confirm' ? 'succeeded' : 'declined', id);
    }
    await visitor.waitForReply('Done.');
    expect(getRequestBodies()).toEqual(['{"amount":2}']);
    expect(model.requests).toHaveLength(2);
    expect(model.getToolResults()).toEqual([expect.stringContaining('declined'), '{"refunded":true}']);
  },
);

test('an integer above 2^53 is displayed, sent and audited exactly', async () => {
  const { model, admin, visitor, bodies: getRequestBodies } = await startWithRefundTool();
  model.enqueueReplies(createToolCallReply('refund', '{"amount":9007199254740993}'));
  await visitor.send('Go');
  const call = await visitor.waitForCall('awaiting_visitor');
  expect(call.args).toEqual({ amount: '9007199254740993' });
  await visitor.decide(call, 'confirm', call.args);
  await visitor.waitForReply('Done.');
  expect(getRequestBodies()).toEqual(['{"amount":9007199254740993}']);
  expect((await admin.request('GET', '/calls')).text).toContain('"amount":9007199254740993');
});

test('editing a call keeps its integers above 2^53 exact', async () => {
  const {
    model,
    visitor,
    bodies: getRequestBodies,
  } = await startWithRefundTool({
    parameters: [...parameters, { name: 'ids', type: 'array' }, { name: 'label' }, { name: 'note' }],
  });
  const [first, second] = ['9007199254740993', '9007199254740995'];
  model.enqueueReplies(
    createToolCallReply('refund', `{"amount":${first},"ids":[1,${second}],"label":"${first}","note":"a"}`),
  );
  await visitor.send('Go');
  const call = await visitor.waitForCall('awaiting_visitor');
  await visitor.decide(call, 'confirm', {
    ...call.args,
    amount: '9007199254740997',
    ids: [second],
    note: 'b',
  });
  await visitor.waitForReply('Done.');
  expect(getRequestBodies()).toEqual([
    `{"amount":9007199254740997,"ids":[${second}],"label":"${first}","note":"b"}`,
  ]);
});

test('an ability with a fractional timeout can be claimed', async () => {
  const { server, visit } = await startWithRefundTool();
  const visitor = await visit({
    abilities: [createAbility('look', { permission: 'read', timeoutMs: 1000 / 3 })],
  });
  const call = await visitor.run('look');
  expect((await visitor.sendCommand('claim', { call: call.id, claimant: createId() })).granted).toBe(true);
  const row = await server.services.store.db.selectFrom('calls').selectAll().executeTakeFirstOrThrow();
  expect(Number.isInteger(row.expires_at)).toBe(true);
});

test('edited arguments are validated, executed, audited and reported to the model', async () => {
  const { model, admin, visitor, bodies: getRequestBodies } = await startWithRefundTool();
  model.enqueueReplies(createToolCallReply('refund', { amount: 5 }));
  await visitor.send('Go');
  const call = await visitor.waitForCall('awaiting_visitor');
  await expect(visitor.decide(call, 'confirm', { amount: 'lots' })).rejects.toThrow('invalid_args');
  await visitor.decide(call, 'confirm', { amount: 3 });
  await visitor.waitForReply('Done.');
  expect(getRequestBodies()).toEqual(['{"amount":3}']);
  expect(await admin.get(`/calls/${call.id}`)).toMatchObject({
    args: { amount: 3 },
    proposedArgs: { amount: 5 },
  });
  expect(model.getToolResults()[0]).toContain('edited the arguments before confirming, to: {"amount":3}');
});

test.each([
  ['pausing all tools', (admin) => admin.patch('/settings', { paused: true }), 'denied', 'paused'],
  ['disabling the tool', (admin) => admin.patch('/tools/refund', { enabled: false }), 'denied', 'disabled'],
  ['a rule', (admin) => admin.patch('/tools/refund', { rule: { signedIn: true } }), 'denied', 'rule'],
  ['a stricter mode', (admin) => admin.patch('/tools/refund', { mode: 'staff' }), 'denied', 'needs_staff'],
  [
    'a new definition',
    (admin) => admin.patch('/tools/refund', { request: { method: 'PUT' } }),
    'cancelled',
    'changed',
  ],
  ['deleting the tool', (admin) => admin.delete('/tools/refund'), 'cancelled', 'missing'],
])('%s ends a call in awaiting_visitor', async (_, changePolicy, state, reason) => {
  const { admin, visitor, bodies: getRequestBodies } = await startWithRefundTool();
  const call = await visitor.run('refund', { amount: 5 });
  await changePolicy(admin);
  expect(await visitor.waitForCall(state)).toMatchObject({ reason, ask: false });
  expect((await visitor.decide(call, 'confirm')).state).toBe(state);
  expect(getRequestBodies()).toEqual([]);
});

test('a ready call needs confirmation if its mode changes to visitor before the claim', async () => {
  const { admin, visitor } = await startWithRefundTool();
  await admin.put('/tools/note', { kind: 'ability', mode: 'auto' });
  const call = await visitor.run('note', { text: 'a' });
  await admin.patch('/tools/note', { mode: 'visitor' });
  expect(await visitor.perform(call)).toMatchObject({ granted: false, call: { state: 'ready', ask: true } });
  await visitor.decide(call, 'confirm');
  expect((await visitor.perform(call)).granted).toBe(true);
});

test('a call in awaiting_staff does not block the turn, and a reconnecting visitor receives its outcome', async () => {
  const {
    model,
    admin,
    visit,
    visitor,
    bodies: getRequestBodies,
  } = await startWithRefundTool({ permission: 'financial' });
  model.enqueueReplies(createToolCallReply('refund', { amount: 5 }), 'It is with staff.');
  await visitor.send('Refund me');
  await visitor.waitForReply('It is with staff.');
  const [call] = (await admin.get('/calls?state=awaiting_staff')).items;
  expect((await visitor.decide(call, 'confirm')).state).toBe('awaiting_staff');
  expect(getRequestBodies()).toEqual([]);
  visitor.disconnect();

  const answers = await Promise.all(
    [1, 2].map(() => admin.request('POST', `/calls/${call.id}/approve`, { note: 'Sorry for that' })),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  const returningVisitor = await visit({
    token: visitor.state.token,
    conversation: visitor.state.conversation,
  });
  await returningVisitor.waitForReply('Done.');
  expect(returningVisitor.getCalls()).toMatchObject([{ state: 'succeeded', note: 'Sorry for that' }]);
  expect(getRequestBodies()).toEqual(['{"amount":5}']);
  expect((await admin.get(`/calls/${call.id}`)).moves.map(({ state, by }) => `${state} by ${by}`)).toEqual([
    'awaiting_staff by policy',
    'ready by admin token',
    'running by system',
    'succeeded by system',
  ]);
});

test('a rejection reaches the visitor and the model with its note, and a withdrawn call can’t be approved', async () => {
  const { model, admin, visitor, bodies: getRequestBodies } = await startWithRefundTool({ mode: 'staff' });
  model.enqueueReplies(
    { calls: [1, 2].map((amount) => ({ name: 'refund', args: { amount } })) },
    'Waiting.',
    'Withdrawn.',
  );
  await visitor.send('Go');
  await visitor.waitForReply('Waiting.');
  const [first, second] = visitor.getCalls();
  await visitor.decide(second, 'withdraw');
  await visitor.waitForReply('Withdrawn.');
  expect((await admin.request('POST', `/calls/${second.id}/approve`)).status).toBe(409);
  await admin.post(`/calls/${first.id}/reject`, { note: 'Too late' });
  await visitor.waitForReply('Done.');
  expect(visitor.getCalls()).toMatchObject([{ state: 'denied', note: 'Too late' }, { state: 'cancelled' }]);
  expect(
    model
      .getPrompt()
      .messages.filter(({ role }) => role === 'user')
      .slice(1),
  ).toMatchObject([
    { text: expect.stringContaining('withdrew') },
    { text: expect.stringContaining('Too late') },
  ]);
  expect(getRequestBodies()).toEqual([]);
});

test('an ability that staff approved stays ready until the visitor confirms it, unedited', async () => {
  const { admin, visitor } = await startWithRefundTool();
  await admin.put('/tools/note', { kind: 'ability', permission: 'admin' });
  const call = await visitor.run('note', { text: 'a' });
  expect((await visitor.perform(call)).granted).toBe(false);
  await admin.post(`/calls/${call.id}/approve`);
  expect(await visitor.perform(call)).toMatchObject({
    granted: false,
    call: { state: 'ready', ask: true, editable: false },
  });
  await expect(visitor.decide(call, 'confirm', { text: 'b' })).rejects.toThrow('409');
  visitor.state.tab = createId();
  await visitor.decide(call, 'confirm');
  expect(await visitor.perform(call)).toMatchObject({ granted: true, call: { args: { text: 'a' } } });
});

test.each([
  ['visitor', 'visitorMinutes'],
  ['staff', 'staffMinutes'],
])('a call that waits for the %s expires, and the expiry is reported to the model', async (mode, setting) => {
  const { model, admin, visitor, bodies: getRequestBodies } = await startWithRefundTool({ mode });
  await admin.patch('/settings', { expiry: { [setting]: 0.005 } });
  model.enqueueReplies(createToolCallReply('refund', { amount: 5 }));
  await visitor.send('Go');
  const call = await visitor.waitForCall('expired');
  await waitUntil(() => model.getPrompt().messages.at(-1)!.text.includes('it expired'));
  await visitor.decide(call, 'confirm');
  expect((await admin.request('POST', `/calls/${call.id}/approve`)).status).toBe(409);
  expect(getRequestBodies()).toEqual([]);
});

test('an undo runs at most once, can be repeated after policy denies it, and is reported to the model', async () => {
  const { model, admin, visitor } = await startWithRefundTool();
  const runNoteCall = async () => {
    const call = await visitor.decide(await visitor.run('note', { text: 'a' }), 'confirm');
    await visitor.perform(call);
    return call;
  };
  const requestUndo = async ({ id }) => (await visitor.sendCommand('undo', { call: id })).call;
  const [first, second] = [await runNoteCall(), await runNoteCall()];
  expect((await visitor.perform(await requestUndo(first))).granted).toBe(true);
  expect((await visitor.perform(await requestUndo(first))).granted).toBe(false);
  await admin.patch('/settings', { killSwitch: true });
  await expect(requestUndo(second)).rejects.toThrow('forbidden');
  await admin.patch('/settings', { killSwitch: false });
  const proposedUndo = await requestUndo(second);
  await admin.patch('/settings', { killSwitch: true });
  expect(await visitor.waitForCall('denied', proposedUndo.id)).toMatchObject({ reason: 'kill_switch' });
  await admin.patch('/settings', { killSwitch: false });
  expect((await visitor.perform(await requestUndo(second))).granted).toBe(true);
  expect((await visitor.perform(await requestUndo(second))).granted).toBe(false);

  await visitor.send('And now?');
  await visitor.waitForReply('Done.');
  expect(JSON.stringify(model.requests)).toMatch(/pressed Undo.*undo is now: succeeded.*undo is now: denied/);
});

test('signing out cancels waiting calls and revokes the visitor token', async () => {
  const { admin, visitor } = await startWithRefundTool({ mode: 'staff' });
  const call = await visitor.run('refund', { amount: 5 });
  await visitor.sendCommand('reset');
  expect(await admin.get(`/calls/${call.id}`)).toMatchObject({ state: 'cancelled', reason: 'signed_out' });
  await waitUntil(() => visitor.view.ended);
  await expect(visitor.connect()).rejects.toThrow('identity_changed');
});
