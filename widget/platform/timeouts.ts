/** Resolves after `delayMs`, or as soon as `signal` aborts. It never rejects, and leaves no timer or listener. */
export function sleep(delayMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(endSleep, delayMs);
    function endSleep(): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', endSleep);
      resolve();
    }
    onAbort(signal, endSleep);
  });
}

/** Resolves like `promise`, or to undefined after `timeoutMs` or when `signal` aborts. */
export async function withTimeout<T>(
  timeoutMs: number,
  signal: AbortSignal,
  promise: T,
): Promise<Awaited<T> | undefined> {
  const timerController = new AbortController();
  const timeout = sleep(timeoutMs, AbortSignal.any([signal, timerController.signal])) as Promise<undefined>;
  try {
    return await Promise.race([promise, timeout]);
  } finally {
    timerController.abort();
  }
}

/** Calls `listener` when `signal` aborts, or at once if it already has. */
export function onAbort(signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener);
}

/** Resolves once the window has loaded. If `signal` aborts first, it never does. */
export function waitForPageLoad(signal: AbortSignal): Promise<unknown> {
  if (document.readyState === 'complete') return Promise.resolve();
  return new Promise((resolve) => addEventListener('load', resolve, { signal }));
}
