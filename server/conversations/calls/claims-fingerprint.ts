import { getClaimValue } from '../../../protocol/claims.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { GovernedTool } from '../../../protocol/policy.ts';
import { computeDigest } from '../../platform/digest.ts';

/** Returns the digest of the claims that the request of `tool` contains, or undefined if it contains none. */
export function computeClaimsFingerprint(
  { requiredClaims }: GovernedTool,
  claims: JsonObject | null,
): string | undefined {
  if (!requiredClaims?.length) return undefined;
  return computeDigest(JSON.stringify(requiredClaims.map((name) => getClaimValue(claims, name))));
}
