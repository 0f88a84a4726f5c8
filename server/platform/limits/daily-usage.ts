// Counters by UTC day, for each requester and for all together.
import type { Database, QuerySource } from '../database/engine.ts';
import { prepareQuery } from '../database/prepared.ts';
import type { Tables } from '../database/tables.ts';
import type { ResourceUsage } from './fair-share.ts';

type DailyUsageRow = Tables['daily_usage'];
export type UsageKey = Omit<DailyUsageRow, 'amount'>;

const TOTAL_REQUESTER = 'total';
const DAY_MS = 86_400_000;

export const getUtcDay = (timestamp = Date.now()): string => new Date(timestamp).toISOString().slice(0, 10);
export const getMsUntilNextDay = (): number => DAY_MS - (Date.now() % DAY_MS);

const toResourceUsage = (rows: Pick<DailyUsageRow, 'requester' | 'amount'>[]): ResourceUsage => ({
  total: rows.find(({ requester }) => requester === TOTAL_REQUESTER)?.amount ?? 0,
  own: rows.find(({ requester }) => requester !== TOTAL_REQUESTER)?.amount ?? 0,
});

const selectRows = prepareQuery((db, { day, resource, requester }: UsageKey) =>
  db
    .selectFrom('daily_usage')
    .select(['requester', 'amount'])
    .where('day', '=', day)
    .where('resource', '=', resource)
    .where('requester', 'in', [TOTAL_REQUESTER, requester]),
);

// The total comes first, so that all transactions lock rows in the same order.
const upsertRows = prepareQuery((db, row: DailyUsageRow) =>
  db
    .insertInto('daily_usage')
    .values([{ ...row, requester: TOTAL_REQUESTER }, row])
    .onConflict((conflict) =>
      conflict
        .columns(['day', 'resource', 'requester'])
        .doUpdateSet((eb) => ({ amount: eb('daily_usage.amount', '+', eb.ref('excluded.amount')) })),
    )
    .returning(['requester', 'amount']),
);

export const readDailyUsage = async (source: QuerySource, key: UsageKey): Promise<ResourceUsage> =>
  toResourceUsage(await selectRows(source, key));

/** Returns the counters after the addition. They stay locked until the transaction ends. */
export const addDailyUsage = async (
  source: QuerySource,
  key: UsageKey,
  amount: number,
): Promise<ResourceUsage> => toResourceUsage(await upsertRows(source, { ...key, amount }));

export async function deletePastDailyUsage(db: Database): Promise<void> {
  await db.deleteFrom('daily_usage').where('day', '<', getUtcDay()).execute();
}
