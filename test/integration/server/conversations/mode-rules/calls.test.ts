import { describe, expect, test } from 'vitest';
import { closeAfterTest, createAbility } from '../../../../support/assistant.ts';
import { connectMcp } from '../../../../support/mcp-client.ts';
import { createToolCallReply } from '../../../../support/model.ts';
import { signToken } from '../../../../support/server.ts';
import { waitForCallEnd } from '../../../../support/tools.ts';
import { createId, type Visitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { AMOUNT_SCHEMA, MODE_RULES, useSharedServer } from './fixture.ts';

const fixture = useSharedServer({ hasModel: true });

const AMOUNTS = [1, 40, 900, 5_000];
const EXPECTED_MOVES = [
  'ready mode_rule',
  'awaiting_visitor mode_rule',
  'awaiting_staff permission',
  'denied not_allowed',
];

const createRefundAbility = (name: string, fields: object = {}) =>
  createAbility(name, { inputSchema: AMOUNT_SCHEMA, ...fields });

async function listMoves({ id }: { id: string }): Promise<string[]> {
  const { moves } = await fixture.admin.get(`/calls/${id}`);
  return moves.map(({ state, reason }: any) => [state, reason].filter(Boolean).join(' '));
}

const listFirstMoves = (calls: { id: string }[]) =>
  Promise.all(calls.map(async (call) => (await listMoves(call))[0]));

const sendEdit = (visitor: Visitor, { id }: { id: string }, amount: number) =>
  visitor.request('decide', { call: id, answer: 'confirm', args: { amount }, claimant: createId() });

describe('at the proposal', () => {
  test.each(['ability', 'http', 'mcp'])(
    'the arguments decide the mode of the model’s call to a tool of the kind %s',
    async (kind) => {
      const name = `refund_${kind}`;
      await fixture.saveTool(name, { kind });
      const visitor = await fixture.visit({
        abilities: kind === 'ability' ? [createRefundAbility(name)] : [],
      });
      fixture.model.enqueueReplies({ calls: AMOUNTS.map((amount) => ({ name, args: { amount } })) });
      await visitor.send('Refund them');
      await waitUntil(() => visitor.getCalls().length === AMOUNTS.length);
      expect(await listFirstMoves(visitor.getCalls())).toEqual(EXPECTED_MOVES);
    },
  );

  test.each(['command', 'agent'])('they decide it for a call via %s', async (via) => {
    const tool = `refund_by_${via}`;
    await fixture.admin.patch('/settings', { webMcp: true });
    await fixture.saveTool(tool, { kind: 'ability' });
    const visitor = await fixture.visit({ abilities: [createRefundAbility(tool)] });
    const replies = await Promise.all(
      AMOUNTS.map((amount) => visitor.sendCommand('run', { id: createId(), tool, args: { amount }, via })),
    );
    expect(await listFirstMoves(replies.map(({ call }) => call))).toEqual(EXPECTED_MOVES);
  });

  test('they decide it for an MCP client', async () => {
    await fixture.admin.patch('/settings', {
      mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
    });
    await fixture.saveTool('refund_by_client');
    const client = closeAfterTest(await connectMcp(fixture.server, { sub: 'client' }));
    const calls = await Promise.all(AMOUNTS.map((amount) => client.call('refund_by_client', { amount })));
    expect(await listFirstMoves(calls)).toEqual(EXPECTED_MOVES);
    expect(fixture.listBodies('refund_by_client')).toEqual(['{"amount":1}']);
  });

  test('the model learns neither the rules nor which one denied its call', async () => {
    const { model } = fixture;
    await fixture.saveTool('refund_secret', {
      modeRules: [{ when: { arg: 'amount', op: 'gt', value: 7_654 }, mode: 'never' }],
    });
    const visitor = await fixture.visit();
    model.enqueueReplies(createToolCallReply('refund_secret', { amount: 9_000 }), 'Denied.');
    await visitor.send('Refund it');
    await visitor.waitForReply('Denied.');
    expect(model.getToolResults()).toEqual([
      'Not run: it was denied.\nThe site does not allow this call with these arguments.',
    ]);
    expect(JSON.stringify(model.getPrompt().tools)).not.toContain('7654');
  });

  test('a repeated key, or a number that rounds to the limit, does not evade a rule', async () => {
    const name = 'refund_exact';
    await fixture.saveTool(name);
    const visitor = await fixture.visit();
    const argsList = [
      '{"amount":1,"amount":900}',
      '{"amount":49.999999999999999999}',
      '{"amount":900,"amount":1}',
    ];
    fixture.model.enqueueReplies({ calls: argsList.map((args) => ({ name, args })) }, 'Sent.');
    await visitor.send('Refund them');
    await visitor.waitForReply('Sent.');
    expect(visitor.getCalls().map(({ state }) => state)).toEqual([
      'awaiting_staff',
      'awaiting_staff',
      'succeeded',
    ]);
    expect(fixture.listBodies(name)).toEqual(['{"amount":1}']);
  });

  test('a tool in the mode never is offered only to those whom a rule allows', async () => {
    const { model } = fixture;
    const when = { and: [{ claim: 'plan', op: 'eq', value: 'pro' }, MODE_RULES[1]!.when] };
    await fixture.saveTool('refund_pro', { mode: 'never', modeRules: [{ when, mode: 'auto' }] });
    for (const plan of ['free', 'pro']) {
      const visitor = await fixture.visit({ identity: await signToken({ sub: plan, plan }) });
      await visitor.send('Hello');
      await visitor.waitForReply('Done.');
      expect(model.getToolNames().includes('refund_pro')).toBe(plan === 'pro');
      expect((await visitor.run('refund_pro', { amount: 40 })).reason).toBe(
        plan === 'pro' ? 'not_allowed' : 'rule_never',
      );
    }
  });

  test('a page’s confirm holds over a rule, and the page gets no claim from one', async () => {
    const when = { or: [{ claim: 'sub', op: 'eq', value: 'other-user' }, MODE_RULES[1]!.when] };
    await fixture.saveTool('refund_confirm', { kind: 'ability', modeRules: [{ when, mode: 'auto' }] });
    const abilities = [createRefundAbility('refund_confirm', { confirm: true })];
    const visitor = await fixture.visit({ abilities, identity: await signToken({ sub: 'ann' }) });
    expect(await listMoves(await visitor.run('refund_confirm', { amount: 1 }))).toEqual([
      'awaiting_visitor page_confirm',
    ]);
    const governance = visitor.view.setup.policy.abilities.find(({ name }: any) => name === 'refund_confirm');
    expect(governance.modeRules).toEqual([{ when: { or: [MODE_RULES[1]!.when] }, mode: 'auto' }]);
  });
});

describe('after an edit', () => {
  test('a call moves to staff, the turn resumes, and the approved arguments run', async () => {
    const { admin, model, api } = fixture;
    await fixture.saveTool('refund_edited');
    await admin.put('/webhooks/approvals', { url: `${api.url}/hook`, events: ['approval.requested'] });
    const visitor = await fixture.visit();
    model.enqueueReplies(
      createToolCallReply('refund_edited', { amount: 40 }),
      'It waits for staff.',
      'Refunded.',
    );
    await visitor.send('Refund it');
    const call = await visitor.waitForCall('awaiting_visitor');
    const { expiresAt } = await admin.get(`/calls/${call.id}`);

    expect((await sendEdit(visitor, call, 900)).body).toMatchObject({
      granted: false,
      call: { state: 'awaiting_staff', ask: false, editable: false, args: { amount: 900 } },
    });
    await visitor.waitForReply('It waits for staff.');
    expect(model.getToolResults()).toEqual([
      expect.stringMatching(/staff member’s approval.*\n.*edited.*\{"amount":900\}/),
    ]);
    expect(Date.parse((await admin.get(`/calls/${call.id}`)).expiresAt)).toBeGreaterThan(
      Date.parse(expiresAt) + 3_600_000,
    );
    await waitUntil(() => fixture.listBodies('hook').some((body) => body.includes(call.id)));
    await admin.delete('/webhooks/approvals');

    // A repeat of the command, for example after a lost reply, changes nothing.
    expect((await sendEdit(visitor, call, 1)).body.call).toMatchObject({
      state: 'awaiting_staff',
      args: { amount: 900 },
    });
    await admin.post(`/calls/${call.id}/approve`);
    await visitor.waitForReply('Refunded.');
    expect(fixture.listBodies('refund_edited')).toEqual(['{"amount":900}']);
    expect(await listMoves(call)).toEqual([
      'awaiting_visitor mode_rule',
      'awaiting_staff permission',
      'ready',
      'running',
      'succeeded',
    ]);
  });

  test('an ability that moved to staff needs a new confirmation after the approval', async () => {
    await fixture.saveTool('refund_in_page', { kind: 'ability' });
    const visitor = await fixture.visit({ abilities: [createRefundAbility('refund_in_page')] });
    const call = await visitor.run('refund_in_page', { amount: 40 });
    await sendEdit(visitor, call, 900);
    await fixture.admin.post(`/calls/${call.id}/approve`);
    expect(await visitor.perform(call)).toMatchObject({
      granted: false,
      call: { state: 'ready', ask: true },
    });
    expect((await sendEdit(visitor, call, 950)).status).toBe(409);
    expect((await visitor.perform(call, undefined, { confirm: true })).granted).toBe(true);
  });

  test('a denied value or a full staff queue leaves the call waiting with its arguments', async () => {
    await fixture.saveTool('refund_kept');
    const visitor = await fixture.visit();
    const call = await visitor.run('refund_kept', { amount: 40 });
    expect(await sendEdit(visitor, call, 5_000)).toMatchObject({
      status: 403,
      body: { error: { code: 'not_allowed' } },
    });
    await Promise.all(Array.from({ length: 20 }, () => visitor.run('refund_kept', { amount: 900 })));
    expect(await sendEdit(visitor, call, 900)).toMatchObject({
      status: 403,
      body: { error: { code: 'staff_queue_full' } },
    });
    await visitor.decide(call, 'confirm');
    await waitForCallEnd(visitor, call);
    expect(fixture.listBodies('refund_kept')).toEqual(['{"amount":40}']);
  });

  test('a call whose ability has changed is cancelled, and does not reach staff', async () => {
    await fixture.saveTool('refund_changed', { kind: 'ability' });
    const visitor = await fixture.visit({ abilities: [createRefundAbility('refund_changed')] });
    const call = await visitor.run('refund_changed', { amount: 40 });
    visitor.state.page.abilities = [
      createRefundAbility('refund_changed', { description: 'Pays an amount.' }),
    ];
    await sendEdit(visitor, call, 900);
    expect(await listMoves(call)).toEqual(['awaiting_visitor mode_rule', 'cancelled changed']);
  });
});

describe('at the claim', () => {
  const denyAll = { modeRules: [{ when: { arg: 'amount', op: 'exists' }, mode: 'never' }] };

  test('a new rule denies a call that waits for the visitor, and holds one that waits for staff', async () => {
    const { admin } = fixture;
    await fixture.saveTool('refund_waiting');
    const visitor = await fixture.visit();
    const [visitorCall, staffCall] = [
      await visitor.run('refund_waiting', { amount: 40 }),
      await visitor.run('refund_waiting', { amount: 900 }),
    ];
    expect((await admin.patch('/tools/refund_waiting?dryRun=true', denyAll)).cancelledCalls).toBe(1);

    await admin.patch('/tools/refund_waiting', denyAll);
    expect(await visitor.decide(visitorCall, 'confirm')).toMatchObject({
      state: 'denied',
      reason: 'not_allowed',
    });
    expect((await admin.request('POST', `/calls/${staffCall.id}/approve`)).status).toBe(409);
    await admin.patch('/tools/refund_waiting', { modeRules: null });
    await admin.post(`/calls/${staffCall.id}/approve`);
    await waitForCallEnd(visitor, staffCall);
    expect(fixture.listBodies('refund_waiting')).toEqual(['{"amount":900}']);
  });

  test('a rule on the context is evaluated for the page that claims', async () => {
    const modeRules = [{ when: { context: 'isDraft', op: 'eq', value: true }, mode: 'auto' }];
    await fixture.saveTool('refund_draft', { kind: 'ability', modeRules });
    const visitor = await fixture.visit({
      abilities: [createRefundAbility('refund_draft')],
      context: { isDraft: true },
    });
    const call = await visitor.run('refund_draft');
    visitor.state.page.context = {};
    expect(await visitor.perform(call)).toMatchObject({
      granted: false,
      call: { state: 'denied', reason: 'needs_staff' },
    });
  });

  test('a new rule stops the retry and the undo of a call, and the reading of its result', async () => {
    const { admin, model } = fixture;
    await fixture.saveTool('refund_started', { kind: 'ability' });
    const visitor = await fixture.visit({
      abilities: [createRefundAbility('refund_started', { undo: true })],
    });
    const endedCall = await visitor.run('refund_started', { amount: 1 });
    await visitor.perform(endedCall, { state: 'succeeded', result: JSON.stringify('word '.repeat(20_000)) });
    const claim = { call: (await visitor.run('refund_started', { amount: 2 })).id, claimant: createId() };
    for (let attempt = 0; attempt < 2; attempt++)
      expect((await visitor.sendCommand('claim', claim)).granted).toBe(true);

    await admin.patch('/tools/refund_started', denyAll);
    expect((await visitor.sendCommand('claim', claim)).granted).toBe(false);
    expect((await visitor.request('undo', { call: endedCall.id })).status).toBe(403);
    model.enqueueReplies(createToolCallReply('read-result', { result: endedCall.seq }), 'Read.');
    await visitor.send('Read it');
    await visitor.waitForReply('Read.');
    expect(model.getToolResults()).toEqual([expect.stringContaining('no longer allows the call')]);
  });
});
