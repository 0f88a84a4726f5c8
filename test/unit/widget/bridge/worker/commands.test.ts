import { expect, test } from 'vitest';
import { evaluateFailure } from '../../../../../widget/bridge/worker/commands.ts';
import { UNREADABLE } from '../../../../../widget/bridge/worker/failures.ts';

test.each([
  ['send', 'offline', 1, true, false],
  ['send', 'offline', 50, true, true],
  ['send', 'rate_limited', 1, false, false],
  ['decide', 'offline', 2, true, true],
  ['decide', 'offline', 3, false, true],
  ['decide', 'invalid_token', 1, false, true],
  ['settle', 'rate_limited', 50, true, true],
  ['claim', 'invalid_token', 1, true, true],
  ['claim', 'conflict', 1, false, false],
  ['claim', 'code_of_a_later_release', 1, false, false],
  ['page', 'offline', 3, false, false],
  ['reset', 'offline', 50, true, false],
] as const)(
  '%s that fails with %s on attempt %i: retry %s, report %s',
  (name, code, attemptCount, shouldRetry, shouldReport) => {
    expect(evaluateFailure(name, { code, message: '' }, attemptCount)).toEqual({ shouldRetry, shouldReport });
  },
);

test('a claim is retried without limit after a server error, but not after an unreadable reply', () => {
  expect(evaluateFailure('claim', { code: 'internal', message: '' }, 3).shouldRetry).toBe(true);
  expect(evaluateFailure('claim', UNREADABLE.error, 3).shouldRetry).toBe(false);
});
