// Whether a sign-in is recent enough for `maxAuthAgeSeconds`. The server enforces it, and the widget predicts it.

/** How far an identity provider's clock may be ahead of the server's. */
export const CLOCK_SKEW_SECONDS = 60;

export type AuthTimeProblem = 'missing' | 'not_a_number' | 'in_future' | 'too_old';

/**
 * Returns undefined if `authTime`, a token's `auth_time`, is at most `maxAgeSeconds` before `nowMs`. A time in ms is
 * `in_future`, and would otherwise never expire.
 */
export function findAuthTimeProblem(
  authTime: unknown,
  maxAgeSeconds: number,
  nowMs: number,
): AuthTimeProblem | undefined {
  if (authTime == null) return 'missing';
  if (typeof authTime !== 'number') return 'not_a_number';
  // Issuers truncate `auth_time` to whole seconds.
  const ageSeconds = Math.floor(nowMs / 1000) - authTime;
  if (ageSeconds < -CLOCK_SKEW_SECONDS) return 'in_future';
  return ageSeconds > maxAgeSeconds ? 'too_old' : undefined;
}
