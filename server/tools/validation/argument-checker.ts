import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../../protocol/json.ts';
import { TransactionDeferral } from '../../platform/deferral.ts';
import { computeDigest } from '../../platform/digest.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import { createCheckQueue } from './check-queue.ts';
import {
  assertValid,
  evaluateCheck,
  isTrivialCheck,
  TOO_COSTLY,
  type SchemaCheck,
  type CheckResult,
} from './validate.ts';

/** Throws an ApiError if the arguments are invalid, or a TransactionDeferral if the worker thread must check them first. */
export type DeferringCheck = (requester: Requester, schema: JsonObject, argsText: string) => void;

/** Main-thread time for the checks of all requesters together, in each window. */
const SHARED_BUDGET_MS = 30;
const SHARED_WINDOW_MS = 200;
/** A requester's timeout when the shared budget is spent, so that a cheap check never queues behind costly ones. */
const REQUESTER_TIMEOUT_MS = 15;
/** Counts checks of MIN_TIMEOUT_MS or more. It allows two attempts, since a garbage collection can exhaust the first. */
const REQUESTER_BUDGET_MS = 30;
const REQUESTER_WINDOW_MS = 5_000;
const MIN_TIMEOUT_MS = 5;
const SMALL_CHECK_LENGTH = 4_000;
/** The key of the shared budget in `spentMs`. */
const SHARED_BUDGET_KEY = '';

/**
 * Checks arguments inside transactions without stalling them. Each function that it creates serves one transaction
 * and its reruns, and caches their results.
 */
export function createArgumentChecker(shutdownSignal: AbortSignal): () => DeferringCheck {
  const enqueueCheck = createCheckQueue(shutdownSignal);
  const spentMs = new LRUCache<Requester, number>({
    max: 10_000,
    ttl: REQUESTER_WINDOW_MS,
    noUpdateTTL: true,
  });
  const getSpentMs = (key: Requester): number => spentMs.get(key) ?? 0;

  function checkOnMainThread(requester: Requester, check: SchemaCheck): CheckResult {
    const sharedMs = getSpentMs(SHARED_BUDGET_KEY);
    const requesterMs = getSpentMs(requester);
    const requesterTimeoutMs = Math.min(REQUESTER_TIMEOUT_MS, REQUESTER_BUDGET_MS - requesterMs);
    const timeoutMs = Math.floor(Math.max(SHARED_BUDGET_MS - sharedMs, requesterTimeoutMs));
    if (timeoutMs < MIN_TIMEOUT_MS) return TOO_COSTLY;
    const startedAt = performance.now();
    const result = evaluateCheck(check, timeoutMs);
    const elapsedMs = performance.now() - startedAt;
    spentMs.set(SHARED_BUDGET_KEY, sharedMs + elapsedMs, { ttl: SHARED_WINDOW_MS });
    if (elapsedMs >= MIN_TIMEOUT_MS) spentMs.set(requester, requesterMs + elapsedMs);
    return result;
  }

  async function checkOutsideTransaction(requester: Requester, check: SchemaCheck): Promise<CheckResult> {
    await yieldToEventLoop();
    const isSmall = check.schemaText.length + check.argsText.length <= SMALL_CHECK_LENGTH;
    const result = isSmall ? checkOnMainThread(requester, check) : TOO_COSTLY;
    return result === TOO_COSTLY ? enqueueCheck(requester, check) : result;
  }

  return () => {
    const cachedResults = new Map<string, CheckResult>();

    return (requester, schema, argsText) => {
      const check = { schemaText: JSON.stringify(schema), argsText };
      if (isTrivialCheck(check)) return assertValid(evaluateCheck(check));
      const key = computeDigest(check.schemaText + argsText);
      const cachedResult = cachedResults.get(key);
      if (cachedResult !== undefined) return assertValid(cachedResult);

      const result = checkOnMainThread(requester, check);
      if (result === TOO_COSTLY)
        throw new TransactionDeferral(async () => {
          cachedResults.set(key, await checkOutsideTransaction(requester, check));
        });
      cachedResults.set(key, result);
      assertValid(result);
    };
  };
}
