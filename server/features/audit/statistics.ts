import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Statistics } from '../../../protocol/admin/statistics.ts';
import { CALL_STATES } from '../../../protocol/calls.ts';
import { IS_NOT_PREVIEW_READ } from '../../conversations/calls/preview-reads.ts';
import type { Database } from '../../platform/database/engine.ts';
import { DAY_MS } from './audit-log.ts';

type DailyStatistics = Statistics['days'][number];

const selectCallCount = (db: Database) =>
  db.selectFrom('calls').select(({ fn }) => fn.countAll<number>().as('count'));

export async function countCallsAwaitingStaff(db: Database): Promise<number> {
  const { count } = await selectCallCount(db).where('state', '=', 'awaiting_staff').executeTakeFirstOrThrow();
  return count;
}

async function countCallsByState(db: Database, dayStartMs: number): Promise<DailyStatistics['calls']> {
  const rows = await selectCallCount(db)
    .select('state')
    // Listing every state lets the index on state and creation time cover the query.
    .where('state', 'in', CALL_STATES)
    .where('created_at', '>=', dayStartMs)
    .where('created_at', '<', dayStartMs + DAY_MS)
    .where(IS_NOT_PREVIEW_READ)
    .groupBy('state')
    .execute();
  const counts = CALL_STATES.map((state) => [state, rows.find((row) => row.state === state)?.count ?? 0]);
  return Object.fromEntries(counts) as DailyStatistics['calls'];
}

/** Call and token counts for the last `dayCount` UTC days, oldest first, including today. */
export async function readDailyStatistics(db: Database, dayCount: number): Promise<DailyStatistics[]> {
  const today = Math.floor(Date.now() / DAY_MS);
  const usageRows = await db.selectFrom('usage').selectAll().orderBy('day', 'desc').limit(dayCount).execute();
  const days: DailyStatistics[] = [];
  for (let daysAgo = dayCount - 1; daysAgo >= 0; daysAgo--) {
    const dayStartMs = (today - daysAgo) * DAY_MS;
    const day = new Date(dayStartMs).toISOString().slice(0, 10);
    const usage = usageRows.find((row) => row.day === day);
    days.push({
      day,
      calls: await countCallsByState(db, dayStartMs),
      inputTokens: usage?.input_tokens ?? 0,
      outputTokens: usage?.output_tokens ?? 0,
    });
    // SQLite counts on the main thread.
    await yieldToEventLoop();
  }
  return days;
}
