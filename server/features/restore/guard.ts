import { RecoveryPendingError } from '../../catalog/catalog.ts';
import type { Background } from '../../platform/background/background.ts';
import type { RestoreDetector } from './detector.ts';
import { createRecovery, type RecoveryDependencies } from './recovery.ts';

export interface RestoreGuardDependencies extends RecoveryDependencies {
  background: Background;
}

const WATERMARK_INTERVAL_MS = 1_000;

/**
 * Advances the watermark when calls or the catalog change, at most once in `WATERMARK_INTERVAL_MS`. Returns a function
 * that flushes the changes since the last update.
 */
function startWatermarkUpdates(
  { store, background }: RestoreGuardDependencies,
  detector: RestoreDetector,
): () => Promise<unknown> {
  let hasChanges = false;
  let isThrottled = false;
  let lastUpdate: Promise<unknown> = Promise.resolve();

  function flushChanges(): Promise<unknown> {
    isThrottled = hasChanges;
    hasChanges = false;
    if (!isThrottled) return lastUpdate;
    // Serialized, so that the recorded value never decreases.
    const previousUpdate = lastUpdate;
    lastUpdate = background.run('watermark', () => previousUpdate.then(detector.advanceWatermark));
    return lastUpdate;
  }

  for (const topic of ['calls', 'catalog'] as const)
    store.subscribe(topic, () => {
      hasChanges = true;
      if (!isThrottled && !background.isDraining) void flushChanges();
    });
  background.runPeriodically(WATERMARK_INTERVAL_MS, 'watermark', flushChanges);
  return flushChanges;
}

/**
 * Makes every read of the catalog, and so every start of a call or a turn, check first that the database was not
 * restored. The check is installed synchronously; the promise resolves once any recovery is finished.
 */
export async function startRestoreGuard(
  dependencies: RestoreGuardDependencies,
  detector: RestoreDetector,
): Promise<{ close(): Promise<unknown> }> {
  const { store, catalog, background } = dependencies;
  const recovery = createRecovery(dependencies, detector);
  let runningRecovery: Promise<void> | undefined;

  function startRecovery(): Promise<void> {
    runningRecovery ??= background.track(
      recovery.run().finally(() => {
        runningRecovery = undefined;
      }),
    );
    return runningRecovery;
  }

  catalog.setRestoreGuard({
    recover: startRecovery,
    async assertNotRestored(source, stored, cached) {
      if (recovery.ownsTransaction(source)) return;
      if ((await detector.getStatus(source, stored, cached)) === 'current') return;
      // Not awaited: the recovery needs the locks that the caller's transaction holds.
      if (!runningRecovery) void background.run('recovery', startRecovery);
      throw new RecoveryPendingError();
    },
  });
  // Open event streams still show what the database held before the restore.
  let { restoredAt } = catalog.current;
  catalog.onChange((snapshot) => {
    if (snapshot.restoredAt === restoredAt) return;
    restoredAt = snapshot.restoredAt;
    store.notifyAllSubscribers();
  });
  await catalog.refresh();
  // From here on, a copy made while the server was stopped is behind the original.
  await detector.advanceWatermark();
  return { close: startWatermarkUpdates(dependencies, detector) };
}
