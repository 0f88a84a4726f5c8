import { expect, test } from 'vitest';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { countCallsCancelledBy } from '../../../../server/conversations/ledger/impact.ts';
import { createAbility, closeAfterTest, startAssistant } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { waitUntil } from '../../../support/wait.ts';

const amountParameter = { name: 'amount', type: 'integer', required: true };

/** Starts an assistant with an HTTP call and an ability call, both in `awaiting_staff`. */
async function startWithApprovals() {
  const backend = closeAfterTest(await startBackend((_, response) => sendJson(response, {})));
  const assistant = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: backend.host } });
  const { admin, visit } = assistant;
  await admin.put('/tools/refund', {
    kind: 'http',
    description: 'Refunds.',
    permission: 'financial',
    parameters: [amountParameter],
    request: { method: 'POST', url: backend.url, headers: { a: '1', b: '2' } },
  });
  const visitor = await visit({ abilities: [createAbility('close', { permission: 'admin' })] });
  const [refundCall, closeCall] = [await visitor.run('refund', { amount: 5 }), await visitor.run('close')];
  const waitForCall = (call, predicate) =>
    waitUntil(async () => {
      const view = await admin.get(`/calls/${call.id}`);
      return predicate(view) && view;
    });
  return { ...assistant, backend, visitor, refund: refundCall, close: closeCall, waitForCall };
}

test.each([
  ['paused', '/settings', { paused: true }, { paused: false }],
  ['disabled', '/tools/refund', { enabled: false }, { enabled: true }],
  ['never', '/tools/refund', { mode: 'never' }, { mode: null }],
  ['rule', '/tools/refund', { rule: { signedIn: true } }, { rule: null }],
])(
  'a call for staff is held with reason %s, and can be approved after the hold',
  async (reason, path, blockingPatch, unblockingPatch) => {
    const { admin, backend, visitor, refund: refundCall, waitForCall } = await startWithApprovals();
    await admin.patch(path, blockingPatch);
    expect((await admin.request('POST', `/calls/${refundCall.id}/approve`)).text).toContain('on hold');
    expect(await waitForCall(refundCall, ({ hold }) => hold)).toMatchObject({
      state: 'awaiting_staff',
      hold: reason,
      approvedBy: null,
    });
    await waitUntil(() => visitor.view.items.get(refundCall.id).held);
    expect(backend.received).toEqual([]);

    await admin.patch(path, unblockingPatch);
    await waitForCall(refundCall, ({ hold }) => !hold);
    await admin.post(`/calls/${refundCall.id}/approve`);
    await visitor.waitForCall('succeeded', refundCall.id);
    expect(backend.received.map(({ body }) => body)).toEqual(['{"amount":5}']);
  },
);

test('a held call can be rejected or withdrawn', async () => {
  const { admin, visitor, refund: refundCall, close: closeCall, waitForCall } = await startWithApprovals();
  await admin.patch('/settings', { paused: true });
  await waitForCall(closeCall, ({ hold }) => hold);
  expect(await admin.post(`/calls/${refundCall.id}/reject`)).toMatchObject({ state: 'denied', hold: null });
  expect((await visitor.decide(closeCall, 'withdraw')).state).toBe('cancelled');
});

test('an approved ability call is held by the kill switch, and needs a new confirmation afterwards', async () => {
  const { admin, visitor, close: closeCall, waitForCall } = await startWithApprovals();
  await admin.post(`/calls/${closeCall.id}/approve`);
  await visitor.decide(closeCall, 'confirm');
  await admin.patch('/settings', { killSwitch: true });
  expect(await visitor.perform(closeCall, undefined, { confirm: true })).toMatchObject({
    granted: false,
    call: { state: 'ready', held: true, ask: false },
  });

  await admin.patch('/settings', { killSwitch: false });
  await waitForCall(closeCall, ({ hold }) => !hold);
  expect(await visitor.perform(closeCall)).toMatchObject({ granted: false, call: { ask: true } });
  expect((await visitor.perform(closeCall, undefined, { confirm: true })).granted).toBe(true);
});

test.each([
  ['its description', { description: 'Refunds an order.' }, 0],
  ['a parameter’s description', { parameters: [{ ...amountParameter, description: 'In euros' }] }, 0],
  ['an optional parameter', { parameters: [amountParameter, { name: 'reason' }] }, 0],
  ['its timeout and output', { timeoutMs: 5_000, output: ['id'] }, 0],
  ['the order of its headers', { request: { headers: { b: '2', a: '1' } } }, 0],
  ['its method', { request: { method: 'PUT' } }, 1],
  ['a header', { request: { headers: { a: '1', b: '3' } } }, 1],
  ['where it runs', { runsOn: 'browser' }, 1],
  ['a required parameter', { parameters: [amountParameter, { name: 'reason', required: true }] }, 1],
])(
  'editing %s cancels the number of calls that countCallsCancelledBy predicts',
  async (_, patch, expectedCount) => {
    const { server, admin, backend, visitor, refund: refundCall } = await startWithApprovals();
    const { catalog, store, toolResolver } = server.services;
    const draft = createDraft(catalog.current);
    const storedTool: any = catalog.current.tools.get('refund');
    draft.put('tools', 'refund', {
      ...storedTool,
      ...patch,
      request: { ...storedTool.request, ...patch.request },
    });
    expect(await countCallsCancelledBy({ db: store.db, toolResolver }, draft.current)).toBe(expectedCount);

    await admin.patch('/tools/refund', patch);
    await admin.request('POST', `/calls/${refundCall.id}/approve`);
    await visitor.waitForCall(expectedCount ? 'cancelled' : 'succeeded', refundCall.id);
    expect(backend.received).toHaveLength(1 - expectedCount);
  },
);

test('reevaluation adds requestFingerprint to a call that release 0.1.0 stored after startup', async () => {
  const { server, admin, refund: refundCall } = await startWithApprovals();
  const { ledger, store } = server.services;
  await ledger.reevaluateWaitingCalls();
  const { data } = await store.db
    .selectFrom('calls')
    .select('data')
    .where('id', '=', refundCall.id)
    .executeTakeFirstOrThrow();
  const legacyData = JSON.stringify({ ...JSON.parse(data), requestFingerprint: undefined });
  await store.db.updateTable('calls').set({ data: legacyData }).where('id', '=', refundCall.id).execute();
  await ledger.reevaluateWaitingCalls();

  await admin.patch('/tools/refund', { description: 'Refunds an order.' });
  await ledger.reevaluateWaitingCalls();
  expect((await admin.get(`/calls/${refundCall.id}`)).state).toBe('awaiting_staff');
});
