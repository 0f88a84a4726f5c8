import type { z } from 'zod';
import { Invitation, IssuedInvitation, NewInvitation } from '../../../protocol/admin/team.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Database } from '../../platform/database/engine.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { type LinkRow, issueLink, selectValidLinks } from './links.ts';
import { assertNotMember, changeTeam } from './members.ts';

const toInvitation = ({ id, role, email, issued_by, created_at, expires_at }: LinkRow): Invitation => ({
  id,
  role,
  email,
  invitedBy: issued_by,
  createdAt: new Date(created_at).toISOString(),
  expiresAt: new Date(expires_at).toISOString(),
});

/** Lists the invitations that have been neither accepted nor revoked, and have not expired. */
export async function listInvitations(db: Database): Promise<Invitation[]> {
  const links = await selectValidLinks(db).where('kind', '=', 'invitation').execute();
  return links.map(toInvitation);
}

/** Issues a one-time link that adds a member. Only the returned `url` contains its token. */
export function issueInvitation(
  catalog: Catalog,
  publicUrl: string,
  actorName: string,
  request: z.infer<typeof NewInvitation>,
): Promise<z.infer<typeof IssuedInvitation>> {
  return changeTeam(catalog, actorName, async ({ db, recordChange }) => {
    if (request.email) await assertNotMember(db, request.email);
    const { link, url } = await issueLink(db, publicUrl, {
      ...request,
      kind: 'invitation',
      issued_by: actorName,
    });
    await recordChange('invitations', link.email ?? link.id, null, request);
    return { ...toInvitation(link), url };
  });
}

export function revokeInvitation(catalog: Catalog, actorName: string, id: string): Promise<void> {
  return changeTeam(catalog, actorName, async ({ db, recordChange }) => {
    const link = await db
      .deleteFrom('links')
      .where('id', '=', id)
      .where('kind', '=', 'invitation')
      .returning(['role', 'email'])
      .executeTakeFirst();
    if (!link) throw createNotFoundError('Invitation', id);
    await recordChange('invitations', link.email ?? id, link, null);
  });
}
