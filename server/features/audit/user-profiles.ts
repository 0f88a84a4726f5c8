import type { UserProfile } from '../../../protocol/admin/calls.ts';
import { toText } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { parseVisitorClaims } from '../../conversations/visitors/visitors.ts';
import type { Database } from '../../platform/database/engine.ts';

/** Reads the standard OpenID Connect claims. Returns null if `claims` has neither a name nor an email address. */
export function toUserProfile(claims: JsonObject | null): UserProfile | null {
  const getClaim = (name: string) => toText(claims?.[name]).trim();
  const fullName = `${getClaim('given_name')} ${getClaim('family_name')}`.trim();
  const name = getClaim('name') || fullName || getClaim('preferred_username') || null;
  const email = getClaim('email') || null;
  // Cognito writes this claim as text.
  const isEmailUnverified = String(claims?.email_verified) === 'false';
  return name || email ? { name, email, isEmailUnverified } : null;
}

/** Returns the profile in the latest token of each visitor, by visitor ID. */
export async function readUserProfiles(
  db: Database,
  visitorIds: string[],
): Promise<Map<string, UserProfile | null>> {
  if (!visitorIds.length) return new Map();
  const rows = await db
    .selectFrom('visitors')
    .select(['id', 'claims'])
    .where('id', 'in', visitorIds)
    .execute();
  return new Map(rows.map((row) => [row.id, toUserProfile(parseVisitorClaims(row))]));
}
