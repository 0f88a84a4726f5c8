// The arithmetic of quotas, in exact decimals.
import BigNumber from 'bignumber.js';
import { LosslessNumber } from 'lossless-json';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Quota } from '../../../protocol/policy.ts';
import type { ExceededQuota } from '../../../protocol/admin/quotas.ts';
import { lookUpArgument } from '../../../protocol/argument-lookup.ts';

/** Above every finite double, and so above every `max`. With `MAX_DECIMAL_PLACES`, it bounds the digits of a sum. */
const MAX_AMOUNT = new BigNumber('1e309');
const MAX_DECIMAL_PLACES = 100;

/**
 * Returns what a call with `args` adds to a quota: 1 without `sumArgument`, and otherwise that argument's value.
 * Returns undefined if the value is missing, negative or not a number.
 */
export function getAmount(sumArgument: Quota['sumArgument'], args: JsonObject): BigNumber | undefined {
  if (!sumArgument) return new BigNumber(1);
  const value = lookUpArgument(args, sumArgument);
  if (typeof value !== 'number' && !(value instanceof LosslessNumber)) return undefined;
  const amount = new BigNumber(String(value));
  if (amount.isNegative()) return undefined;
  return BigNumber.min(amount, MAX_AMOUNT).decimalPlaces(MAX_DECIMAL_PLACES, BigNumber.ROUND_UP);
}

export function sumAmounts(amounts: BigNumber.Value[]): BigNumber {
  return amounts.reduce<BigNumber>((total, amount) => total.plus(amount), new BigNumber(0));
}

export interface QuotaUsage {
  quota: Quota;
  /** The total in the quota's window. */
  used: BigNumber;
}

/** Returns the first exceeded quota that denies a call with `args`, or else the first that sends it to staff. */
export function findExceededQuota(usages: QuotaUsage[], args: JsonObject): ExceededQuota | undefined {
  const exceededQuotas = usages.flatMap(({ quota, used }) => {
    const amount = getAmount(quota.sumArgument, args);
    if (amount && used.plus(amount).lte(quota.max)) return [];
    return { ...quota, used: used.toFixed(), hasInvalidValue: !amount };
  });
  return exceededQuotas.find(({ onExceeded }) => onExceeded === 'deny') ?? exceededQuotas[0];
}
