// The audit log is two tables, `calls` and `changes`, read newest first and merged.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { sql, type Expression, type SqlBool } from 'kysely';
import type { AuditEntry, AuditFilter } from '../../../protocol/admin/audit.ts';
import type { List, ListQuery } from '../../../protocol/admin/lists.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import { buildCursorCondition, paginateByTime, parseTimeCursor } from '../../platform/database/paging.ts';
import { toCallView } from '../../conversations/calls/views.ts';
import type { Database } from '../../platform/database/engine.ts';
import { readCallPage } from './call-pages.ts';

type AuditPageQuery = AuditFilter & ListQuery;

export const DAY_MS = 86_400_000;
const EXPORT_PAGE_SIZE = 200;

/** The position of `cursor` in the table of `type`. Within one millisecond, calls sort before changes. */
function getCursorBound(type: AuditEntry['type'], cursor: string | undefined) {
  const key = parseTimeCursor(cursor);
  if (!key) return undefined;
  if (key.id.startsWith(`${type}.`)) return { at: key.at, id: key.id.slice(type.length + 1) };
  return { at: type === 'call' ? key.at : key.at + 1, id: '' };
}

/** Combines `to` and `cursor` into one upper bound: given two, SQLite may scan from the looser one. */
function getUpperBound(type: AuditEntry['type'], { to, cursor }: AuditPageQuery) {
  const cursorBound = getCursorBound(type, cursor);
  const endBound = to ? { at: Date.parse(to) + (to.includes('T') ? 0 : DAY_MS), id: '' } : undefined;
  return endBound && !(cursorBound && cursorBound.at < endBound.at) ? endBound : cursorBound;
}

const getStartTime = ({ from }: AuditPageQuery) => (from ? Date.parse(from) : 0);

/** Only the most selective filter may use its index: without statistics, SQLite chooses an index by column count. */
export function buildCallConditions({
  visitor,
  user,
  actor,
  tool,
  state,
}: AuditFilter): Expression<SqlBool>[] {
  const buildEquality = (value: string | undefined) => (value === undefined ? undefined : sql`= ${value}`);
  // Not `calls.user_id`, which is null for a call made before the visitor signed in.
  const userCondition =
    user === undefined ? undefined : sql`in (select id from visitors where user_id = ${user})`;
  const groups = [
    { visitor_id: buildEquality(visitor) },
    { visitor_id: userCondition },
    { decided_by: buildEquality(actor) },
    { tool: buildEquality(tool), state: buildEquality(state) },
  ];
  return groups
    .map((group) => Object.entries(group).filter(([, condition]) => condition !== undefined))
    .filter((filters) => filters.length)
    .flatMap((filters, rank) =>
      filters.map(
        ([column, condition]) =>
          sql<boolean>`${sql.ref(column)}${sql.raw(rank ? ` || ''` : '')} ${condition}`,
      ),
    );
}

async function readCallEntries(
  db: Database,
  query: AuditPageQuery,
): Promise<{ entries: AuditEntry[]; pageSize: number }> {
  if (query.type === 'change') return { entries: [], pageSize: query.limit };
  const { calls, pageSize } = await readCallPage(db, {
    conditions: [...buildCallConditions(query), sql<boolean>`created_at >= ${getStartTime(query)}`],
    before: getUpperBound('call', query),
    limit: query.limit,
  });
  return {
    entries: calls.map(toCallView).map((call) => ({ type: 'call', at: call.createdAt, ...call })),
    pageSize,
  };
}

async function readChangeEntries(db: Database, query: AuditPageQuery): Promise<AuditEntry[]> {
  const { type, state, visitor, user, actor, tool } = query;
  if (type === 'call' || state || visitor || user) return [];
  let select = db
    .selectFrom('changes')
    .selectAll()
    .where(buildCursorCondition(getUpperBound('change', query), 'at', 'id'))
    .where('at', '>=', getStartTime(query));
  if (actor) select = select.where('actor', '=', actor);
  if (tool) select = select.where('collection', '=', 'tools').where('name', '=', tool);
  const rows = await select
    .orderBy('at', 'desc')
    .orderBy('id', 'desc')
    .limit(query.limit + 1)
    .execute();
  return rows.map((row) => ({
    type: 'change',
    ...row,
    at: new Date(row.at).toISOString(),
    // Release 0.1.0 stored the inline credentials of tools and webhooks unmasked.
    before: maskRecord(row.collection, JSON.parse(row.before ?? 'null') as unknown),
    after: maskRecord(row.collection, JSON.parse(row.after ?? 'null') as unknown),
  }));
}

/** Reads one page of the calls and changes that match `filter`, newest first. */
export async function readAuditPage(db: Database, filter: AuditPageQuery): Promise<List<AuditEntry>> {
  // Actors are stored in lower case.
  const query = { ...filter, actor: filter.actor?.toLowerCase() };
  const { entries, pageSize } = await readCallEntries(db, query);
  entries.push(...(await readChangeEntries(db, { ...query, limit: pageSize })));
  entries.sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  return paginateByTime(entries, pageSize, ({ type, at, id }) => ({
    at: Date.parse(at),
    id: `${type}.${id}`,
  }));
}

/** Yields every entry that matches `filter`, by page, and yields to the event loop between pages. */
export async function* iterateAuditPages(db: Database, filter: AuditFilter): AsyncGenerator<AuditEntry[]> {
  let cursor: string | undefined;
  do {
    const page = await readAuditPage(db, { ...filter, limit: EXPORT_PAGE_SIZE, cursor });
    yield page.items;
    cursor = page.nextCursor ?? undefined;
    await yieldToEventLoop();
  } while (cursor);
}
