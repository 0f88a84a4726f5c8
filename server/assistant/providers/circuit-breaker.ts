import { LRUCache } from 'lru-cache';
import type { Requester } from '../../platform/limits/requesters.ts';

export const COOL_DOWN_MS = 30_000;
const MAX_COOL_DOWN_MS = 300_000;
/** If this many requesters fail with no success in between, the cause is not in their requests. */
const MIN_FAILED_REQUESTERS = 3;
const MAX_TRACKED_REQUESTERS = 1_000;

export interface Outage {
  requester: Requester;
  /** False if the request itself can have caused the failure. */
  isServiceWide: boolean;
  retryAfterMs: number;
}

/**
 * Remembers, in this process, that a model is unavailable, so that each step does not wait for it to fail again. A
 * failure that one visitor's prompt can cause opens it only for that requester.
 */
export class CircuitBreaker {
  /** The end of the cool-down for all requesters, or 0 if the model is available. */
  #openUntil = 0;
  readonly #openUntilByRequester = new LRUCache<Requester, number>({ max: MAX_TRACKED_REQUESTERS });
  /** Since the last success. */
  readonly #failedRequesters = new Set<Requester>();
  /** The time of the last outage that `recordOutage` returned true for. */
  #reportedAt = -Infinity;

  get isOpenForAll(): boolean {
    return this.#openUntil > Date.now();
  }

  isOpenFor(requester: Requester): boolean {
    return this.isOpenForAll || (this.#openUntilByRequester.get(requester) ?? 0) > Date.now();
  }

  /**
   * Returns whether the request is a probe: the first after a cool-down. The breaker opens again for its duration, so
   * that only one visitor waits for a model that is still unavailable.
   */
  recordStart(): boolean {
    if (!this.#openUntil || this.isOpenForAll) return false;
    this.#openUntil = Date.now() + COOL_DOWN_MS;
    return true;
  }

  /** Records that the model answered a request, even if with a rejection. */
  recordSuccess(isProbe: boolean): void {
    this.#failedRequesters.clear();
    if (isProbe) this.#openUntil = 0;
  }

  /** Starts a cool-down of at least `retryAfterMs`. Returns true at most once in COOL_DOWN_MS, to limit alerts. */
  recordOutage({ requester, isServiceWide, retryAfterMs }: Outage, isProbe: boolean): boolean {
    const now = Date.now();
    const openUntil = now + Math.min(Math.max(COOL_DOWN_MS, retryAfterMs), MAX_COOL_DOWN_MS);
    if (this.#failedRequesters.size < MIN_FAILED_REQUESTERS) this.#failedRequesters.add(requester);
    if (isServiceWide || this.#failedRequesters.size === MIN_FAILED_REQUESTERS) {
      this.#openUntil = Math.max(this.#openUntil, openUntil);
    } else {
      this.#openUntilByRequester.set(requester, openUntil);
      if (isProbe) this.#openUntil = 0;
    }
    if (now - this.#reportedAt < COOL_DOWN_MS) return false;
    this.#reportedAt = now;
    return true;
  }

  /** Lets the next request of `requester` try the model again. */
  closeFor(requester: Requester): void {
    this.#openUntil = 0;
    this.#openUntilByRequester.delete(requester);
  }
}
