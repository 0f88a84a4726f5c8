import { performance } from 'node:perf_hooks';
import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { createRateLimitError } from '../errors.ts';
import { measureIndexingCost } from '../text-search/terms.ts';

/** Work is counted in points. One point is a small request, or this many bytes parsed or serialized. */
export const BYTES_PER_POINT = 10_000;

/** A message or a new call takes several times the work of any other small request. */
export const START_WORK_POINTS = 5;

/** Indexing is slow, and a page's abilities are indexed for each search, up to a limit on their length. */
export const getToolSearchPoints = (abilitiesJson: string): number =>
  Math.min(48, measureIndexingCost(abilitiesJson) / 1_000);

/** Delays work so that each key gets a fair share of the main thread. */
export interface Pacer {
  /** Resolves when `key` may do work that costs `points`. Rejects with 429 if its queue exceeds `maxQueueSeconds`. */
  acquire(key: string, points: number, maxQueueSeconds?: number): Promise<void>;
  /** Charges work whose cost was not known beforehand. */
  charge(key: string, points: number): void;
  /** Whether the credit of `key` is so negative that even admitted work must wait. */
  isOverdrawn(key: string): boolean;
}

interface Bucket {
  credit: number;
  refilledAt: number;
  queue: { points: number; resolve(): void }[];
  queuedPoints: number;
}

const BURST_SECONDS = 0.25;
const MAX_QUEUE_SECONDS = 5;
/** Costlier work always queues, so that many keys can't start it in one event loop iteration. */
const MAX_UNQUEUED_SECONDS = 0.035;
/** All queued work together proceeds at this multiple of one key's rate. */
const SHARED_RATE_FACTOR = 3;
/** Points only estimate the work. While the event loop is busier than this, queued work slows down further. */
const MAX_UTILIZATION = 0.7;
const MAX_SLOWDOWN = 4;
const UTILIZATION_WINDOW_MS = 50;
const POLL_MS = 5;

/**
 * Keeps a token bucket for each key. A per-minute limit would let a key spend its whole allowance at once, and
 * block all other keys meanwhile.
 */
export function createPacer(getPointsPerSecond: () => number): Pacer {
  const buckets = new LRUCache<string, Bucket>({ max: 50_000 });
  const backlog = new Set<Bucket>();
  let nextReleaseAt = 0;
  let slowdown = 1;
  let lastSample = performance.eventLoopUtilization();

  function updateSlowdown(): void {
    const { idle, active, utilization } = performance.eventLoopUtilization(lastSample);
    if (idle + active < UTILIZATION_WINDOW_MS) return;
    lastSample = performance.eventLoopUtilization();
    slowdown =
      utilization > MAX_UTILIZATION ? Math.min(MAX_SLOWDOWN, slowdown * 2) : Math.max(1, slowdown / 2);
  }

  function refillBucket(bucket: Bucket): Bucket {
    const now = performance.now();
    const rate = getPointsPerSecond();
    bucket.credit = Math.min(rate * BURST_SECONDS, bucket.credit + ((now - bucket.refilledAt) / 1000) * rate);
    bucket.refilledAt = now;
    return bucket;
  }

  function getBucket(key: string): Bucket {
    const bucket = buckets.get(key) ?? { credit: Infinity, refilledAt: 0, queue: [], queuedPoints: 0 };
    buckets.set(key, bucket);
    return refillBucket(bucket);
  }

  function spendPoints(bucket: Bucket, points: number): void {
    bucket.credit -= points;
    if (!backlog.has(bucket)) return;
    const sharedMs = (1000 * points * slowdown) / (SHARED_RATE_FACTOR * getPointsPerSecond());
    nextReleaseAt = Math.max(nextReleaseAt, performance.now()) + sharedMs;
  }

  /** Of the buckets with credit, the one with the fewest queued points, so that light users have priority. */
  function findNextBucket(): Bucket | undefined {
    let next: Bucket | undefined;
    for (const bucket of backlog)
      if (refillBucket(bucket).credit > 0 && bucket.queuedPoints < (next?.queuedPoints ?? Infinity))
        next = bucket;
    return next;
  }

  /** Never rejects. */
  async function drainBacklog(): Promise<void> {
    while (backlog.size) {
      const waitMs = nextReleaseAt - performance.now();
      await (waitMs >= 1 ? sleep(waitMs) : yieldToEventLoop());
      updateSlowdown();
      const bucket = findNextBucket();
      const waiter = bucket?.queue.shift();
      if (!bucket || !waiter) {
        await sleep(POLL_MS);
        continue;
      }
      spendPoints(bucket, waiter.points);
      bucket.queuedPoints -= waiter.points;
      backlog.delete(bucket);
      if (bucket.queue.length) backlog.add(bucket);
      waiter.resolve();
    }
  }

  return {
    async acquire(key, points, maxQueueSeconds = MAX_QUEUE_SECONDS) {
      const bucket = getBucket(key);
      const rate = getPointsPerSecond();
      if (!bucket.queue.length && bucket.credit > 0 && points <= rate * MAX_UNQUEUED_SECONDS)
        return spendPoints(bucket, points);
      if (bucket.queuedPoints - bucket.credit > rate * maxQueueSeconds) {
        const message = `Too much work from this client is queued. Try again in ${MAX_QUEUE_SECONDS} s.`;
        throw createRateLimitError(message, MAX_QUEUE_SECONDS * 1000);
      }
      const isDraining = backlog.size > 0;
      backlog.add(bucket);
      bucket.queuedPoints += points;
      const released = new Promise<void>((resolve) => bucket.queue.push({ points, resolve }));
      if (!isDraining) void drainBacklog();
      return released;
    },

    charge: (key, points) => spendPoints(getBucket(key), points),

    isOverdrawn: (key) => getBucket(key).credit < -getPointsPerSecond() * BURST_SECONDS,
  };
}
