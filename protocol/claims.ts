import type { JsonObject } from './json.ts';
import { lookUpName } from './rules.ts';

export type ClaimValue = string | number | boolean;

/** These differ from one token to the next, so neither rules nor requests can read them. */
export const PER_TOKEN_CLAIMS = ['exp', 'iat', 'nbf', 'jti'];

/**
 * Returns the value for `{{user.claims.NAME}}`, or undefined unless the claim is one exact, non-blank value. An API may
 * read a blank filter as no filter, a list or an object identifies no single tenant, and parsing the token has rounded
 * any integer beyond the safe range.
 */
export function getClaimValue(claims: JsonObject | null, name: string): ClaimValue | undefined {
  const value = lookUpName(claims ?? {}, name);
  if (typeof value === 'string') return value.trim() ? value : undefined;
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
  return typeof value === 'boolean' ? value : undefined;
}

export const findMissingClaim = (
  claims: JsonObject | null,
  names: readonly string[] = [],
): string | undefined => names.find((name) => getClaimValue(claims, name) === undefined);
