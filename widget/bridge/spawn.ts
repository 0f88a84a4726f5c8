import type { Endpoint } from 'comlink';
import { onAbort } from '../platform/timeouts.ts';
import type { WorkerModule } from './contract.ts';

/**
 * Runs the module at `url` in a worker until `signal` aborts. A worker's script must be same-origin, so a blob imports
 * the module. `onFailure` reports a blocked or broken worker, which some policies signal only by a later event.
 */
export function spawnWorker(url: string, signal: AbortSignal, onFailure: () => void): Endpoint {
  const source = `import(${JSON.stringify(url)}).then(m=>m.serve(self)).catch(()=>postMessage(0))`;
  const blobUrl = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  onAbort(signal, () => URL.revokeObjectURL(blobUrl));
  const worker = new Worker(blobUrl, { name: 'syncanix' });
  onAbort(signal, () => worker.terminate());
  worker.onmessage = ({ data }) => {
    // `source` posts 0 if the import fails. Comlink's messages are objects.
    if (!data) onFailure();
  };
  worker.onerror = (event) => {
    // Otherwise the error propagates to the host's window.
    event.preventDefault();
    onFailure();
  };
  return worker;
}

/** Runs the module at `url` on the main thread, behind a message channel, until `signal` aborts. */
export function spawnInPage(url: string, signal: AbortSignal, onFailure: () => void): Endpoint {
  const { port1, port2 } = new MessageChannel();
  onAbort(signal, () => port1.close());
  import(/* @vite-ignore */ url)
    .then((module: WorkerModule) => {
      if (!signal.aborted) module.serve(port2, signal);
    })
    .catch(() => onFailure());
  return port1;
}
