import { basename, join } from 'node:path';
import { Worker, type WorkerOptions } from 'node:worker_threads';
import { packageRoot } from './package-root.ts';

/** Starts the thread in `server/<directory>/worker.ts`, from source or from the build. */
export const startWorker = (directory: string, options: WorkerOptions): Worker =>
  new Worker(
    join(
      packageRoot,
      import.meta.url.endsWith('.ts')
        ? `server/${directory}/worker.ts`
        : `dist/server/${basename(directory)}-worker.js`,
    ),
    { execArgv: [], ...options },
  );
