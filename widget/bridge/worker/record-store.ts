import { createStore, update } from 'idb-keyval';
import { onAbort, withTimeout } from '../../platform/timeouts.ts';
import {
  fromStoredRecord,
  toStoredRecord,
  type StoredVisitorRecord,
  type VisitorRecord,
} from './visitor-record.ts';

/** In some private browsing modes, opening a database neither succeeds nor fails. */
const TRANSACTION_TIMEOUT_MS = 2_000;

type RecordTransform = (record?: VisitorRecord) => VisitorRecord | undefined;

/** Reads and writes the record in one transaction, so that concurrent tabs agree. Never rejects for lack of storage. */
export type UpdateRecord = (transform: RecordTransform) => Promise<void>;

/** Opens the record for `server`. Once IndexedDB has failed or timed out, the record is kept in memory instead. */
export function openRecordStore(server: string, lifetimeSignal: AbortSignal): UpdateRecord {
  const store = createStore('syncanix', 'visitors');
  let lastRecord: VisitorRecord | undefined;
  let isDatabaseUsable = true;

  onAbort(lifetimeSignal, async () => {
    if (isDatabaseUsable)
      await store('readonly', ({ transaction }) => transaction.db.close()).catch(() => {});
  });

  async function updateDatabase(transform: RecordTransform) {
    await update<StoredVisitorRecord | undefined>(
      server,
      (stored) => {
        // The transaction started after its timeout, and `transform` was already applied in memory.
        if (!isDatabaseUsable) return stored;
        lastRecord = transform(stored && fromStoredRecord(stored));
        return lastRecord && toStoredRecord(lastRecord, stored);
      },
      store,
    );
    return true;
  }

  return async (transform) => {
    if (isDatabaseUsable) {
      const isCommitted = await withTimeout(
        TRANSACTION_TIMEOUT_MS,
        lifetimeSignal,
        updateDatabase(transform),
      ).catch(() => false);
      if (isCommitted) return;
    }
    isDatabaseUsable = false;
    lastRecord = transform(lastRecord);
  };
}
