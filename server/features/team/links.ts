// Single-use links are the only way to join the team. A link's id is the digest of its token, which is never stored.
import { randomBytes } from 'node:crypto';
import type { SelectQueryBuilder } from 'kysely';
import { LINK_FRAGMENT } from '../../../protocol/admin/team.ts';
import { computeDigest } from '../../platform/digest.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Database } from '../../platform/database/engine.ts';
import type { Store } from '../../platform/database/store.ts';
import type { Tables } from '../../platform/database/tables.ts';
import { needsSetup } from './members.ts';

export type LinkRow = Tables['links'];

interface LinkDependencies {
  store: Store;
  publicUrl: string;
}

const LIFETIME_HOURS = { setup: 24, demo: 24, invitation: 7 * 24, recovery: 1 };
/** The actor that the audit log records for a CLI command. */
export const CLI_ACTOR = 'command line';

/** Stores a new link, and deletes the expired ones. The token is only in the returned `url`. */
export async function issueLink(
  db: Database,
  publicUrl: string,
  fields: Pick<LinkRow, 'kind' | 'role' | 'email' | 'issued_by'>,
): Promise<{ link: LinkRow; url: string }> {
  const token = randomBytes(32).toString('hex');
  const now = Date.now();
  const link = {
    ...fields,
    id: computeDigest(token),
    created_at: now,
    expires_at: now + LIFETIME_HOURS[fields.kind] * 3_600_000,
  };
  await db.deleteFrom('links').where('expires_at', '<=', now).execute();
  await db.insertInto('links').values(link).execute();
  return { link, url: `${publicUrl}/tools${LINK_FRAGMENT}${token}` };
}

/** The links that can still be accepted. An invitation for an email address is invalid once that address joins by any link. */
export const selectValidLinks = (db: Database): SelectQueryBuilder<Tables, 'links', LinkRow> =>
  db
    .selectFrom('links')
    .selectAll()
    .where('expires_at', '>', Date.now())
    .where(({ eb, or, selectFrom }) =>
      or([
        eb('kind', '!=', 'invitation'),
        eb('email', 'is', null),
        eb('email', 'not in', selectFrom('members').select('members.email')),
      ]),
    );

/** Throws 404 if the link of `token` is unknown, used or expired. */
export async function getValidLink(db: Database, token: string): Promise<LinkRow> {
  const link = await selectValidLinks(db).where('id', '=', computeDigest(token)).executeTakeFirst();
  if (link && (link.kind !== 'setup' || (await needsSetup(db)))) return link;
  throw new ApiError(404, 'not_found', 'This link was used already, or has expired. Ask for a new one.');
}

const issueOwnerLink = async (
  { store, publicUrl }: LinkDependencies,
  kind: 'setup' | 'demo',
  email: string | null,
) => (await issueLink(store.db, publicUrl, { kind, role: 'owner', email, issued_by: CLI_ACTOR })).url;

/** Returns the URL that creates the first owner, or undefined once there is one. */
export const issueSetupLink = async (dependencies: LinkDependencies): Promise<string | undefined> =>
  (await needsSetup(dependencies.store.db)) ? issueOwnerLink(dependencies, 'setup', null) : undefined;

/** Returns the URL that signs in as the demo's owner, who has no password. */
export const issueDemoLink = (dependencies: LinkDependencies): Promise<string> =>
  issueOwnerLink(dependencies, 'demo', 'owner@demo.invalid');
