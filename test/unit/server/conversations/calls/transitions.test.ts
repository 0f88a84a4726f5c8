import { expect, test } from 'vitest';
import { CALL_STATES, type CallState } from '../../../../../protocol/calls.ts';
import { isBlockingTurn } from '../../../../../server/conversations/calls/call.ts';
import { transitionCall } from '../../../../../server/conversations/calls/transitions.ts';
import { createCall, NOW } from './fixtures.ts';

function listNextStates(from: CallState): CallState[] {
  return CALL_STATES.filter((state) => {
    try {
      transitionCall(createCall({ state: from }), { state, actor: 'system' }, NOW);
      return true;
    } catch {
      return false;
    }
  });
}

test('only the listed transitions are valid', () => {
  const notStarted = ['denied', 'declined', 'expired', 'cancelled'];
  expect(Object.fromEntries(CALL_STATES.map((state) => [state, listNextStates(state)]))).toEqual({
    awaiting_visitor: ['awaiting_staff', 'ready', 'unknown', ...notStarted],
    awaiting_staff: ['ready', 'unknown', ...notStarted],
    ready: ['awaiting_staff', 'ready', 'running', 'unknown', ...notStarted],
    running: ['succeeded', 'failed', 'unknown'],
    unknown: ['succeeded', 'failed'],
    succeeded: [],
    failed: [],
    denied: [],
    declined: [],
    expired: [],
    cancelled: [],
  });
});

test('an invalid transition names the call and both states, and changes nothing', () => {
  const call = createCall({ state: 'succeeded' });
  expect(() => transitionCall(call, { state: 'running', actor: 'system' }, NOW)).toThrow(
    'Invalid transition of call call-1 from "succeeded" to "running".',
  );
  expect(call).toEqual(createCall({ state: 'succeeded' }));
});

test('a transition is recorded, clears the dialog and the hold, and keeps the deadline until the call ends', () => {
  const call = createCall({ state: 'awaiting_staff', needsConfirmation: true, holdReason: 'paused' });
  transitionCall(call, { state: 'ready', actor: 'ada@example.com' }, NOW);
  expect(call).toMatchObject({ needsConfirmation: false, holdReason: undefined, expiresAt: NOW + 60_000 });

  transitionCall(call, { state: 'cancelled', actor: 'visitor', reason: 'withdrawn' }, NOW + 1);
  expect(call).toMatchObject({ state: 'cancelled', reason: 'withdrawn', expiresAt: null });
  expect(call.transitions).toEqual([
    { state: 'ready', at: '2027-01-02T03:04:05.000Z', by: 'ada@example.com' },
    { state: 'cancelled', at: '2027-01-02T03:04:05.001Z', by: 'visitor', reason: 'withdrawn' },
  ]);
});

test('only an open call without staffApproval blocks the turn', () => {
  expect(isBlockingTurn(createCall({ state: 'running' }))).toBe(true);
  expect(isBlockingTurn(createCall({ state: 'failed' }))).toBe(false);
  expect(isBlockingTurn(createCall({ staffApproval: { context: {} } }))).toBe(false);
});
