import type { Logger } from '../logger.ts';
import {
  CHANGED,
  createSubscriberRegistry,
  type PubSub,
  type PubSubEvent,
  type PubSubMessage,
  type Topic,
} from '../pubsub.ts';
import type { DatabaseEngine, QuerySource } from './engine.ts';
import { migrateDatabase } from './migrate.ts';
import { markRestored } from './restore-marks.ts';
import { createWalPurge, type WalPurge } from './wal.ts';

/** Inside a transaction, query only through its `db` and await no other I/O: SQLite has one connection. */
export interface Transaction extends QuerySource {
  /** Whether a read must request a row lock. SQLite serializes transactions, and has no row locks. */
  locksRows: boolean;
  /** Publishes `event` to all servers if the transaction commits. The default is `CHANGED`. */
  publish(topic: Topic, event?: PubSubEvent): void;
  /** Runs `effect` after the commit, before local subscribers are notified. */
  afterCommit(effect: () => void): void;
}

/** The database, and the pubsub between the servers that share it. */
export interface Store extends QuerySource, PubSub, AsyncDisposable {
  locksRows: boolean;
  /** Set only for SQLite. */
  walPurge?: WalPurge;
  /** Runs `work` in a transaction, and resolves once it is durable. Rolls back if `work` throws. */
  transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
  createRateLimiter: DatabaseEngine['createRateLimiter'];
  close(): Promise<void>;
}

interface StoreOptions {
  dataDir: string;
  /** A PostgreSQL URL. Without one, the database is a SQLite file in `dataDir`. */
  url?: string;
  log: Logger;
}

/** Opens the database and applies pending migrations. */
export async function openStore({ dataDir, url, log }: StoreOptions): Promise<Store> {
  const subscribers = createSubscriberRegistry();
  const engine = url
    ? await (await import('./postgres.ts')).openPostgres(url, subscribers, log)
    : (await import('./sqlite.ts')).openSqlite(dataDir);
  try {
    await migrateDatabase(engine.db);
    if (engine.isBackup) await markRestored(engine.db);
  } catch (error) {
    await engine.close();
    throw error;
  }

  const { dialect } = engine;
  const locksRows = dialect === 'postgres';

  return {
    dialect,
    db: engine.db,
    locksRows,
    walPurge: dialect === 'sqlite' ? createWalPurge(engine.db) : undefined,
    createRateLimiter: engine.createRateLimiter,
    close: engine.close,
    [Symbol.asyncDispose]: engine.close,
    subscribe: subscribers.subscribe,
    notifyAllSubscribers: subscribers.notifyAll,

    publish(topic, event = CHANGED) {
      subscribers.deliver([topic, event]);
      engine.broadcast([topic, event]);
    },

    async transact(work) {
      const messages: PubSubMessage[] = [];
      const effects: (() => void)[] = [];
      function queueMessage(topic: Topic, event = CHANGED): void {
        const isDuplicate = messages.some((message) => message[0] === topic && message[1] === event);
        if (!isDuplicate) messages.push([topic, event]);
      }

      const result = await engine.transaction(
        (db) =>
          work({
            db,
            dialect,
            locksRows,
            publish: queueMessage,
            afterCommit: (effect) => effects.push(effect),
          }),
        messages,
      );
      for (const effect of effects) effect();
      for (const message of messages) subscribers.deliver(message);
      return result;
    },
  };
}
