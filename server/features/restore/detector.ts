import { compareHeads, type CatalogHead } from '../../catalog/snapshot.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Store } from '../../platform/database/store.ts';
import type { QuerySource } from '../../platform/database/engine.ts';
import { prepareQuery } from '../../platform/database/prepared.ts';
import { buildFingerprintExpression } from './fingerprint.ts';
import { createFileWatermarkStore, createMemoryWatermarkStore, isWatermarkBehind } from './watermark.ts';

/** `restored`: no server has begun the recovery. `recovering`: one has, and it is not finished. */
export type DatabaseStatus = 'current' | 'restored' | 'recovering';

export interface RestoreDetector {
  /** `cached` is the catalog head that this process had before it read `stored` from `source`. */
  getStatus(source: QuerySource, stored: CatalogHead, cached: CatalogHead): Promise<DatabaseStatus>;
  /** Stores the actual fingerprint, so that the database is the original from now on. */
  storeFingerprint(source: QuerySource): Promise<void>;
  /** Increments the watermark, and stores the fingerprint if the database has none. */
  advanceWatermark(): Promise<void>;
}

export interface RestoreDetectorDependencies {
  store: Store;
  catalog: Catalog;
  dataDir: string;
}

function isCatalogRolledBack(stored: CatalogHead, cached: CatalogHead): boolean {
  const order = compareHeads(stored, cached);
  return order < 0 || (order === 0 && stored.changeId !== cached.changeId);
}

/** Distinguishes a database that was copied or rolled back from one that was only restarted. */
export async function createRestoreDetector({
  store,
  catalog,
  dataDir,
}: RestoreDetectorDependencies): Promise<RestoreDetector> {
  const actualFingerprint = await buildFingerprintExpression(store, dataDir);
  const watermarkStore =
    store.dialect === 'sqlite' ? createFileWatermarkStore(dataDir) : createMemoryWatermarkStore();
  const selectState = prepareQuery((db) =>
    db.selectFrom('database_state').selectAll().select(actualFingerprint.as('actualFingerprint')),
  );
  // A database with no fingerprint is new, from release 0.1.0, or marked as moved. Any watermark file is not its own.
  let ignoresWatermark = (await selectState(store))[0]?.fingerprint === null;

  return {
    async getStatus(source, stored, cached) {
      const lastCommitted = ignoresWatermark ? undefined : watermarkStore.get();
      const [state] = await selectState(source);
      const isRestored =
        !state ||
        (state.fingerprint !== null && state.fingerprint !== state.actualFingerprint) ||
        isCatalogRolledBack(stored, cached) ||
        (lastCommitted &&
          isWatermarkBehind({ restoredAt: stored.restoredAt, value: state.watermark }, lastCommitted));
      if (isRestored) return 'restored';
      return state.recovering ? 'recovering' : 'current';
    },

    async storeFingerprint({ db }) {
      await db.updateTable('database_state').set({ fingerprint: actualFingerprint }).execute();
    },

    async advanceWatermark() {
      const watermark = await store.transact(async (tx) => {
        // Throws after a rollback, which the increment would otherwise hide.
        const { restoredAt } = await catalog.getLockedSnapshot(tx);
        const { watermark: value } = await tx.db
          .updateTable('database_state')
          .set((eb) => ({
            watermark: eb('watermark', '+', 1),
            fingerprint: eb.fn.coalesce('fingerprint', actualFingerprint),
          }))
          .returning('watermark')
          .executeTakeFirstOrThrow();
        return { restoredAt, value };
      });
      ignoresWatermark = false;
      watermarkStore.set(watermark);
    },
  };
}
