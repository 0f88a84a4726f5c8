import type { DatabaseSync } from 'node:sqlite';
import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { bindRequestId } from '../request-context.ts';
import type { Database } from './engine.ts';

interface QueuedTransaction {
  work(db: Database): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const MAX_BATCH_SIZE = 64;
/** Applied after a batch of more than 2 transactions, so that an idle server never waits. */
const GROUP_COMMIT_DELAY_MS = 12;

/**
 * Returns a function that runs a transaction. Concurrent transactions are committed as one batch, with one fsync.
 * Each has a savepoint, so its failure does not affect the others.
 */
export function createGroupCommitter(
  connection: DatabaseSync,
  db: Database,
): <T>(work: (db: Database) => Promise<T>) => Promise<T> {
  const queue: QueuedTransaction[] = [];
  let isCommitting = false;
  let nextBatchAt = 0;

  async function commitBatch(batch: QueuedTransaction[]): Promise<void> {
    // No caller learns its outcome before the batch is durable.
    const settlers: (() => void)[] = [];
    await db.transaction().execute(async (trx) => {
      for (const { work, resolve, reject } of batch) {
        connection.exec('savepoint batch_item');
        try {
          const result = await work(trx);
          settlers.push(() => resolve(result));
        } catch (error) {
          // Some errors, such as a full disk, roll back the whole batch.
          if (!connection.isTransaction) throw error;
          connection.exec('rollback to batch_item');
          settlers.push(() => reject(error));
        }
        connection.exec('release batch_item');
      }
    });
    for (const settle of settlers) settle();
  }

  /** Never rejects. */
  async function drainQueue(): Promise<void> {
    isCommitting = true;
    while (queue.length) {
      const delayMs = queue.length < MAX_BATCH_SIZE ? nextBatchAt - performance.now() : 0;
      await (delayMs > 0 ? sleep(delayMs) : yieldToEventLoop());
      const batch = queue.splice(0, MAX_BATCH_SIZE);
      await commitBatch(batch).catch((error: unknown) => batch.forEach(({ reject }) => reject(error)));
      if (batch.length > 2) nextBatchAt = performance.now() + GROUP_COMMIT_DELAY_MS;
    }
    isCommitting = false;
  }

  return <T>(work: (db: Database) => Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      queue.push({ work: bindRequestId(work), resolve, reject });
      if (!isCommitting) void drainQueue();
    });
}
