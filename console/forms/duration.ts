import { formatCount } from '../ui/format.ts';

const SECONDS_BY_UNIT = { day: 86_400, hour: 3_600, minute: 60, second: 1 };

export type DurationUnit = keyof typeof SECONDS_BY_UNIT;

/** A duration as a form holds it. Drafts store these keys. */
export interface Duration {
  amount: string;
  unit: DurationUnit;
}

const getRatio = (unit: DurationUnit, baseUnit: DurationUnit): number =>
  SECONDS_BY_UNIT[unit] / SECONDS_BY_UNIT[baseUnit];

/** Lists `baseUnit` and the larger units, the largest first. */
export const listUnits = (baseUnit: DurationUnit): DurationUnit[] =>
  (Object.keys(SECONDS_BY_UNIT) as DurationUnit[]).filter((unit) => getRatio(unit, baseUnit) >= 1);

/** Expresses `count` of `baseUnit` in the largest unit that divides it. */
export function toDuration(count: number, baseUnit: DurationUnit): Duration {
  const unit =
    listUnits(baseUnit).find((candidate) => count % getRatio(candidate, baseUnit) === 0) ?? baseUnit;
  return { amount: String(count / getRatio(unit, baseUnit)), unit };
}

export function fromDuration({ amount, unit }: Duration, baseUnit: DurationUnit): number {
  const count = Number(amount) * getRatio(unit, baseUnit);
  // Removes the binary rounding error of a product such as 1.1 × 1,440.
  return unit === baseUnit || Number.isInteger(count) ? count : Number(count.toPrecision(15));
}

export function formatDuration(count: number, baseUnit: DurationUnit): string {
  const { amount, unit } = toDuration(count, baseUnit);
  return formatCount(Number(amount), unit);
}
