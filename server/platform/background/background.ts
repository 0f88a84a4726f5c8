import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import type { Logger } from '../logger.ts';
import { isTransientError } from './transient-errors.ts';

type Task = () => Promise<unknown>;

/** Owns all work that outlives a request, so that a shutdown can wait for it and every failure is logged. */
export interface Background {
  /** True once a shutdown has begun. No new work should start. */
  readonly isDraining: boolean;
  /** Aborted when the shutdown's grace period ends. */
  readonly signal: AbortSignal;
  /** Starts `task`, and logs its failure under `name`. The result never rejects, so it need not be awaited. */
  run(name: string, task: Task): Promise<unknown>;
  /** Makes a shutdown wait for `promise`, and returns it. The caller handles its rejection. */
  track<T>(promise: Promise<T>): Promise<T>;
  /** Runs `task` every `intervalMs` until shutdown. A tick is skipped while the previous run is in progress. */
  runPeriodically(intervalMs: number, name: string, task: Task): void;
  /** For a `write` that records a completed side effect. Retries transient errors until it commits or `signal` aborts. */
  persist<T>(write: () => Promise<T>): Promise<T>;
  /** Stops the periodic tasks and waits for all others. Aborts `signal` after `graceMs`. */
  drain(graceMs: number): Promise<void>;
}

/** Also how long a shutdown waits after its grace period, so that each pending write gets a final attempt. */
const MAX_RETRY_DELAY_MS = 2_000;

export function createBackground(log: Logger): Background {
  const pendingTasks = new Set<Promise<unknown>>();
  const timers: NodeJS.Timeout[] = [];
  /** For each write that failed and awaits its retry, the function that attempts it. */
  const failedWrites = new Set<Task>();
  const shutdown = new AbortController();
  // Every running call adds a listener.
  setMaxListeners(0, shutdown.signal);
  let isDraining = false;

  function trackPromise<T>(promise: Promise<T>): Promise<T> {
    const removeTask = () => pendingTasks.delete(promise);
    pendingTasks.add(promise);
    promise.then(removeTask, removeTask);
    return promise;
  }

  const runTask = (name: string, task: Task) =>
    trackPromise(task().catch((err: unknown) => log.error({ err, task: name }, 'Background work failed')));

  async function waitUntilIdle(): Promise<void> {
    while (pendingTasks.size) await Promise.allSettled(pendingTasks);
  }

  return {
    run: runTask,
    track: trackPromise,
    signal: shutdown.signal,

    get isDraining() {
      return isDraining;
    },

    runPeriodically(intervalMs, name, task) {
      let isRunning = false;
      async function runOnce(): Promise<void> {
        isRunning = true;
        try {
          // After an outage, results are stored before a job can time out their calls or repeat their turns.
          if (failedWrites.size) await Promise.allSettled([...failedWrites].map((attempt) => attempt()));
          await task();
        } finally {
          isRunning = false;
        }
      }
      const timer = setInterval(() => {
        if (!isRunning) void runTask(name, runOnce);
      }, intervalMs);
      timers.push(timer);
    },

    persist<T>(write: () => Promise<T>) {
      // Shared by the retries and the periodic tasks, so that the write commits once.
      let outcome: Promise<T> | undefined;
      function attemptWrite(): Promise<T> {
        outcome ??= write().catch((error: unknown) => {
          if (isTransientError(error)) outcome = undefined;
          throw error;
        });
        return outcome;
      }
      return pRetry(attemptWrite, {
        retries: Infinity,
        minTimeout: 100,
        maxTimeout: MAX_RETRY_DELAY_MS,
        shouldRetry({ error, attemptNumber }) {
          if (!isTransientError(error) || shutdown.signal.aborted) return false;
          if (attemptNumber === 1)
            log.warn({ err: error }, 'Could not store a result; retrying until it is stored');
          failedWrites.add(attemptWrite);
          return true;
        },
      }).finally(() => failedWrites.delete(attemptWrite));
    },

    async drain(graceMs) {
      isDraining = true;
      timers.forEach(clearInterval);
      const graceTimer = setTimeout(() => shutdown.abort(), graceMs);
      // Bounded, since a task can ignore the signal, as a request whose client never finishes it does.
      await Promise.race([waitUntilIdle(), sleep(graceMs + MAX_RETRY_DELAY_MS, undefined, { ref: false })]);
      clearTimeout(graceTimer);
      shutdown.abort();
    },
  };
}
