// A tool's row in `quota_tools` is the lock on its charges and buckets. Row locks also work behind a pooler.
//
// Lock order: the conversation, the catalog, tools by name, then the daily usage counters. A transaction that is
// already past that point may only use `tryLockTool`, which never waits, so no wait for a tool can be part of a cycle.
import type { Database } from '../../platform/database/engine.ts';
import type { Transaction } from '../../platform/database/store.ts';
import type { Tables } from '../../platform/database/tables.ts';

type ToolRow = Tables['quota_tools'];

const selectToolRow = (db: Database, toolName: string) =>
  db.selectFrom('quota_tools').selectAll().where('tool', '=', toolName);

export const findToolRow = (db: Database, toolName: string): Promise<ToolRow | undefined> =>
  selectToolRow(db, toolName).executeTakeFirst();

/** Waits for the locks of `toolNames`, or of all tools if it is undefined. */
export async function lockTools({ db, locksRows }: Transaction, toolNames?: string[]): Promise<void> {
  if (!locksRows) return;
  await db
    .selectFrom('quota_tools')
    .select('tool')
    .$if(!!toolNames, (query) => query.where('tool', 'in', toolNames!))
    .orderBy('tool')
    .forUpdate()
    .execute();
}

/** Returns the tool's row, now locked. Returns undefined if it has none, or if another transaction holds the lock. */
export function tryLockTool({ db, locksRows }: Transaction, toolName: string): Promise<ToolRow | undefined> {
  return selectToolRow(db, toolName)
    .$if(locksRows, (query) => query.forUpdate().skipLocked())
    .executeTakeFirst();
}
