// The result of each MCP server's last check, and when the next is due. It is not in the catalog, whose writes take a global lock.
import type { McpCheck } from '../../../protocol/admin/mcp-servers.ts';
import type { Store } from '../../platform/database/store.ts';

export const CHECK_INTERVAL_MS = 15 * 60_000;

export interface CheckResult {
  error: string | null;
  warnings: string[];
}

export interface StoredCheck extends CheckResult {
  serverName: string;
  checkedAt: number | null;
  nextCheckAt: number;
  /** The number of consecutive checks that failed. */
  failureCount: number;
}

export async function readChecks({ db }: Store): Promise<StoredCheck[]> {
  const rows = await db.selectFrom('mcp_checks').selectAll().orderBy('server').execute();
  return rows.map((row) => {
    const { error = null, warnings = [] } = JSON.parse(row.result) as Partial<CheckResult>;
    const {
      server: serverName,
      checked_at: checkedAt,
      next_at: nextCheckAt,
      failure_count: failureCount,
    } = row;
    return { serverName, checkedAt, nextCheckAt, failureCount, error, warnings };
  });
}

export async function getLastCheck(store: Store, serverName: string): Promise<McpCheck> {
  const check = (await readChecks(store)).find((stored) => stored.serverName === serverName);
  return {
    checkedAt: check?.checkedAt ? new Date(check.checkedAt).toISOString() : null,
    error: check?.error ?? null,
    warnings: check?.warnings ?? [],
  };
}

/** Postpones the check of `serverName` by one interval if it is due. Of concurrent callers, one gets true. */
export async function claimCheck(store: Store, serverName: string): Promise<boolean> {
  const now = Date.now();
  const schedule = { next_at: now + CHECK_INTERVAL_MS };
  const claimedRow = await store.transact(({ db }) =>
    db
      .insertInto('mcp_checks')
      .values({ server: serverName, ...schedule, checked_at: null, failure_count: 0, result: '{}' })
      .onConflict((conflict) =>
        conflict.column('server').doUpdateSet(schedule).where('mcp_checks.next_at', '<=', now),
      )
      .returning('server')
      .executeTakeFirst(),
  );
  return !!claimedRow;
}

export function recordCheck(
  store: Store,
  serverName: string,
  { error, warnings }: CheckResult,
): Promise<void> {
  const now = Date.now();
  const columns = {
    checked_at: now,
    next_at: now + CHECK_INTERVAL_MS,
    result: JSON.stringify({ error, warnings }),
  };
  return store.transact(async ({ db, publish }) => {
    await db
      .insertInto('mcp_checks')
      .values({ server: serverName, ...columns, failure_count: error ? 1 : 0 })
      .onConflict((conflict) =>
        conflict.column('server').doUpdateSet((eb) => ({
          ...columns,
          failure_count: error ? eb('mcp_checks.failure_count', '+', 1) : 0,
        })),
      )
      .execute();
    publish('alerts');
  });
}

export async function deleteChecks(store: Store, serverNames: string[]): Promise<void> {
  if (serverNames.length)
    await store.transact(({ db }) =>
      db.deleteFrom('mcp_checks').where('server', 'in', serverNames).execute(),
    );
}
