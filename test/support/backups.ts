import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Runs one of PostgreSQL's client programs, such as `pg_dump`. */
export async function runPostgresClient(program: string, ...args: string[]): Promise<void> {
  const binDirectory = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  await promisify(execFile)(join(binDirectory, program), args);
}

/** A temporary directory, which `close` removes. */
export function createTempDirectory(): { path: string; close(): void } {
  const path = mkdtempSync(join(tmpdir(), 'syncanix-'));
  return { path, close: () => rmSync(path, { recursive: true, force: true }) };
}
