import { expect, test, vi } from 'vitest';
import { closeAfterTest, createAbility } from '../../../support/assistant.ts';
import { connectMcp, MCP_REVISIONS } from '../../../support/mcp-client.ts';
import { signToken } from '../../../support/server.ts';
import { startSharedServer } from '../../../support/shared-server.ts';
import { waitForCallEnd } from '../../../support/tools.ts';
import { createId, type Visitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';
import { CONFIRM } from '../api/mcp/shop.ts';

const { server, admin, api, visitAs } = await startSharedServer();

const saveTool = (name: string, overrides: object = {}) =>
  admin.put(`/tools/${name}`, {
    kind: 'http',
    description: 'Pays.',
    mode: 'auto',
    maxAuthAgeSeconds: 300,
    parameters: [{ name: 'amount', type: 'integer' }],
    request: { method: 'POST', url: api.url },
    ...overrides,
  });

await saveTool('pay');

const getAuthTime = (ageSeconds: number) => Math.floor(Date.now() / 1000) - ageSeconds;
const visitWithOldSignIn = (sub: string, options?: object) =>
  visitAs({ sub, auth_time: getAuthTime(3_600) }, options);

async function signIn(visitor: Visitor, sub: string, ageSeconds = 0) {
  visitor.state.identity = await signToken({ sub, auth_time: getAuthTime(ageSeconds) });
}

async function expectStepUpRequired(visitor: Visitor, call: { id: string }, body: object = {}) {
  const reply = await visitor.request('decide', { call: call.id, answer: 'confirm', ...body });
  expect(reply).toMatchObject({ status: 403, body: { error: { code: 'step_up_required' } } });
}

test('only a recent auth_time confirms, and the audit record has the failures and the step-up', async () => {
  const visitor = await visitWithOldSignIn('ada');
  const call = await visitor.run('pay', { amount: 5 });
  expect(call).toMatchObject({ state: 'awaiting_visitor', stepUp: { maxAuthAgeSeconds: 300 } });
  for (const authTime of [getAuthTime(400), undefined, getAuthTime(-600), Date.now(), `${getAuthTime(0)}`]) {
    visitor.state.identity = await signToken({ sub: 'ada', auth_time: authTime });
    await expectStepUpRequired(visitor, call, { args: { amount: 9 } });
  }
  expect(await admin.get(`/calls/${call.id}`)).toMatchObject({
    state: 'awaiting_visitor',
    args: { amount: 5 },
    stepUp: { signedInAt: null, verifiedAt: null, failureCount: 5 },
  });

  const authTime = getAuthTime(-30);
  visitor.state.identity = await signToken({ sub: 'ada', auth_time: authTime });
  await Promise.all([visitor.decide(call, 'confirm'), visitor.decide(call, 'confirm')]);
  await visitor.waitForCall('succeeded');
  expect(api.received.map(({ body }) => body)).toEqual(['{"amount":5}']);
  expect((await admin.get(`/calls/${call.id}`)).stepUp).toEqual({
    maxAuthAgeSeconds: 300,
    signedInAt: new Date(authTime * 1000).toISOString(),
    verifiedAt: expect.any(String),
    failureCount: 5,
  });
});

test('another user’s recent sign-in confirms nothing, and declining needs none', async () => {
  const visitor = await visitWithOldSignIn('bea');
  const call = await visitor.run('pay');
  const identity = await signToken({ sub: 'other', auth_time: getAuthTime(0) });
  expect((await visitor.request('decide', { call: call.id, answer: 'confirm', identity })).status).toBe(409);
  expect((await visitor.decide(call, 'decline')).state).toBe('declined');
  expect((await (await visitAs(null)).run('pay')).reason).toBe('sign_in');
});

test('a staff call needs the step-up after its approval', async () => {
  await saveTool('refund', { mode: 'staff' });
  const visitor = await visitWithOldSignIn('cy');
  const call = await visitor.run('refund');
  expect(await admin.post(`/calls/${call.id}/approve`)).toMatchObject({ state: 'ready', ask: true });
  await expectStepUpRequired(visitor, call);
  await signIn(visitor, 'cy');
  await visitor.decide(call, 'confirm');
  expect((await waitForCallEnd(visitor, call)).state).toBe('succeeded');
});

test('a setting that is saved while a call waits applies to it', async () => {
  await saveTool('rename', { mode: 'visitor', maxAuthAgeSeconds: null });
  const visitor = await visitWithOldSignIn('dee');
  const call = await visitor.run('rename');
  await admin.patch('/tools/rename', { maxAuthAgeSeconds: 60 });
  await waitUntil(() => visitor.view.items.get(call.id)?.stepUp?.maxAuthAgeSeconds === 60);
  await expectStepUpRequired(visitor, call);
  await admin.patch('/tools/rename', { maxAuthAgeSeconds: null });
  await visitor.decide(call, 'confirm');
  expect((await waitForCallEnd(visitor, call)).state).toBe('succeeded');
});

test.each([null, 600])(
  'a confirmation under the setting %s does not satisfy a later, lower one',
  async (maxAuthAgeSeconds) => {
    await admin.put('/tools/close', { kind: 'ability', maxAuthAgeSeconds });
    const visitor = await visitAs(
      { sub: 'eve', auth_time: getAuthTime(200) },
      { abilities: [createAbility('close')] },
    );
    const call = await visitor.run('close');
    expect((await visitor.decide(call, 'confirm')).state).toBe('ready');
    await admin.patch('/tools/close', { maxAuthAgeSeconds: 100 });
    expect(await visitor.perform(call)).toMatchObject({ granted: false, call: { ask: true } });
    await expectStepUpRequired(visitor, call, { claimant: createId() });
    await signIn(visitor, 'eve');
    expect((await visitor.perform(call, undefined, { confirm: true })).granted).toBe(true);
  },
);

test('the browser’s agent and a takeover by another tab need the step-up, and an undo does not', async () => {
  await admin.put('/tools/lock', { kind: 'ability', mode: 'auto', maxAuthAgeSeconds: 300 });
  const visitor = await visitWithOldSignIn('fay', { abilities: [createAbility('lock', { undo: true })] });
  const { call } = await visitor.sendCommand('run', { id: createId(), tool: 'lock', args: {}, via: 'agent' });
  expect((await visitor.perform(call)).granted).toBe(false);
  await signIn(visitor, 'fay');
  await visitor.decide(call, 'confirm');

  await signIn(visitor, 'fay', 3_600);
  await expectStepUpRequired(visitor, call, { tab: createId(), claimant: createId() });
  expect((await visitor.perform(call)).granted).toBe(true);
  const { call: undoCall } = await visitor.sendCommand('undo', { call: call.id });
  expect((await visitor.perform(undoCall)).granted).toBe(true);
});

test.each(MCP_REVISIONS)('on MCP revision %s, the token that confirms must be recent', async (revision) => {
  const sub = `mcp-${revision}`;
  const elicit = vi.fn(() => CONFIRM);
  const connectClient = async (ageSeconds: number) =>
    closeAfterTest(
      await connectMcp(server, { sub, auth_time: getAuthTime(ageSeconds) }, { revision, elicit }),
    );
  const oldClient = await connectClient(3_600);
  const call = await oldClient.call('pay');
  expect(call).toMatchObject({
    state: 'awaiting_visitor',
    text: expect.stringContaining('last 300 seconds'),
  });
  expect(elicit).not.toHaveBeenCalled();

  const unsolicitedResponse = await fetch(`${server.url}/mcp`, {
    method: 'POST',
    headers: { authorization: `Bearer ${oldClient.token}` },
    body: JSON.stringify({ jsonrpc: '2.0', id: `confirm.${call.id}.1`, result: CONFIRM }),
  });
  expect(unsolicitedResponse.status).toBe(202);
  expect(await admin.get(`/calls/${call.id}`)).toMatchObject({ ask: true, stepUp: { failureCount: 1 } });

  // This also stores a recent `auth_time` as the MCP user's, which must not count for the widget.
  expect((await (await connectClient(0)).call('pay')).state).toBe('succeeded');
  const visitor = await visitWithOldSignIn(sub);
  await expectStepUpRequired(visitor, call);
  await signIn(visitor, sub);
  await visitor.decide(call, 'confirm');
  expect((await oldClient.getOutcome(call)).state).toBe('succeeded');
  expect(api.received).toHaveLength(2);
});

test.each(MCP_REVISIONS)(
  'on MCP revision %s, a sign-in that becomes too old during the elicitation ends the request',
  async (revision) => {
    await saveTool('transfer');
    async function elicit() {
      await admin.patch('/tools/transfer', { maxAuthAgeSeconds: 100 });
      return CONFIRM;
    }
    const claims = { sub: `expiring-${revision}`, auth_time: getAuthTime(200) };
    const client = closeAfterTest(await connectMcp(server, claims, { revision, elicit }));
    expect(await client.call('transfer')).toMatchObject({
      state: 'awaiting_visitor',
      text: expect.stringContaining('last 100 seconds'),
    });
  },
);
