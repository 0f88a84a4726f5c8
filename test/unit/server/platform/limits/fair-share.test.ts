import { expect, test } from 'vitest';
import { createCapacity, getRemainingShare } from '../../../../../server/platform/limits/fair-share.ts';

test.each([
  [{ total: 0, own: 0 }, 100],
  [{ total: 40, own: 40 }, 60],
  [{ total: 500, own: 0 }, 50],
  [{ total: 900, own: 100 }, 0],
])('with usage %j and a limit of 1,000, the remaining share is %i', (usage, expected) => {
  expect(getRemainingShare(usage, 1_000)).toBe(expected);
});

test('a key acquires at most perKey, and at most half of what other keys leave', () => {
  const capacity = createCapacity(() => ({ perKey: 40, total: 100 }));
  expect([capacity.tryAcquire('a', 41), capacity.tryAcquire('a', 40)]).toEqual([false, true]);
  expect([capacity.tryAcquire('b', 31), capacity.tryAcquire('b', 30)]).toEqual([false, true]);
  capacity.release('a', 40);
  expect(capacity.tryAcquire('b', 10)).toBe(true);
});
