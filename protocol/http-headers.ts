export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Whether the transport or Syncanix sets the header `name`. Neither a tool nor a connection may set it. */
export const isReservedHeader = (name: string): boolean =>
  /^(host|connection|content-length|transfer-encoding|keep-alive|upgrade|expect|te|trailer|accept-encoding|idempotency-key|syncanix-intent)$/i.test(
    name,
  );

/**
 * Converts a Retry-After header, in seconds or as an HTTP date, to a delay in ms from `now`. Returns 0 if `header` is
 * absent, invalid or in the past. The delay has no upper bound, so the caller applies its own.
 */
export function parseRetryAfterMs(header: string | null | undefined, now = Date.now()): number {
  if (!header) return 0;
  const seconds = Number(header);
  const delayMs = Number.isNaN(seconds) ? Date.parse(header) - now : seconds * 1_000;
  return delayMs > 0 ? delayMs : 0;
}
