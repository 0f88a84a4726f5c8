import { setTimeout as sleep } from 'node:timers/promises';
import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import { OutboundError } from '../../platform/outbound/errors.ts';
import { ApiError } from '../../platform/errors.ts';

export interface Jwks {
  url: string;
  /** Throws a 503 `ApiError` if the keys can't be fetched, and a JOSE error if none of them matches the token. */
  getKey: JWTVerifyGetKey;
  /** Fetches the keys now, and resolves to their count. */
  countKeys(): Promise<number>;
}

/** Anyone can cause a request, with an unknown key ID or while the provider is down. */
const MIN_FETCH_INTERVAL_MS = 500;

/** The key set was fetched, but the token's header does not select exactly one key in it. */
const TOKEN_ERRORS = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];

/** An `OutboundError` names hosts and settings, so its message is included only `isForOwner`. */
function rethrowAsUnavailable(error: unknown, { isForOwner = false } = {}): never {
  if (TOKEN_ERRORS.some((errorClass) => error instanceof errorClass)) throw error;
  const cause =
    (isForOwner && error instanceof OutboundError) || error instanceof errors.JOSEError ? error.message : '';
  throw new ApiError(
    503,
    'identity_unavailable',
    `The keys at the JWKS URL can’t be fetched. ${cause}`.trim(),
  );
}

/** Delays each request until `MIN_FETCH_INTERVAL_MS` after the previous one. jose sends one at a time. */
function throttleFetch(guardedFetch: typeof fetch): typeof fetch {
  let nextFetchAt = 0;
  return async (input, init) => {
    await sleep(Math.max(nextFetchAt - performance.now(), 0));
    nextFetchAt = performance.now() + MIN_FETCH_INTERVAL_MS;
    return guardedFetch(input, init);
  };
}

/** An identity provider's published keys, cached between requests. */
export function createJwks(url: string, guardedFetch: typeof fetch): Jwks {
  // During jose's own cooldown, a valid token with a newly rotated key would be refused.
  const keySet = createRemoteJWKSet(new URL(url), {
    cooldownDuration: 0,
    [customFetch]: throttleFetch(guardedFetch),
  });
  return {
    url,
    getKey: (header, token) => keySet(header, token).catch(rethrowAsUnavailable),
    async countKeys() {
      await keySet.reload().catch((error: unknown) => rethrowAsUnavailable(error, { isForOwner: true }));
      return keySet.jwks()?.keys.length ?? 0;
    },
  };
}
