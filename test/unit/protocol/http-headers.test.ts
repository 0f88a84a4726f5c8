import { expect, test } from 'vitest';
import { parseRetryAfterMs } from '../../../protocol/http-headers.ts';

const NOW = Date.parse('2026-01-31T09:00:00Z');

test.each([
  ['120', 120_000],
  ['0.5', 500],
  ['Sat, 31 Jan 2026 09:00:30 GMT', 30_000],
  ['Sat, 31 Jan 2026 08:59:00 GMT', 0],
  ['0', 0],
  ['-5', 0],
  ['soon', 0],
  ['', 0],
  [null, 0],
  [undefined, 0],
])('parseRetryAfterMs(%j) is %i ms', (header, expectedMs) => {
  expect(parseRetryAfterMs(header, NOW)).toBe(expectedMs);
});
