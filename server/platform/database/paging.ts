// Keyset pagination for the admin API's lists.
import { sql, type RawBuilder } from 'kysely';
import type { List, ListQuery } from '../../../protocol/admin/lists.ts';
import { createFieldError } from '../errors.ts';

/** The sort key of a row: its timestamp, with its id as the tie-breaker. */
export interface TimeCursor {
  at: number;
  id: string;
}

/** Returns one page of in-memory `records`. The cursor is a name, so it stays valid when the list changes. */
export function paginateByName<Item extends { name: string }>(
  records: Item[],
  { limit, cursor }: ListQuery,
): List<Item> {
  const remaining = records
    .filter(({ name }) => cursor === undefined || name > cursor)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const items = remaining.slice(0, limit);
  return { items, nextCursor: remaining.length > limit ? (items.at(-1)?.name ?? null) : null };
}

/** Returns one page from up to `limit + 1` rows, newest first. The extra row shows that another page exists. */
export function paginateByTime<Item>(
  rows: Item[],
  limit: number,
  getCursor: (row: Item) => TimeCursor,
): List<Item> {
  const lastRow = rows.length > limit ? rows[limit - 1] : undefined;
  const cursor = lastRow && getCursor(lastRow);
  return { items: rows.slice(0, limit), nextCursor: cursor ? `${cursor.at}.${cursor.id}` : null };
}

/** Parses a `nextCursor` from `paginateByTime`. */
export function parseTimeCursor(cursor: string | undefined): TimeCursor | undefined {
  if (cursor === undefined) return undefined;
  const [, timestamp, id] = /^(\d{1,15})\.([\w.-]+)$/.exec(cursor) ?? [];
  if (!timestamp || !id) throw createFieldError('cursor', 'Expected the nextCursor of an earlier page');
  return { at: Number(timestamp), id };
}

/** The SQL condition for rows older than `cursor`. Without a cursor, it matches all rows. */
export function buildCursorCondition(
  cursor: TimeCursor | undefined,
  timeColumn: string,
  idColumn: string,
): RawBuilder<boolean> {
  if (!cursor) return sql<boolean>`true`;
  return sql<boolean>`(${sql.ref(timeColumn)}, ${sql.ref(idColumn)}) < (${cursor.at}, ${cursor.id})`;
}
