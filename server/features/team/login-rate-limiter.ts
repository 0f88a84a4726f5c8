import { setTimeout as sleep } from 'node:timers/promises';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { computeDigest } from '../../platform/digest.ts';
import { ApiError, createRateLimitError } from '../../platform/errors.ts';
import type { Store } from '../../platform/database/store.ts';
import { UNLIMITED_POINTS } from '../../platform/limits/rate-limits.ts';

/** Resolves to a falsy value if the password is wrong. */
type VerifyPassword<T> = () => Promise<T>;

/** Counts failed sign-in attempts across all servers. Past a limit, a method throws 429. */
export interface LoginRateLimiter {
  /**
   * For a request without the member's session or device cookie. `address` may be shared, as behind an untrusted
   * proxy. Past the account's limit, `verifyPassword` is not called.
   */
  checkAnonymousPassword<T>(
    attempt: { address: string; email: string; isMember: boolean },
    verifyPassword: VerifyPassword<T>,
  ): Promise<T>;
  /** For a request with the session or device cookie of the member. Only attempts with this `clientKey` count. */
  checkKnownClientPassword<T>(clientKey: string, verifyPassword: VerifyPassword<T>): Promise<T>;
  /** Counts a wrong admin token. The correct one is never limited, since it must always reach the kill switch. */
  countWrongToken(address: string): Promise<void>;
}

const WINDOW_SECONDS = 600;
/** Attempts per minute from one address that may reach the database, on each server. */
const MAX_ATTEMPTS_PER_MINUTE = 600;
/** Longer than a password check takes. */
const UNIFORM_DELAY_MS = 1_000;

/** Per window. The account's limit is the highest, so that one address can't lock its member out. */
export const MAX_FAILED_ATTEMPTS = { accountAtAddress: 10, address: 50, account: 200, client: 10, token: 50 };

const SIGN_IN_HINT =
  ' A browser where you have signed in before is counted separately, and "syncanix recover" prints a sign-in link.';

function getLimitError(limit: number, count: RateLimiterRes, hint = ''): ApiError | undefined {
  if (count.consumedPoints <= limit) return undefined;
  const minutes = Math.max(1, Math.ceil(count.msBeforeNext / 60_000));
  const message = `Too many wrong attempts. Try again in ${minutes} min.${hint}`;
  return createRateLimitError(message, count.msBeforeNext);
}

export function createLoginRateLimiter(store: Store): LoginRateLimiter {
  // The name prefixes the stored keys.
  const failureCounter = store.createRateLimiter('guesses', UNLIMITED_POINTS, WINDOW_SECONDS);
  const attemptCounter = new RateLimiterMemory({ points: UNLIMITED_POINTS, duration: 60 });

  async function limitAttemptRate(key: string, hint?: string): Promise<void> {
    const error = getLimitError(MAX_ATTEMPTS_PER_MINUTE, await attemptCounter.consume(key), hint);
    if (error) throw error;
  }

  /** Increments before the check and decrements on success, so that concurrent attempts are limited too. */
  async function checkWithinLimits<T>(
    limits: [string, number][],
    verifyPassword: VerifyPassword<T>,
    hint?: string,
  ) {
    for (const [key, limit] of limits) {
      const error = getLimitError(limit, await failureCounter.consume(key), hint);
      if (error) throw error;
    }
    const result = await verifyPassword();
    if (result) for (const [key] of limits) await failureCounter.reward(key);
    return result;
  }

  return {
    async checkAnonymousPassword({ address, email, isMember }, verifyPassword) {
      await limitAttemptRate(address, SIGN_IN_HINT);
      const accountLimits: [string, number][] = [
        [computeDigest(`${address} ${email}`), MAX_FAILED_ATTEMPTS.accountAtAddress],
        [computeDigest(email), MAX_FAILED_ATTEMPTS.account],
      ];
      const checkAccount = () => checkWithinLimits(accountLimits, verifyPassword, SIGN_IN_HINT);
      const addressError = getLimitError(
        MAX_FAILED_ATTEMPTS.address,
        await failureCounter.consume(address),
        SIGN_IN_HINT,
      );
      if (!addressError) {
        const result = await checkAccount();
        if (result) await failureCounter.reward(address);
        return result;
      }
      // Attempts on other accounts must not lock a member out, so a member's password is still checked. Every
      // failure gets the same response after the same delay, which hides whether `email` belongs to a member.
      const [outcome] = await Promise.allSettled([isMember && checkAccount(), sleep(UNIFORM_DELAY_MS)]);
      if (outcome.status === 'fulfilled' && outcome.value) return outcome.value;
      throw outcome.status === 'rejected' && !(outcome.reason instanceof ApiError)
        ? outcome.reason
        : addressError;
    },

    checkKnownClientPassword: (clientKey, verifyPassword) =>
      checkWithinLimits([[computeDigest(`client ${clientKey}`), MAX_FAILED_ATTEMPTS.client]], verifyPassword),

    async countWrongToken(address) {
      const key = `token ${address}`;
      await limitAttemptRate(key);
      const error = getLimitError(MAX_FAILED_ATTEMPTS.token, await failureCounter.consume(key));
      if (error) throw error;
    },
  };
}
