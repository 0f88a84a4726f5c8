import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createConflictError, createInvalidRequestError } from '../platform/errors.ts';
import { getKeyPath } from '../catalog/secrets/keys.ts';
import { getSqlitePath } from '../platform/database/sqlite.ts';
import { BUSY_TIMEOUT_MS } from '../platform/database/wal.ts';
import { parseCommandArgs, assertDatabaseExists } from './command.ts';

/** Writes a consistent copy of the database to the new file `targetPath`, and syncs it. */
function copyDatabase(sourcePath: string, targetPath: string): void {
  using source = new DatabaseSync(sourcePath, { timeout: BUSY_TIMEOUT_MS });
  try {
    writeFileSync(targetPath, '', { mode: 0o600 });
    source.prepare('vacuum into ?').run(targetPath);
    writeFileSync(targetPath, '', { flag: 'a', flush: true });
  } catch (error) {
    rmSync(targetPath, { force: true });
    throw error;
  }
}

/** Creates a data directory that `--data` can start from. It neither migrates nor blocks a running server. */
export async function runCommand(args: string[]): Promise<void> {
  const { dataDir, positionals } = parseCommandArgs(args, { positionalNames: ['DIRECTORY'] });
  const target = resolve(positionals[0] ?? '');
  if (process.env.DATABASE_URL)
    throw createInvalidRequestError('This is for SQLite. With DATABASE_URL, use pg_dump.');
  assertDatabaseExists(dataDir);
  mkdirSync(target, { recursive: true, mode: 0o700 });
  if (readdirSync(target).length) throw createConflictError(`${target} is not empty. Name a new directory.`);

  // Renamed only when complete, so that an interrupted backup can't be mistaken for a valid one.
  const partialPath = `${getSqlitePath(target)}.partial`;
  copyDatabase(getSqlitePath(dataDir), partialPath);
  const hasKey = existsSync(getKeyPath(dataDir));
  if (hasKey) copyFileSync(getKeyPath(dataDir), getKeyPath(target));
  renameSync(partialPath, getSqlitePath(target));
  console.log(
    `Backed up to ${target}. ${hasKey ? 'It holds the secret key, so keep it private.' : 'Opening it takes the same SYNCANIX_SECRET_KEY.'}`,
  );
}
