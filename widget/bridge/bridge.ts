// The page's end of the bridge. Comlink calls have no timeout, so the handshake and a periodic ping bound every call.
import { expose, wrap } from 'comlink';
import type { LoadOptions } from '../../protocol/page-api.ts';
import { sleep, withTimeout } from '../platform/timeouts.ts';
import type { CommandSender, FailedResult, PageRpc, WorkerRpc } from './contract.ts';
import { spawnInPage, spawnWorker } from './spawn.ts';

/** The path of the worker's file on the server, set by the build. */
declare const WORKER_FILE: string;

const HANDSHAKE_TIMEOUT_MS = 8_000;
const PING_INTERVAL_MS = 2_000;
/** More than 1, because a page that was frozen runs its timer before the queued reply. */
const MAX_MISSED_PINGS = 2;

export const WORKER_FAILED: FailedResult = {
  error: { code: 'worker_failed', message: 'The widget’s worker is not answering.' },
};

/** Wraps the Comlink proxy, because resolving a promise with the proxy itself would call its `then`. */
interface WorkerHandle {
  api: WorkerRpc;
}

type WorkerCallResult<Method extends keyof WorkerRpc> = Awaited<ReturnType<WorkerRpc[Method]>> | FailedResult;

export interface Bridge {
  /** Starts a worker unless one is running or starting. Never rejects. */
  ensure(): Promise<unknown>;
  /** Calls `method` on the worker. Resolves to `WORKER_FAILED` if the worker can't start, or terminates first. */
  call<Method extends keyof WorkerRpc>(
    method: Method,
    ...args: Parameters<WorkerRpc[Method]>
  ): Promise<WorkerCallResult<Method>>;
  command: CommandSender;
}

/** `onWorkerStart` is called before the first call to each worker, to restore the state of the previous one. */
export function createBridge(
  options: LoadOptions,
  page: PageRpc,
  onWorkerStart: () => void,
  lifetimeSignal: AbortSignal,
): Bridge {
  let connection: Promise<WorkerHandle | void> | undefined;
  const pendingResolvers = new Set<(result: FailedResult) => void>();

  async function startWorker(spawn: typeof spawnWorker, signal: AbortSignal) {
    const attemptController = new AbortController();
    const handshake = new Promise<WorkerHandle | void>((resolve) => {
      const port = spawn(
        options.server + WORKER_FILE,
        AbortSignal.any([signal, attemptController.signal]),
        resolve,
      );
      const completeHandshake = () => {
        resolve({ api: wrap(port) as unknown as WorkerRpc });
        return page.ready();
      };
      expose({ ...page, ready: completeHandshake }, port);
    });
    const worker = await withTimeout(HANDSHAKE_TIMEOUT_MS, signal, handshake).catch(() => {});
    if (!worker) attemptController.abort();
    return worker;
  }

  async function connectWorker() {
    const controller = new AbortController();
    const signal = AbortSignal.any([lifetimeSignal, controller.signal]);
    const isWorkerEnabled = options.worker !== 'none';
    let worker = isWorkerEnabled ? await startWorker(spawnWorker, signal) : undefined;
    if (!worker && !signal.aborted) {
      worker = await startWorker(spawnInPage, signal);
      if (worker && isWorkerEnabled) {
        import('../platform/setup-warnings.ts').then(
          ({ warnWorkerBlocked }) => warnWorkerBlocked(options.server),
          console.error,
        );
      }
    }
    // The connection is returned now, and supervised until it ends. Nothing here rejects.
    void waitForWorkerFailure(worker, signal).then(() => {
      controller.abort();
      connection = undefined;
      pendingResolvers.forEach((resolve) => resolve(WORKER_FAILED));
      if (lifetimeSignal.aborted) return;
      page.setProblem(WORKER_FAILED.error);
      // A worker that never started would fail again, so it is retried only by the next call.
      if (worker) void ensureWorker();
    });
    return worker;
  }

  function ensureWorker() {
    if (lifetimeSignal.aborted) return Promise.resolve();
    if (connection) return connection;
    connection = connectWorker();
    onWorkerStart();
    return connection;
  }

  function callWorker<Method extends keyof WorkerRpc>(
    method: Method,
    ...args: Parameters<WorkerRpc[Method]>
  ) {
    return new Promise<WorkerCallResult<Method>>((resolve) => {
      pendingResolvers.add(resolve);
      ensureWorker()
        .then((worker) =>
          worker
            ? (worker.api[method] as (...args: unknown[]) => WorkerCallResult<Method>)(...args)
            : WORKER_FAILED,
        )
        .then(resolve, () => resolve(WORKER_FAILED))
        .finally(() => pendingResolvers.delete(resolve));
    });
  }

  return {
    ensure: ensureWorker,
    call: callWorker,
    command: ((name, body) => callWorker('command', name, body)) as CommandSender,
  };
}

/** Resolves when `worker` is absent or has stopped answering pings, or when `signal` aborts. */
async function waitForWorkerFailure(worker: WorkerHandle | void, signal: AbortSignal) {
  let missedPingCount = 0;
  while (worker && missedPingCount <= MAX_MISSED_PINGS && !signal.aborted) {
    missedPingCount++;
    // A dead worker's reply never settles, so it is not awaited.
    void Promise.resolve(worker.api.ping()).then(() => {
      missedPingCount = 0;
    });
    await sleep(PING_INTERVAL_MS, signal);
  }
}
