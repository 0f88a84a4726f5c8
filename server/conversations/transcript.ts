// Reads a conversation's entries and calls in pages. Row sizes are read first, so that no page is unbounded.
import { sql } from 'kysely';
import type { Item } from '../../protocol/wire/events.ts';
import type { Database, QuerySource } from '../platform/database/engine.ts';
import { prepareQuery } from '../platform/database/prepared.ts';
import type { Tables } from '../platform/database/tables.ts';
import { createNotFoundError } from '../platform/errors.ts';
import { BYTES_PER_POINT } from '../platform/limits/pacer.ts';
import { selectCalls } from './call-repository.ts';
import { parseCallRow } from './calls/stored-call.ts';
import { toCallItem } from './calls/views.ts';
import { toEntryItem } from './entries.ts';
import { parseEntryRow, selectEntries, type EntryRow } from './stored-entry.ts';

/** The maximum stored bytes in one event or one page of history, unless a single row is larger. */
export const MAX_TRANSCRIPT_PAGE_BYTES = 128_000;
const MAX_ADMIN_PAGE_BYTES = 1_000_000;

/** The largest value of the `seq` and `rev` columns, which are 32-bit integers in PostgreSQL. */
export const MAX_INTEGER_COLUMN = 2 ** 31 - 1;

/** An entry or a call whose `data` has not been loaded. */
export interface RowSummary {
  table: 'entries' | 'calls';
  id: string;
  seq: number;
  bytes: number;
}

type ConversationHead = Pick<Tables['conversations'], 'visitor_id' | 'rev' | 'wake_at' | 'data'>;

/** Converts rows to transcript items, in sequence order. */
export function toItems(entryRows: EntryRow[], callRows: Tables['calls'][]): Item[] {
  return [
    ...entryRows.flatMap((row) => toEntryItem(parseEntryRow(row)) ?? []),
    // A preview read is never displayed. The widget needs it only in order to run it.
    ...callRows
      .map(parseCallRow)
      .filter(({ previewOf, runsOn }) => !previewOf || runsOn === 'browser')
      .map(toCallItem),
  ].sort((a, b) => a.seq - b.seq);
}

const selectHead = prepareQuery((db, id: string) =>
  db.selectFrom('conversations').select(['visitor_id', 'rev', 'wake_at', 'data']).where('id', '=', id),
);

/** Returns undefined until the visitor's first write creates it. Throws a 404 `ApiError` if it is another visitor's. */
export async function findOwnConversation(
  source: QuerySource,
  conversationId: string,
  visitorId: string,
): Promise<ConversationHead | undefined> {
  const [row] = await selectHead(source, conversationId);
  if (row && row.visitor_id !== visitorId) throw createNotFoundError('Conversation');
  return row;
}

function selectSummaries(db: Database, table: RowSummary['table'], conversationId: string) {
  return db
    .selectFrom(table)
    .select([sql.lit(table).as('table'), 'id', 'seq', sql<number>`octet_length(data)`.as('bytes')])
    .where('conversation_id', '=', conversationId);
}

/** Lists the rows with `start <= column < end`, in sequence order. */
export function listRows(
  db: Database,
  conversationId: string,
  column: 'seq' | 'rev',
  start: number,
  end: number,
): Promise<RowSummary[]> {
  const selectRange = (table: RowSummary['table']) =>
    selectSummaries(db, table, conversationId).where(column, '>=', start).where(column, '<', end);
  return selectRange('entries').unionAll(selectRange('calls')).orderBy('seq').execute();
}

export function listOpenCallsBefore(
  db: Database,
  conversationId: string,
  beforeSeq: number,
): Promise<RowSummary[]> {
  return selectSummaries(db, 'calls', conversationId)
    .where('seq', '<', beforeSeq)
    .where(sql.ref('expires_at'), 'is not', null)
    .execute();
}

export function sumBytes(rows: { bytes: number }[]): number {
  return rows.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Returns the pacer points for loading `byteCount` bytes of rows. A call is parsed twice, to keep its numbers exact. */
export function getLoadPoints(byteCount: number): number {
  return (4 * byteCount) / BYTES_PER_POINT;
}

/** Splits `rows` into consecutive pages of at most `maxBytes`. A larger row gets a page to itself. */
export function splitByBytes(rows: RowSummary[], maxBytes = MAX_TRANSCRIPT_PAGE_BYTES): RowSummary[][] {
  const pages: RowSummary[][] = [];
  let pageBytes = Infinity;
  for (const row of rows) {
    if (pageBytes + row.bytes > maxBytes) {
      pages.push([]);
      pageBytes = 0;
    }
    pages.at(-1)?.push(row);
    pageBytes += row.bytes;
  }
  return pages;
}

/**
 * Lists the latest rows before `beforeSeq`, newest first, within `size` sequence numbers and `maxBytes`. `more` is
 * the `beforeSeq` of the next older page, or 0 if there is none.
 */
export async function listRowsBefore(
  db: Database,
  conversationId: string,
  beforeSeq: number,
  { size, maxBytes = MAX_TRANSCRIPT_PAGE_BYTES }: { size: number; maxBytes?: number },
): Promise<{ rows: RowSummary[]; more: number }> {
  const startSeq = Math.max(1, beforeSeq - size);
  const rowsInRange = await listRows(db, conversationId, 'seq', startSeq, beforeSeq);
  const [rows = [], olderPage] = splitByBytes(rowsInRange.reverse(), maxBytes);
  const firstSeq = olderPage ? (rows.at(-1)?.seq ?? startSeq) : startSeq;
  return { rows, more: firstSeq > 1 ? firstSeq : 0 };
}

export async function loadRows(
  db: Database,
  conversationId: string,
  rows: RowSummary[],
): Promise<{ entryRows: EntryRow[]; callRows: Tables['calls'][] }> {
  const { entries, calls } = Object.groupBy(rows, ({ table }) => table);
  const listIds = (summaries: RowSummary[]) => summaries.map(({ id }) => id);
  return {
    entryRows: entries
      ? await selectEntries(db, conversationId).where('id', 'in', listIds(entries)).execute()
      : [],
    callRows: calls ? await selectCalls(db, conversationId).where('id', 'in', listIds(calls)).execute() : [],
  };
}

export async function loadItems(db: Database, conversationId: string, rows: RowSummary[]): Promise<Item[]> {
  const { entryRows, callRows } = await loadRows(db, conversationId, rows);
  return toItems(entryRows, callRows);
}

/** Loads one page for the admin API. The parameters and `more` are as for `listRowsBefore`. */
export async function loadItemsBefore(
  db: Database,
  conversationId: string,
  beforeSeq: number,
  { size }: { size: number },
): Promise<{ items: Item[]; more: number }> {
  const { rows, more } = await listRowsBefore(db, conversationId, beforeSeq, {
    size,
    maxBytes: MAX_ADMIN_PAGE_BYTES,
  });
  return { items: await loadItems(db, conversationId, rows), more };
}
