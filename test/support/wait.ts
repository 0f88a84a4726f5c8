const POLL_INTERVAL_MS = 10;

/** Polls `getValue` until it returns a truthy value, and resolves to that value. Rejects after `timeoutMs`. */
export async function waitUntil<T>(
  getValue: () => T | Promise<T>,
  timeoutMs = 20_000,
  intervalMs = POLL_INTERVAL_MS,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await getValue();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${getValue}`);
}
