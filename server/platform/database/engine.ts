import type { Kysely } from 'kysely';
import type { RateLimiterAbstract } from 'rate-limiter-flexible';
import type { PubSubMessage } from '../pubsub.ts';
import type { Tables } from './tables.ts';

export type Database = Kysely<Tables>;
export type Dialect = 'sqlite' | 'postgres';

/** The store, or one of its transactions. */
export interface QuerySource {
  db: Database;
  dialect: Dialect;
}

/** Everything that differs between SQLite and PostgreSQL. */
export interface DatabaseEngine extends QuerySource {
  /** True if this is the first time that the database is opened since `syncanix backup` wrote it. */
  isBackup?: boolean;
  /** Resolves once `work` is durable. `work` appends to `messages`, which other servers receive on commit. */
  transaction<T>(work: (db: Database) => Promise<T>, messages: PubSubMessage[]): Promise<T>;
  /** Sends `message` to the other servers, outside any transaction. */
  broadcast(message: PubSubMessage): void;
  /** A fixed-window counter that all servers share. */
  createRateLimiter(name: string, points: number, windowSeconds: number): RateLimiterAbstract;
  close(): Promise<void>;
}
