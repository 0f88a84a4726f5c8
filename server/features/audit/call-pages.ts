import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Expression, SqlBool } from 'kysely';
import { buildCursorCondition } from '../../platform/database/paging.ts';
import { parseCallRow } from '../../conversations/calls/stored-call.ts';
import type { Call } from '../../conversations/calls/call.ts';
import type { Database } from '../../platform/database/engine.ts';

/** A visitor can make one call hold over 200,000 characters, so a page is bounded by size as well as by count. */
export const MAX_PAGE_CHARACTERS = 4_000_000;
const BATCH_SIZE = 64;

interface CallPageQuery {
  conditions: Expression<SqlBool>[];
  /** Exclusive upper bound on the creation time and the ID. */
  before: { at: number; id: string } | undefined;
  limit: number;
  /** A further condition that SQL can't express. Calls that fail it don't count towards the page. */
  isIncluded?(call: Call): boolean;
}

/**
 * Reads calls, newest first, for `paginateByTime`: the page has `pageSize` calls at most, and `calls` holds one more
 * if another page follows. `pageSize` is below `limit` when the page reached `MAX_PAGE_CHARACTERS`.
 */
export async function readCallPage(
  db: Database,
  { conditions, before, limit, isIncluded = () => true }: CallPageQuery,
): Promise<{ calls: Call[]; pageSize: number }> {
  const batchSize = Math.min(limit + 1, BATCH_SIZE);
  const calls: Call[] = [];
  let characterCount = 0;
  let upperBound = before;
  for (;;) {
    const rows = await db
      .selectFrom('calls')
      .selectAll()
      .where(({ and }) => and(conditions))
      .where(buildCursorCondition(upperBound, 'created_at', 'id'))
      .orderBy('created_at', 'desc')
      .orderBy('id', 'desc')
      .limit(batchSize)
      .execute();
    for (const row of rows) {
      upperBound = { at: row.created_at, id: row.id };
      const call = parseCallRow(row);
      if (!isIncluded(call)) continue;
      calls.push(call);
      if (calls.length > limit || characterCount >= MAX_PAGE_CHARACTERS)
        return { calls, pageSize: calls.length - 1 };
      characterCount += row.data.length;
    }
    if (rows.length < batchSize) return { calls, pageSize: limit };
    // SQLite reads on the main thread, so yield to the event loop between batches.
    await yieldToEventLoop();
  }
}
