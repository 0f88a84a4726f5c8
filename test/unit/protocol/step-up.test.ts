import { expect, test } from 'vitest';
import { findAuthTimeProblem } from '../../../protocol/step-up.ts';

const NOW_SECONDS = 1_800_000_000;

test.each([
  [NOW_SECONDS, undefined],
  [NOW_SECONDS - 300, undefined],
  [NOW_SECONDS - 301, 'too_old'],
  [NOW_SECONDS - 0.5, undefined],
  [NOW_SECONDS + 60, undefined],
  [NOW_SECONDS + 61, 'in_future'],
  [(NOW_SECONDS - 3_600) * 1000, 'in_future'],
  [0, 'too_old'],
  [`${NOW_SECONDS}`, 'not_a_number'],
  [[NOW_SECONDS], 'not_a_number'],
  [null, 'missing'],
  [undefined, 'missing'],
])('with a maximum of 300 seconds, auth_time %j has the problem %s', (authTime, expected) => {
  expect(findAuthTimeProblem(authTime, 300, NOW_SECONDS * 1000 + 999)).toBe(expected);
});
