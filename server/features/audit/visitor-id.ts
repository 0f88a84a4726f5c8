import { sql } from 'kysely';
import { SHORT_VISITOR_ID_LENGTH } from '../../../protocol/admin/audit.ts';
import { createConflictError } from '../../platform/errors.ts';
import type { Store } from '../../platform/database/store.ts';

async function resolveVisitorId({ db, dialect }: Store, prefix: string): Promise<string> {
  const visitors = db.selectFrom('visitors').select('id');
  if (prefix.length < SHORT_VISITOR_ID_LENGTH) return prefix;
  if (await visitors.where('id', '=', prefix).executeTakeFirst()) return prefix;
  const matches = await visitors
    .where(sql<boolean>`substr(id, 1, ${prefix.length}) = ${prefix}`)
    // The range uses the index, but depends on byte order, which a PostgreSQL collation may not follow.
    .$if(dialect === 'sqlite', (query) => query.where('id', '>', prefix).where('id', '<', `${prefix}~`))
    .limit(2)
    .execute();
  if (matches.length > 1)
    throw createConflictError(`More than one visitor ID starts with "${prefix}". Use the full ID.`);
  return matches[0]?.id ?? prefix;
}

/**
 * Replaces a short `visitor` ID, as the console's lists show it, with the full one. An ID that matches no visitor
 * is left as it is, and one that matches several is rejected with a 409.
 */
export async function expandVisitorId<Query extends { visitor?: string }>(
  store: Store,
  query: Query,
): Promise<Query> {
  if (!query.visitor) return query;
  // Copying a cell from a console list includes the "Guest" prefix.
  return { ...query, visitor: await resolveVisitorId(store, query.visitor.replace(/^Guest\s+(?=\S)/i, '')) };
}
