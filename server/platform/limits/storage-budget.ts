import type { Settings } from '../../../protocol/admin/settings.ts';
import { ApiError } from '../errors.ts';
import type { QuerySource } from '../database/engine.ts';
import type { Store } from '../database/store.ts';
import { addDailyUsage, getMsUntilNextDay, getUtcDay, readDailyUsage, type UsageKey } from './daily-usage.ts';
import { getRemainingShare } from './fair-share.ts';
import type { NotifyOwner } from './limit-alerts.ts';
import type { Requester } from './requesters.ts';

/** Enforces `limits.storageMegabytesPerDay`, and each requester's share of it. */
export interface StorageBudget {
  /** Whether `requester` may add `bytes` to the database today. If not, the owner is alerted. */
  hasCapacity(source: QuerySource, requester: Requester, bytes: number): Promise<boolean>;
  /** Counts `bytes` as stored. A negative number reverts a write that did not commit. */
  add(requester: Requester, bytes: number): void;
  /** Adds the counts in memory to the database. */
  flush(): Promise<void>;
}

interface StorageBudgetDependencies {
  store: Store;
  getLimits(): Settings['limits'];
  notifyOwner: NotifyOwner;
}

export const createDailyLimitError = (): ApiError =>
  new ApiError(
    429,
    'daily_limit',
    'This user or address has stored its share of limits.storageMegabytesPerDay. The limit resets at midnight UTC.',
    { retryAfterMs: getMsUntilNextDay() },
  );

const getKey = (requester: Requester): UsageKey => ({ day: getUtcDay(), resource: 'bytes', requester });

/** Bytes are summed in memory and flushed often, so that not every write has to lock the total's row. */
export function createStorageBudget({
  store,
  getLimits,
  notifyOwner,
}: StorageBudgetDependencies): StorageBudget {
  const unsaved = new Map<Requester, number>();
  let unsavedTotal = 0;

  function addBytes(requester: Requester, bytes: number): void {
    const sum = (unsaved.get(requester) ?? 0) + bytes;
    if (sum) unsaved.set(requester, sum);
    else unsaved.delete(requester);
    unsavedTotal += bytes;
  }

  return {
    add: addBytes,

    async hasCapacity(source, requester, bytes) {
      const megabytes = getLimits().storageMegabytesPerDay;
      const saved = await readDailyUsage(source, getKey(requester));
      const share = { total: saved.total + unsavedTotal, own: saved.own + (unsaved.get(requester) ?? 0) };
      if (bytes <= getRemainingShare(share, megabytes * 1e6)) return true;
      notifyOwner(
        'storage_budget',
        `A user, or the guests of one address, reached their share of today’s ${megabytes.toLocaleString('en')} MB of storage, which is a tenth at most. Their messages are refused until midnight UTC. You can raise the limit in Settings.`,
      );
      return false;
    },

    async flush() {
      const batch = [...unsaved];
      if (!batch.length) return;
      await store.transact(async (tx) => {
        for (const [requester, bytes] of batch) await addDailyUsage(tx, getKey(requester), bytes);
      });
      for (const [requester, bytes] of batch) addBytes(requester, -bytes);
    },
  };
}
