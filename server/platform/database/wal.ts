import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { sql } from 'kysely';
import { createConflictError } from '../errors.ts';
import type { Database } from './engine.ts';

export const BUSY_TIMEOUT_MS = 10_000;

/** The header's "file format write version", from sqlite.org/fileformat.html. In WAL mode it is 2. */
const WRITE_VERSION_OFFSET = 18;
const ROLLBACK_JOURNAL_VERSION = 1;

function readWriteVersion(databasePath: string): number | undefined {
  const descriptor = openSync(databasePath, 'r');
  const version = Buffer.alloc(1);
  try {
    readSync(descriptor, version, { position: WRITE_VERSION_OFFSET });
    return version[0];
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Throws if a backup, which is never in WAL mode, was copied over a database that left its write-ahead log behind.
 * SQLite would apply that log to the backup, and corrupt it.
 */
export function assertNoForeignWal(databasePath: string): void {
  const walPath = `${databasePath}-wal`;
  const hasWal = !!statSync(walPath, { throwIfNoEntry: false })?.size;
  if (hasWal && readWriteVersion(databasePath) === ROLLBACK_JOURNAL_VERSION)
    throw createConflictError(
      `${databasePath} is a backup, but ${walPath} belongs to the database that it replaced. Delete that file, or restore into an empty directory.`,
    );
}

/**
 * Checkpoints SQLite's write-ahead log and empties it. Returns false at once if another process holds an older
 * snapshot, as a backup does: waiting for it would block the event loop.
 */
export function truncateWal(db: Database): Promise<boolean> {
  return db.connection().execute(async (connection) => {
    const setBusyTimeout = (ms: number) => sql.raw(`pragma busy_timeout = ${ms}`).execute(connection);
    await setBusyTimeout(0);
    try {
      const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(connection);
      return rows[0]?.busy === 0;
    } finally {
      await setBusyTimeout(BUSY_TIMEOUT_MS);
    }
  });
}

export interface WalPurge {
  /** Removes deleted rows from the database's files. If it returns false or throws, the purge stays pending. */
  run(): Promise<boolean>;
  /** Runs a pending purge. */
  retry(): Promise<void>;
}

/** The write-ahead log, and the pages that it has not yet replaced, hold deleted rows until it is truncated. */
export function createWalPurge(db: Database): WalPurge {
  // The previous process may have ended with a purge pending.
  let isPending = true;

  async function purgeWal(): Promise<boolean> {
    isPending = true;
    isPending = !(await truncateWal(db));
    return !isPending;
  }

  return {
    run: purgeWal,
    async retry() {
      if (isPending) await purgeWal();
    },
  };
}
