import { PER_TOKEN_CLAIMS } from '../../../protocol/claims.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { ApiError } from '../../platform/errors.ts';

export interface TokenSubject {
  /** The `sub` claim. */
  user: string;
  /** The input to rules: the payload without the claims that differ from one token to the next. */
  claims: JsonObject;
}

export function createTokenError(cause: string): ApiError {
  return new ApiError(401, 'invalid_token', `The visitor’s token was refused: ${cause}.`);
}

/**
 * Maps a token's payload to its user, or to undefined for a guest. Throws a 401 `ApiError` if no visitor can have
 * this payload. The verifier and the console's "View as" both call it, so that they always agree.
 */
export function parseTokenClaims(payload: JsonObject): TokenSubject | undefined {
  const claims = Object.fromEntries(
    Object.entries(payload).filter(([name]) => !PER_TOKEN_CLAIMS.includes(name)),
  );
  // If one secret signs both identities and call intents, the receiver of a call could otherwise impersonate its visitor.
  if ('htm' in claims && 'htu' in claims) throw createTokenError('it is the intent of a call');
  const { sub } = claims;
  const user = typeof sub === 'string' || Number.isSafeInteger(sub) ? String(sub) : '';
  if (!/^[^\p{Cc}\p{Cs}]{1,255}$/u.test(user))
    throw createTokenError('"sub" must be text of 1 to 255 characters');
  // Supabase issues valid tokens to visitors who have not signed in.
  return claims.is_anonymous === true ? undefined : { user, claims };
}
