import { describe, expect, test } from 'vitest';
import { INITIAL_TURN_STATE, Turn, type TurnState } from '../../../../server/conversations/turn-state.ts';

const NOW = 10_000;
const CONDITIONS = { now: NOW, isVisitorRevoked: false, isDraining: false };
const LIVE_LEASE = { leaseId: 'lease-1', wakeAt: NOW + 1 };
const EXPIRED_LEASE = { leaseId: 'lease-1', wakeAt: NOW };

const createTurn = (state: Partial<TurnState> = {}) => new Turn({ ...INITIAL_TURN_STATE, ...state });

test('start resets stepCount, and requestReply keeps it', () => {
  const turn = createTurn({ stepCount: 3 });
  turn.requestReply();
  expect(turn.state).toMatchObject({ replyPending: true, stepCount: 3 });
  turn.start();
  expect(turn.state).toMatchObject({ replyPending: true, stepCount: 0 });
});

test('a transition does not mutate an earlier state', () => {
  new Turn(INITIAL_TURN_STATE).start();
  expect(INITIAL_TURN_STATE.replyPending).toBe(false);
});

test('acquireLease counts the step, records the prompt and clears overBudgetDay', () => {
  const turn = createTurn({ stepCount: 1 });
  turn.markOverBudget('2027-01-02');
  expect(turn.state.overBudgetDay).toBe('2027-01-02');
  turn.acquireLease({ leaseId: 'lease-1', replySeq: 5, expiresAt: NOW + 1 });
  expect(turn.state).toEqual({ ...INITIAL_TURN_STATE, ...LIVE_LEASE, stepCount: 2, lastPromptSeq: 5 });
});

test('only the holder of the lease can change its expiry', () => {
  const turn = createTurn(LIVE_LEASE);
  turn.setLeaseExpiry('lease-0', NOW + 5);
  expect(turn.state.wakeAt).toBe(NOW + 1);
  turn.setLeaseExpiry('lease-1', NOW + 5);
  expect(turn.state.wakeAt).toBe(NOW + 5);
});

test('cancelReply without a lease does not stop a later request', () => {
  const turn = createTurn({ replyPending: true });
  turn.cancelReply();
  expect(turn.state).toEqual(INITIAL_TURN_STATE);
});

test('cancelReply keeps the lease, and releaseLease reports the stop once', () => {
  const turn = createTurn(LIVE_LEASE);
  turn.cancelReply();
  expect(turn.hasLease('lease-1')).toBe(true);
  expect(turn.releaseLease()).toEqual({ wasStopped: true });
  expect(turn.state).toMatchObject({ leaseId: null, stopRequested: false });
});

test('abort drops the lease and the pending reply', () => {
  const turn = createTurn({ ...LIVE_LEASE, replyPending: true, stopRequested: true });
  turn.abort();
  expect(turn.takePendingReply(CONDITIONS)).toBe(false);
  expect(turn.state).toEqual(INITIAL_TURN_STATE);
});

describe('takePendingReply', () => {
  test.each<[string, Partial<TurnState>, boolean]>([
    ['an idle turn', {}, false],
    ['a pending reply', { replyPending: true }, true],
    ['an expired lease', EXPIRED_LEASE, true],
    ['an expired lease after Stop', { ...EXPIRED_LEASE, stopRequested: true }, false],
    [
      'an expired lease after Stop and a new message',
      { ...EXPIRED_LEASE, stopRequested: true, replyPending: true },
      true,
    ],
  ])('leaves %s with no lease and nothing pending', (_, state, expected) => {
    const turn = createTurn(state);
    expect(turn.takePendingReply(CONDITIONS)).toBe(expected);
    expect(turn.state).toEqual(INITIAL_TURN_STATE);
  });

  test('changes nothing during a live lease', () => {
    const turn = createTurn({ ...LIVE_LEASE, replyPending: true });
    expect(turn.takePendingReply(CONDITIONS)).toBe(false);
    expect(turn.state).toEqual({ ...INITIAL_TURN_STATE, ...LIVE_LEASE, replyPending: true });
  });

  test('drops the reply of a revoked visitor', () => {
    const turn = createTurn(EXPIRED_LEASE);
    expect(turn.takePendingReply({ ...CONDITIONS, isVisitorRevoked: true })).toBe(false);
    expect(turn.state).toEqual(INITIAL_TURN_STATE);
  });

  test('leaves the reply due for another server during a shutdown', () => {
    const turn = createTurn({ replyPending: true });
    expect(turn.takePendingReply({ ...CONDITIONS, isDraining: true })).toBe(false);
    expect(turn.state).toMatchObject({ replyPending: true, wakeAt: NOW });
  });

  test('waits for the next page until it arrives or the deadline passes', () => {
    const turn = createTurn({ replyPending: true });
    turn.waitForPage(NOW + 100);
    expect(turn.takePendingReply(CONDITIONS)).toBe(false);
    expect(turn.state).toMatchObject({ replyPending: true, wakeAt: NOW + 100 });
    expect(new Turn(turn.state).takePendingReply({ ...CONDITIONS, now: NOW + 100 })).toBe(true);
    turn.endPageWait();
    expect(turn.takePendingReply(CONDITIONS)).toBe(true);
  });
});
