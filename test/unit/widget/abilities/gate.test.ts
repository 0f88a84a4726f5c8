// @vitest-environment happy-dom
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { UNDO_WINDOW_MS } from '../../../../protocol/limits.ts';
import type { ActionContext } from '../../../../protocol/page-api.ts';
import { advanceTime, createGateFixture, type GateFixture } from './gate-fixture.ts';

const AWAITING_VISITOR = { state: 'awaiting_visitor', ask: true } as const;
const SUCCEEDED = { state: 'succeeded', result: '"saved"' };
const NOT_CONFIRMED = { state: 'failed', result: 'It was not run. The visitor did not confirm it.' };
const KILL_SWITCH_OUTCOME = { state: 'failed', result: 'It was not run. The kill switch is on.' };
const OFFLINE = { code: 'offline', message: 'No connection.' };

const rejectOnAbort = (_args: unknown, { signal }: ActionContext) =>
  new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

let fixture: GateFixture;
beforeEach(() => {
  fixture = createGateFixture();
});

describe('a call that needs no confirmation', () => {
  test('is claimed, executed and settled once, however often the stream repeats it', async () => {
    const execute = fixture.registerAbility();
    for (let repeatCount = 0; repeatCount < 3; repeatCount++) {
      fixture.receiveCall();
      await advanceTime();
    }
    expect(execute).toHaveBeenCalledExactlyOnceWith(
      { text: 'milk' },
      expect.objectContaining({ callId: 'call' }),
    );
    expect(fixture.getCommandBodies('claim')).toHaveLength(1);
    const [{ claimant }] = fixture.getCommandBodies('claim');
    expect(fixture.getCommandBodies('settle')).toMatchObject([{ claimant, outcome: SUCCEEDED }]);
    expect(fixture.session.claims).toEqual({});
    expect(fixture.gate.hasActiveCalls.value).toBe(false);
  });

  test.each([{ tab: 'other' }, { held: true }, { runsOn: 'server' }, { state: 'awaiting_staff' }] as const)(
    'is not claimed with %o',
    async (fields) => {
      fixture.registerAbility();
      fixture.receiveCall(fields);
      await advanceTime();
      expect(fixture.client.sendCommand).not.toHaveBeenCalled();
    },
  );

  test('is claimed only once a policy is loaded', async () => {
    const execute = fixture.registerAbility();
    fixture.client.setup.value = undefined;
    fixture.receiveCall();
    await advanceTime();
    expect(fixture.client.sendCommand).not.toHaveBeenCalled();
    fixture.setPolicy();
    await advanceTime();
    expect(execute).toHaveBeenCalledOnce();
  });

  test('waits for the previous call of the model, unlike a call from a command', async () => {
    const firstResult = Promise.withResolvers<void>();
    fixture.registerAbility({ execute: () => firstResult.promise });
    const getClaimedIds = () => fixture.getCommandBodies('claim').map(({ call }) => call);
    fixture.receiveCall({ id: 'first' });
    fixture.receiveCall({ id: 'second', seq: 2 });
    fixture.receiveCall({ id: 'command', seq: 3, via: 'command' });
    await advanceTime();
    expect(getClaimedIds()).toEqual(['first', 'command']);
    firstResult.resolve();
    await advanceTime();
    expect(getClaimedIds()).toEqual(['first', 'command', 'second']);
  });

  test('is not claimed during a navigation, and is claimed if the page stays', async () => {
    const execute = fixture.registerAbility();
    dispatchEvent(new Event('beforeunload'));
    fixture.receiveCall();
    await advanceTime(4_000);
    expect(execute).not.toHaveBeenCalled();
    await advanceTime(2_000);
    expect(execute).toHaveBeenCalledOnce();
  });
});

describe('confirmation', () => {
  test('opens the panel, and one command confirms and claims', async () => {
    const execute = fixture.registerAbility({ confirm: ({ text }) => `Save ${text as string}?` });
    fixture.receiveCall(AWAITING_VISITOR);
    await advanceTime();
    expect(fixture.gate.confirmations.value).toMatchObject([{ question: 'Save milk?' }]);
    expect(fixture.openPanel).toHaveBeenCalledOnce();
    expect(execute).not.toHaveBeenCalled();

    expect(await fixture.gate.confirmCall('call')).toBeUndefined();
    expect(fixture.getDialogIds()).toEqual([]);
    await advanceTime();
    expect(fixture.client.sendCommand.mock.calls.map(([name]) => name)).toEqual([
      'preview',
      'decide',
      'settle',
    ]);
    expect(fixture.getOutcomes()).toEqual([SUCCEEDED]);
  });

  test('a double click claims and executes once', async () => {
    const execute = fixture.registerAbility();
    fixture.receiveCall(AWAITING_VISITOR);
    await Promise.all([fixture.gate.confirmCall('call'), fixture.gate.confirmCall('call')]);
    await advanceTime();
    expect(fixture.getCommandBodies('decide').filter(({ claimant }) => claimant)).toHaveLength(1);
    expect(execute).toHaveBeenCalledOnce();
  });

  test('is required by the page’s policy even if the server sends the call as ready', async () => {
    fixture.registerAbility({ permission: 'write' });
    fixture.receiveCall();
    await advanceTime();
    expect(fixture.getDialogIds()).toEqual(['call']);
    expect(fixture.client.sendCommand).not.toHaveBeenCalled();
  });

  test('stays required after the server clears `ask`', async () => {
    fixture.registerAbility();
    fixture.receiveCall(AWAITING_VISITOR);
    fixture.receiveCall({ state: 'ready', ask: false });
    await advanceTime();
    expect(fixture.getDialogIds()).toEqual(['call']);
    expect(fixture.client.sendCommand).not.toHaveBeenCalled();
  });

  test('executes the edited arguments', async () => {
    const execute = fixture.registerAbility();
    fixture.receiveCall(AWAITING_VISITOR);
    await fixture.gate.confirmCall('call', { text: 'eggs' });
    await advanceTime();
    expect(execute).toHaveBeenCalledExactlyOnceWith({ text: 'eggs' }, expect.anything());
  });

  test.each([
    { args: { text: 'beer' } },
    { tool: 'other' },
    { id: 'other' },
    { runsOn: 'browser' },
    { undoOf: 'other' },
  ] as const)('does not cover a granted call with %o', async (overrides) => {
    const handlers = [fixture.registerAbility(), fixture.registerAbility({ name: 'other' })];
    fixture.handlers.decide = (body) => fixture.grantClaim(body, overrides);
    fixture.receiveCall(AWAITING_VISITOR);
    await fixture.gate.confirmCall('call');
    await advanceTime();
    for (const handler of [...handlers, fixture.client.callWorker]) expect(handler).not.toHaveBeenCalled();
    expect(fixture.getOutcomes()).toEqual([NOT_CONFIRMED]);
  });

  test.each([
    ['milk', 1, []],
    ['beer', 0, ['call']],
  ])('given before the call is ready covers only its arguments: %s', async (text, runCount, dialogIds) => {
    const execute = fixture.registerAbility();
    fixture.handlers.decide = () => ({ granted: false, call: { state: 'ready' } });
    fixture.receiveCall(AWAITING_VISITOR);
    await fixture.gate.confirmCall('call');
    fixture.receiveCall({ args: { text } });
    await advanceTime();
    expect(execute).toHaveBeenCalledTimes(runCount);
    expect(fixture.getDialogIds()).toEqual(dialogIds);
  });

  test('that fails returns the failure, records no consent, and can be repeated', async () => {
    const execute = fixture.registerAbility();
    fixture.handlers.decide = () => ({ error: OFFLINE });
    fixture.receiveCall(AWAITING_VISITOR);
    expect(await fixture.gate.confirmCall('call')).toBe(OFFLINE);
    fixture.receiveCall();
    await advanceTime();
    expect(execute).not.toHaveBeenCalled();

    fixture.handlers.decide = fixture.grantClaim;
    await fixture.gate.confirmCall('call');
    await advanceTime();
    expect(execute).toHaveBeenCalledOnce();
  });

  test('of another tab’s call is possible only after `reviewCall`', async () => {
    const execute = fixture.registerAbility();
    fixture.receiveCall({ ...AWAITING_VISITOR, tab: 'other' });
    expect(fixture.gate.resumableCallIds.value).toEqual(['call']);
    await fixture.gate.confirmCall('call');
    expect(fixture.client.sendCommand).not.toHaveBeenCalled();

    fixture.gate.reviewCall('call');
    await fixture.gate.confirmCall('call');
    await advanceTime();
    expect(execute).toHaveBeenCalledOnce();
    expect(fixture.getDialogIds()).toEqual([]);
  });
});

describe('the kill switch', () => {
  test('closes an open dialog', () => {
    fixture.registerAbility();
    fixture.receiveCall(AWAITING_VISITOR);
    expect(fixture.getDialogIds()).toEqual(['call']);
    fixture.setPolicy({ killSwitch: true });
    expect(fixture.getDialogIds()).toEqual([]);
  });

  test('stops a call whose claim is in flight', async () => {
    const execute = fixture.registerAbility();
    const sendReply = fixture.delayReply('claim');
    fixture.receiveCall();
    fixture.setPolicy({ killSwitch: true });
    sendReply();
    await advanceTime();
    expect(execute).not.toHaveBeenCalled();
    expect(fixture.getOutcomes()).toEqual([KILL_SWITCH_OUTCOME]);
  });

  test('aborts a running handler, which a rule that turns false does not', async () => {
    fixture.registerAbility({ execute: rejectOnAbort });
    const rule = { context: 'cart', op: 'exists' } as const;
    fixture.setPolicy({ abilities: [{ name: 'note', enabled: true, permission: null, mode: null, rule }] });
    fixture.setContext({ cart: 1 });
    fixture.receiveCall();
    await advanceTime();
    fixture.setContext({});
    await advanceTime();
    expect(fixture.getOutcomes()).toEqual([]);

    fixture.setPolicy({ killSwitch: true });
    await advanceTime();
    expect(fixture.getOutcomes()).toEqual([
      { state: 'unknown', result: 'It was interrupted. The kill switch is on.' },
    ]);
  });

  test.each([
    [{ killSwitch: true }, 1],
    [{ paused: true }, 0],
  ])('is not the pause: with %o, a browser-run tool is relayed %i times', async (policy, relayCount) => {
    fixture.client.callWorker.mockResolvedValue(SUCCEEDED);
    fixture.setPolicy(policy);
    fixture.receiveCall({ runsOn: 'browser' });
    await advanceTime();
    expect(fixture.client.callWorker).toHaveBeenCalledTimes(relayCount);
    expect(fixture.getOutcomes()).toMatchObject([{ state: relayCount ? 'succeeded' : 'failed' }]);
  });
});

describe('a claim that is not granted', () => {
  test('is repeated only after its inputs change', async () => {
    const execute = fixture.registerAbility();
    fixture.handlers.claim = () => ({ granted: false, call: { state: 'ready' } });
    fixture.receiveCall();
    await advanceTime(10_000);
    expect(fixture.client.sendCommand).toHaveBeenCalledOnce();
    expect(fixture.session.claims).toEqual({});

    fixture.handlers.claim = fixture.grantClaim;
    fixture.setPolicy();
    await advanceTime();
    expect(execute).toHaveBeenCalledOnce();
  });

  test.each([
    [{ error: OFFLINE }, 'No connection.'],
    [{ granted: false, call: { state: 'running' } }, 'It is no longer allowed.'],
  ])('is settled as not run if the server may hold it: %o', async (reply, reason) => {
    const execute = fixture.registerAbility();
    fixture.handlers.claim = () => reply;
    fixture.receiveCall();
    await advanceTime();
    expect(execute).not.toHaveBeenCalled();
    expect(fixture.getOutcomes()).toEqual([{ state: 'failed', result: `It was not run. ${reason}` }]);
  });
});

describe('an unregistered ability', () => {
  test('has no dialog, and its call is cancelled after 3 s', async () => {
    fixture.receiveCall(AWAITING_VISITOR);
    await advanceTime(2_999);
    expect(fixture.getDialogIds()).toEqual([]);
    expect(fixture.client.sendCommand).not.toHaveBeenCalled();
    await advanceTime(1);
    expect(fixture.getCommandBodies('decide')).toEqual([{ call: 'call', answer: 'missing' }]);
  });

  test('runs if it is registered within the grace period', async () => {
    fixture.receiveCall();
    await advanceTime(2_000);
    fixture.registerAbility();
    await advanceTime(5_000);
    expect(fixture.getOutcomes()).toEqual([SUCCEEDED]);
    expect(fixture.getCommandBodies('decide')).toEqual([]);
  });

  test('does not run if it is removed while the claim is in flight', async () => {
    const execute = fixture.registerAbility();
    const sendReply = fixture.delayReply('claim');
    fixture.receiveCall();
    fixture.unregisterAbility();
    sendReply();
    await advanceTime();
    expect(execute).not.toHaveBeenCalled();
    expect(fixture.getOutcomes()).toEqual([
      { state: 'failed', result: expect.stringContaining('It was not run.') },
    ]);
  });
});

describe('a result', () => {
  test('is `unknown` after `timeoutMs`, and a late result supersedes it', async () => {
    const lateResult = Promise.withResolvers<string>();
    const execute = fixture.registerAbility({ execute: () => lateResult.promise, timeoutMs: 1_000 });
    fixture.receiveCall();
    await advanceTime(1_200);
    const timeoutOutcome = { state: 'unknown', result: 'It did not finish within 1000 ms.' };
    expect(fixture.getOutcomes()).toEqual([timeoutOutcome]);
    expect(execute.mock.lastCall![1].signal.reason.name).toBe('TimeoutError');
    expect(fixture.gate.hasActiveCalls.value).toBe(false);

    lateResult.resolve('saved');
    await advanceTime();
    expect(fixture.getOutcomes()).toEqual([timeoutOutcome, SUCCEEDED]);
  });

  test('that a failed worker lost is sent by the next worker', async () => {
    fixture.registerAbility();
    fixture.handlers.settle = () => ({ error: { code: 'worker_failed' } });
    fixture.receiveCall();
    await advanceTime();
    expect(fixture.session.claims).toMatchObject({ call: { orphaned: true } });

    fixture.handlers.settle = () => ({});
    fixture.client.bindCount.value++;
    await advanceTime();
    expect(fixture.getOutcomes()).toEqual([SUCCEEDED, SUCCEEDED]);
    expect(fixture.session.claims).toEqual({});
  });

  test('that awaits its acknowledgement does not make the gate busy, unlike a claim', async () => {
    fixture.registerAbility();
    fixture.delayReply('settle');
    fixture.receiveCall();
    expect(fixture.gate.isBusy()).toBe(true);
    await advanceTime();
    expect([fixture.gate.isBusy(), fixture.gate.hasActiveCalls.value]).toEqual([false, true]);
  });
});

describe('undo', () => {
  const UNDO_CALL = { id: 'undo', seq: 2, via: 'undo', undoOf: 'call' } as const;
  const undoHandler = vi.fn();

  beforeEach(async () => {
    undoHandler.mockClear();
    fixture.registerAbility({ undo: undoHandler });
    fixture.receiveCall();
    await advanceTime();
    fixture.receiveCall({ state: 'succeeded', undoMs: UNDO_WINDOW_MS });
  });

  test('runs once per request, with the call’s arguments and result', async () => {
    await Promise.all([fixture.gate.requestUndo('call'), fixture.gate.requestUndo('call')]);
    fixture.receiveCall(UNDO_CALL);
    fixture.receiveCall({ ...UNDO_CALL, id: 'repeated-undo' });
    await advanceTime();
    expect(fixture.getCommandBodies('undo')).toHaveLength(1);
    expect(undoHandler).toHaveBeenCalledExactlyOnceWith({ text: 'milk' }, 'saved');
    expect(fixture.gate.undoableCallIds.value).toEqual([]);
  });

  test('does not run unless the visitor requested it', async () => {
    fixture.receiveCall(UNDO_CALL);
    await advanceTime();
    expect(undoHandler).not.toHaveBeenCalled();
    expect(fixture.getOutcomes()).toEqual([SUCCEEDED, NOT_CONFIRMED]);
  });

  test('stays available after a failed request, until the window ends', async () => {
    fixture.handlers.undo = () => ({ error: OFFLINE });
    expect(await fixture.gate.requestUndo('call')).toBe(OFFLINE);
    expect(fixture.gate.undoableCallIds.value).toEqual(['call']);
    await advanceTime(UNDO_WINDOW_MS);
    expect(fixture.gate.undoableCallIds.value).toEqual([]);
  });
});

describe('a sign-out', () => {
  test('while the claim is in flight prevents the run, and reports that by beacon', async () => {
    const execute = fixture.registerAbility();
    const sendReply = fixture.delayReply('claim');
    fixture.receiveCall();
    fixture.lifetime.abort();
    sendReply();
    await advanceTime();
    expect(execute).not.toHaveBeenCalled();
    expect(fixture.client.sendBeacon.mock.calls).toMatchObject([
      ['settle', { outcome: { state: 'failed' } }],
    ]);
  });

  test('while the handler runs aborts it, and reports `unknown` by beacon only', async () => {
    const execute = fixture.registerAbility({ execute: rejectOnAbort });
    fixture.receiveCall();
    await advanceTime();
    fixture.lifetime.abort();
    await advanceTime();
    expect(execute.mock.lastCall![1].signal.aborted).toBe(true);
    expect(fixture.client.sendBeacon.mock.calls).toMatchObject([
      ['settle', { outcome: { state: 'unknown' } }],
    ]);
    expect(fixture.getOutcomes()).toEqual([]);
  });

  test('after the handler returned reports its result by beacon', async () => {
    fixture.registerAbility();
    fixture.delayReply('settle');
    fixture.receiveCall();
    await advanceTime();
    fixture.lifetime.abort();
    expect(fixture.client.sendBeacon.mock.calls).toMatchObject([['settle', { outcome: SUCCEEDED }]]);
  });
});
