import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact } from '../../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../../protocol/json.ts';
import type { Quota } from '../../../../protocol/policy.ts';
import { findExceededQuota, getAmount, sumAmounts } from '../../../../server/conversations/quotas/amounts.ts';
import { getBucketStart, partitionWindow } from '../../../../server/conversations/quotas/windows.ts';
import { getRunCount } from '../../../support/property-runs.ts';

const QUOTA: Quota = {
  scope: 'user',
  windowMinutes: 60,
  sumArgument: 'amount',
  max: 100,
  onExceeded: 'staff',
};
const parseArgs = (json: string) => parseExact(json) as JsonObject;
const findExceeded = (max: number, used: string, amountJson: string) =>
  findExceededQuota(
    [{ quota: { ...QUOTA, max }, used: sumAmounts([used]) }],
    parseArgs(`{"amount":${amountJson}}`),
  );

test.each([
  [0.3, '0.1', '0.2', false],
  [0.3, '0.1', '0.20000000000000000001', true],
  [100, '100', '0', false],
  [100, '100', '-0', false],
  [100, '100', '1e-999999', true],
  [9007199254740992, '0', '9007199254740993', true],
  [Number.MAX_VALUE, '0', '1e999999', true],
  [Number.MAX_VALUE, '0', '1e99999999999999999999', true],
])('with max %d and %s used, the amount %s exceeds: %s', (max, used, amountJson, isExceeded) => {
  expect(findExceeded(max, used, amountJson)).toEqual(
    isExceeded ? { ...QUOTA, max, used, hasInvalidValue: false } : undefined,
  );
});

test.each(['null', '-1', '-1e-400', '"5"', 'true', '[5]', '{"isLosslessNumber":true,"value":"5"}'])(
  'the amount %s exceeds an unused quota',
  (amountJson) => {
    expect(findExceeded(100, '0', amountJson)).toMatchObject({ used: '0', hasInvalidValue: true });
  },
);

test('an amount has a bounded number of digits', () => {
  for (const digits of ['1e999999', '1e-999999', '9'.repeat(50_000), `1.${'3'.repeat(50_000)}`])
    expect(getAmount('amount', parseArgs(`{"amount":${digits}}`))!.toFixed().length).toBeLessThan(420);
});

test('`sumArgument` may be a path, which a literal key can’t shadow', () => {
  expect(getAmount('payment.amount', { payment: { amount: 90 } })?.toFixed()).toBe('90');
  expect(getAmount('payment.amount', { payment: { amount: 90 }, 'payment.amount': 1 })).toBeUndefined();
  expect(getAmount('payment.amount', {})).toBeUndefined();
});

test('an exceeded quota that denies takes precedence over one that goes to staff', () => {
  const denyingQuota: Quota = { scope: 'global', windowMinutes: 1, max: 3, onExceeded: 'deny' };
  const findWithCallCount = (callCount: number) =>
    findExceededQuota(
      [
        { quota: QUOTA, used: sumAmounts([100]) },
        { quota: denyingQuota, used: sumAmounts([callCount]) },
      ],
      { amount: 1 },
    );
  expect(findWithCallCount(2)).toMatchObject(QUOTA);
  expect(findWithCallCount(3)).toMatchObject(denyingQuota);
});

test('the partition of a window covers each timestamp in it exactly once, and none before it', async () => {
  const offsetArbitrary = fc.oneof(...[2e3, 1e5, 1e7, 1e9].map((max) => fc.integer({ min: -max, max })));
  await fc.assert(
    fc.asyncProperty(offsetArbitrary, offsetArbitrary, async (startOffset, offset) => {
      const windowStart = Date.UTC(2027, 0, 1) + startOffset;
      const timestamp = windowStart + offset;
      const { firstBucketAt, ranges } = partitionWindow(windowStart);
      const matchingRanges = ranges.filter(({ widthMs, startAt, endAt }) => {
        const bucketStart = getBucketStart(timestamp, widthMs);
        return bucketStart >= startAt && bucketStart < endAt;
      });
      const isInFirstSecond = timestamp >= windowStart && timestamp < firstBucketAt;
      expect(matchingRanges.length + Number(isInFirstSecond)).toBe(Number(offset >= 0));
      for (const { widthMs, startAt, endAt } of ranges.slice(0, -1))
        expect((endAt - startAt) / widthMs).toBeLessThan(60);
    }),
    { seed: 14, numRuns: getRunCount(2_000) },
  );
});
