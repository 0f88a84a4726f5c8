import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

export const TIME_SLICE_MS = 8;

/** Iterates over `items`, and yields to the event loop after each 8 ms of work, so that other requests proceed. */
export async function* iterateCooperatively<T>(items: Iterable<T>): AsyncGenerator<T, void> {
  let sliceStartedAt = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - sliceStartedAt < TIME_SLICE_MS) continue;
    await yieldToEventLoop();
    sliceStartedAt = performance.now();
  }
}
