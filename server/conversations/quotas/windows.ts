// Splits a sliding window into time buckets, so that its total is read from a bounded number of rows.
import type { Quota } from '../../../protocol/policy.ts';

/** A second, a minute, an hour and a day. Each is a multiple of the previous one. */
export const BUCKET_WIDTHS_MS = [1_000, 60_000, 3_600_000, 86_400_000] as const;

/** The buckets of one width that start in [`startAt`, `endAt`). */
export interface BucketRange {
  widthMs: number;
  startAt: number;
  endAt: number;
}

export interface WindowPartition {
  /** The end of the partial second that opens the window. Charges before it are read individually. */
  firstBucketAt: number;
  ranges: BucketRange[];
}

export const getWindowMs = ({ windowMinutes }: Quota): number => Math.ceil(windowMinutes * 60_000);

/** Returns the timestamp of the first millisecond of the window that ends at `now`. */
export const getWindowStart = (windowMs: number, now: number): number => now - windowMs + 1;

export const getBucketStart = (timestamp: number, widthMs: number): number =>
  Math.floor(timestamp / widthMs) * widthMs;

/** Covers all time from `windowStart` on. It has no end, since another server's clock may be ahead. */
export function partitionWindow(windowStart: number): WindowPartition {
  const boundaries = BUCKET_WIDTHS_MS.map((widthMs) => Math.ceil(windowStart / widthMs) * widthMs);
  return {
    firstBucketAt: boundaries[0]!,
    ranges: BUCKET_WIDTHS_MS.map((widthMs, index) => ({
      widthMs,
      startAt: boundaries[index]!,
      endAt: boundaries[index + 1] ?? Number.MAX_SAFE_INTEGER,
    })),
  };
}
