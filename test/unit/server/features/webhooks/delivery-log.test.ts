import { expect, test } from 'vitest';
import { applyAttempt, type DeliveryRow } from '../../../../../server/features/webhooks/delivery-log.ts';

const NOW = Date.UTC(2030, 0, 1);
const PENDING_ROW: DeliveryRow = {
  id: 'msg_1',
  webhook: 'ops',
  type: 'call.finished',
  visitor_id: null,
  payload: '{}',
  state: 'pending',
  attempts: '[]',
  created_at: NOW,
  next_at: NOW,
};

const createResult = (status: number, retryAfter?: string) => ({
  at: new Date(NOW).toISOString(),
  ms: 1,
  status,
  error: null,
  retryAfter,
});

test.each([
  [204, 'delivered'],
  [410, 'failed'],
])('status %i ends a delivery as %s', (status, state) => {
  expect(applyAttempt(PENDING_ROW, createResult(status), NOW)).toMatchObject({ state, next_at: null });
});

test.each([undefined, 'soon', '1'])(
  'with Retry-After %j, the first retry is in 5 s plus 10% jitter',
  (retryAfter) => {
    const delayMs = applyAttempt(PENDING_ROW, createResult(500, retryAfter), NOW).next_at! - NOW;
    expect(delayMs).toBeGreaterThanOrEqual(5_000);
    expect(delayMs).toBeLessThanOrEqual(5_500);
  },
);

test.each([
  ['60', 60_000],
  [new Date(NOW + 120_000).toUTCString(), 120_000],
  ['999999999', 86_400_000],
])('Retry-After %j delays the retry by %i ms, and is not stored', (retryAfter, expectedMs) => {
  const { next_at, attempts } = applyAttempt(PENDING_ROW, createResult(429, retryAfter), NOW);
  expect(next_at).toBe(NOW + expectedMs);
  expect(JSON.parse(attempts)).toEqual([{ ...createResult(429), number: 1 }]);
});
