import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  applyFailure,
  applyIssuedTokens,
  EMPTY_TOKEN_STATE,
  getUsableTokens,
  isRefreshDue,
} from '../../../../../server/tools/credentials/tokens/token-state.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const FAILURE = { message: 'Down.', isPermanent: false };
const issueToken = (expiresInSeconds?: number) =>
  applyIssuedTokens(EMPTY_TOKEN_STATE, { accessToken: 'a', expiresInSeconds }, 0);

test('any lifetime gives integer timestamps, and a refresh that is neither at once nor after the expiry', async () => {
  await fc.assert(
    fc.asyncProperty(fc.double({ min: Number.MIN_VALUE, noNaN: true }), async (seconds) => {
      const state = issueToken(seconds);
      expect([state.refreshAt, state.expiresAt].every(Number.isSafeInteger)).toBe(true);
      expect(isRefreshDue(state, {}, 700)).toBe(false);
      expect(isRefreshDue(state, {}, Number(state.expiresAt) - 1)).toBe(true);
    }),
    { seed: 1, numRuns: getRunCount(100) },
  );
});

test('a token with no lifetime is replaced only after its own 401, and at most every 30 s', () => {
  const state = { ...issueToken(), rejectedAt: 1_000 };
  expect(isRefreshDue(state, {}, 1e12)).toBe(false);
  expect(isRefreshDue(state, { rejectedToken: 'older' }, 1e12)).toBe(false);
  expect(isRefreshDue(state, { rejectedToken: 'a' }, 30_999)).toBe(false);
  expect(isRefreshDue(state, { rejectedToken: 'a' }, 31_000)).toBe(true);
});

test('the backoff doubles from 5 s to 5 minutes, and only the owner’s test skips it', () => {
  let state = issueToken(1);
  for (const seconds of [5, 10, 20, 40, 80, 160, 300, 300]) {
    state = applyFailure(state, FAILURE, 0);
    expect(isRefreshDue(state, { rejectedToken: 'a' }, seconds * 1_000 - 1)).toBe(false);
    expect(isRefreshDue(state, {}, seconds * 1_000)).toBe(true);
  }
  expect(isRefreshDue(state, { isForced: true }, 0)).toBe(true);
});

test('an ended grant is never refreshed, and its token serves until it expires', () => {
  const state = applyFailure(issueToken(60), { ...FAILURE, isPermanent: true }, 0);
  expect(isRefreshDue(state, { rejectedToken: 'a' }, 1e12)).toBe(false);
  expect(getUsableTokens(state, 59_999)?.accessToken).toBe('a');
  expect(getUsableTokens(state, 60_000)).toBeUndefined();
});
