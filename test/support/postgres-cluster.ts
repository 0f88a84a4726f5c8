import { execFile, execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import getPort from 'get-port';

const readCommandOutput = (command: string, ...args: string[]) =>
  execFileSync(command, args, { encoding: 'utf8' }).trim();

/** A temporary directory, and the user to run in it: PostgreSQL and PgBouncer refuse to run as root. */
export function createUnprivilegedDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'syncanix-postgres-'));
  const user =
    process.getuid?.() === 0
      ? {
          uid: Number(readCommandOutput('id', '-u', 'postgres')),
          gid: Number(readCommandOutput('id', '-g', 'postgres')),
        }
      : undefined;
  if (user) chownSync(directory, user.uid, user.gid);
  return { directory, user };
}

/** Starts a temporary PostgreSQL cluster on loopback, with the programs in `pg_config --bindir`. */
export async function startCluster() {
  const binDirectory = readCommandOutput('pg_config', '--bindir');
  const { directory, user } = createUnprivilegedDirectory();
  const runProgram = (program: string, ...args: string[]) =>
    promisify(execFile)(join(binDirectory, program), ['-D', join(directory, 'data'), ...args], {
      ...user,
      cwd: directory,
    });
  const port = await getPort({ host: '127.0.0.1' });
  const startPostgres = () =>
    runProgram(
      'pg_ctl',
      '-l',
      join(directory, 'log'),
      '-o',
      `-p ${port} -h 127.0.0.1 -k ${directory}`,
      '-w',
      'start',
    );
  const stopPostgres = () => runProgram('pg_ctl', '-m', 'immediate', '-w', 'stop');

  await runProgram('initdb', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync');
  await startPostgres();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    /** Stops the cluster without a checkpoint, and restarts it through crash recovery. */
    crash: () => stopPostgres().then(startPostgres),
    async close() {
      await stopPostgres();
      rmSync(directory, { recursive: true });
    },
  };
}
