// The id of the HTTP request that started the current asynchronous call chain. The logger adds it to each line.
import { AsyncLocalStorage } from 'node:async_hooks';

const requestIds = new AsyncLocalStorage<string | undefined>();

/** Undefined outside a request, as in a periodic job. */
export const getRequestId = (): string | undefined => requestIds.getStore();

/** Attributes `task`, and all that it starts, to `requestId`. Undefined attributes it to no request. */
export const runWithRequestId = <T>(requestId: string | undefined, task: () => T): T =>
  requestIds.run(requestId, task);

/** Binds `callback` to the current request, for a queue or an emitter that calls it on behalf of another. */
export function bindRequestId<Args extends unknown[], Result>(
  callback: (...args: Args) => Result,
): (...args: Args) => Result {
  const requestId = getRequestId();
  return (...args) => requestIds.run(requestId, callback, ...args);
}
