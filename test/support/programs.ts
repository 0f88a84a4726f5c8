import { spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { waitUntil } from './wait.ts';

/** Whether tests that need these programs are skipped. Never in CI, where a missing program must fail. */
export const shouldSkipWithout = (...programs: string[]): boolean =>
  !process.env.CI && programs.some((program) => spawnSync(program, ['--version']).error);

/** Debian's libpq-dev installs `pg_config` without the server. */
export const shouldSkipWithoutPostgres = (): boolean =>
  shouldSkipWithout(`${spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim()}/initdb`);

async function isListening(port: number) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}

/** Starts a server program, and waits until it listens on loopback `port`. Resolves to a function that stops it. */
export async function startProgram(
  program: string,
  args: string[],
  port: number,
  options: SpawnOptions = {},
): Promise<() => Promise<void>> {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let output = '';
  child.stderr!.on('data', (data) => (output = output.slice(-2_000) + data));
  await once(child, 'spawn');
  const closed = once(child, 'close');
  await waitUntil(() => {
    if (child.exitCode !== null) throw new Error(`${program} exited with code ${child.exitCode}: ${output}`);
    return isListening(port);
  });
  return async () => {
    child.kill('SIGKILL');
    await closed;
  };
}
