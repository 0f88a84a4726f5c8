import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createConflictError } from '../errors.ts';
import { isSqliteError } from './sqlite-errors.ts';

/**
 * Acquires the lock that limits `dataDir` to one server, until the result is disposed. It is SQLite's lock on an
 * empty file, which the operating system releases however the process ends.
 */
export function acquireServerLock(dataDir: string): Disposable {
  const lockFile = new DatabaseSync(join(dataDir, 'server.lock'));
  try {
    lockFile.exec('pragma journal_mode = off; begin exclusive');
  } catch (error) {
    lockFile.close();
    if (!isSqliteError(error, 'busy')) throw error;
    throw createConflictError(
      `Another server is running on ${dataDir}. Stop it, or name another directory with --data. Several servers need PostgreSQL (DATABASE_URL).`,
    );
  }
  return lockFile;
}
