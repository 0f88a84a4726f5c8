import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import type { Requester } from '../../platform/limits/requesters.ts';
import { startWorker } from '../../platform/start-worker.ts';
import { TOO_COSTLY, type SchemaCheck, type CheckResult } from './validate.ts';

export type EnqueueCheck = (requester: Requester, check: SchemaCheck) => Promise<CheckResult>;

interface QueuedCheck {
  check: SchemaCheck;
  resolve(result: Promise<CheckResult> | CheckResult): void;
}

const WORKER_HEAP_MB = 128;
const HEAP_POLL_MS = 10;
const HEAP_EXCEEDED = new Error(`Schema check exceeded the worker heap limit of ${WORKER_HEAP_MB} MB.`);
const MAX_QUEUED_PER_REQUESTER = 64;
/** After a check exceeds a limit, its requester's other queued checks fail immediately for this long. */
const COOLDOWN_MS = 10_000;

/** Rejects with HEAP_EXCEEDED if the check grows the worker's heap by more than WORKER_HEAP_MB. */
async function checkOnWorker(worker: Worker, check: SchemaCheck, signal: AbortSignal): Promise<CheckResult> {
  const heapExceeded = Promise.withResolvers<never>();
  let baselineBytes = Infinity;
  // The process's --max-old-space-size overrides a worker's `resourceLimits`, so the heap is also watched.
  const watchdog = setInterval(() => {
    worker.getHeapStatistics().then(
      ({ used_heap_size: bytes }) => {
        baselineBytes = Math.min(baselineBytes, bytes);
        if (bytes - baselineBytes > WORKER_HEAP_MB * 1e6) heapExceeded.reject(HEAP_EXCEEDED);
      },
      // The worker has not started yet, or has ended.
      () => {},
    );
  }, HEAP_POLL_MS);
  try {
    worker.postMessage(check);
    const [result] = await Promise.race([once(worker, 'message', { signal }), heapExceeded.promise]);
    return result as CheckResult;
  } finally {
    clearInterval(watchdog);
    worker.unref();
  }
}

/** Runs checks on one worker thread, round-robin across requesters. The thread starts on first use. */
export function createCheckQueue(shutdownSignal: AbortSignal): EnqueueCheck {
  const queues = new Map<Requester, QueuedCheck[]>();
  const cooldowns = new LRUCache<Requester, true>({ max: 10_000, ttl: COOLDOWN_MS });
  let worker: Worker | undefined;

  function terminateWorker(): void {
    // `terminate` resolves to the exit code, and never rejects.
    void worker?.terminate();
    worker = undefined;
  }

  shutdownSignal.addEventListener('abort', terminateWorker);

  async function runCheck(requester: Requester, check: SchemaCheck): Promise<CheckResult> {
    if (cooldowns.has(requester)) return TOO_COSTLY;
    worker ??= startWorker('tools/validation', {
      resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
    });
    const result = await checkOnWorker(worker, check, shutdownSignal).catch((error: unknown) => {
      terminateWorker();
      if (error === HEAP_EXCEEDED || (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY')
        return TOO_COSTLY;
      throw error;
    });
    if (result?.code === TOO_COSTLY.code) cooldowns.set(requester, true);
    return result;
  }

  async function drainQueues(): Promise<void> {
    // A Map's iterator also visits a key that is added again, which gives the round robin.
    for (const [requester, jobs] of queues) {
      const { check, resolve } = jobs.shift() as QueuedCheck;
      const result = runCheck(requester, check);
      resolve(result);
      await result.catch(() => {});
      queues.delete(requester);
      if (jobs.length) queues.set(requester, jobs);
    }
  }

  return (requester, check) =>
    new Promise((resolve) => {
      const jobs = queues.get(requester) ?? [];
      if (jobs.length >= MAX_QUEUED_PER_REQUESTER) return resolve(TOO_COSTLY);
      const isDraining = queues.size > 0;
      jobs.push({ check, resolve });
      queues.set(requester, jobs);
      // `drainQueues` never rejects: each job's error goes to that job's promise.
      if (!isDraining) void drainQueues();
    });
}
