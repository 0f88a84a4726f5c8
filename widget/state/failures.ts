import type { Failure } from '../../protocol/wire/replies.ts';

/** Minimum time for which a transient failure is displayed, so that it can be read. */
const TRANSIENT_NOTICE_MS = 4_000;
/** The server's rate limit window, for a 429 from a proxy that has no `retryAfterMs`. */
const RATE_LIMIT_WINDOW_MS = 60_000;

const TRANSIENT_CODES = ['offline', 'unavailable', 'identity_unavailable', 'worker_failed'];

/** Time in ms after which the notice for a failed command is out of date, or undefined if it stays valid. */
export function getNoticeTimeout({ code, retryAfterMs }: Failure): number | undefined {
  if (retryAfterMs !== undefined) return Math.max(retryAfterMs, TRANSIENT_NOTICE_MS);
  if (code === 'rate_limited') return RATE_LIMIT_WINDOW_MS;
  return TRANSIENT_CODES.includes(code) ? TRANSIENT_NOTICE_MS : undefined;
}
