import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Kysely } from 'kysely';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import type { DatabaseEngine } from './engine.ts';
import { NodeSqliteDialect } from './sqlite-dialect.ts';
import { createGroupCommitter } from './sqlite-group-commit.ts';
import type { Tables } from './tables.ts';
import { assertNoForeignWal, BUSY_TIMEOUT_MS, truncateWal } from './wal.ts';

const PRAGMAS = [
  'journal_mode = wal',
  // A claim that was not synced could be granted again after a power failure.
  'synchronous = full',
  'foreign_keys = on',
  // Deleted rows must not remain in free pages.
  'secure_delete = on',
  // Random ids touch pages throughout the indexes. With larger limits, each is read and checkpointed less often.
  'cache_size = -32000',
  'wal_autocheckpoint = 8000',
];

export const getSqlitePath = (dataDir: string): string => join(dataDir, 'syncanix.db');

/** Opens the database in `dataDir`, or creates it with access for its owner only. */
export function openSqlite(dataDir: string): DatabaseEngine {
  const path = getSqlitePath(dataDir);
  closeSync(openSync(path, 'a', 0o600));
  assertNoForeignWal(path);
  const connection = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
  const readPragma = (name: string) => connection.prepare(`pragma ${name}`).get()?.[name];
  // Every release keeps its database in WAL mode, and `vacuum into` writes a copy that is not.
  const wasWithoutWal = readPragma('schema_version') !== 0 && readPragma('journal_mode') !== 'wal';
  for (const pragma of PRAGMAS) connection.exec(`pragma ${pragma}`);
  const db = new Kysely<Tables>({ dialect: new NodeSqliteDialect(connection) });

  return {
    dialect: 'sqlite',
    db,
    isBackup: wasWithoutWal && readPragma('journal_mode') === 'wal',
    transaction: createGroupCommitter(connection, db),
    // A SQLite database has only one server.
    broadcast() {},
    createRateLimiter: (keyPrefix, points, duration) =>
      new RateLimiterMemory({ keyPrefix, points, duration }),
    async close() {
      // Leaves a stopped server's database as a single file, which can be copied.
      await truncateWal(db).catch(() => {});
      await db.destroy();
    },
  };
}
