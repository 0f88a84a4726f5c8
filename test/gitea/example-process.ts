import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitUntil } from '../support/wait.ts';

const START_TIMEOUT_MS = 150_000;

/** Runs `npm run example:gitea`. `--ignore-scripts` skips only its `pre` script, so build dist/ first. */
export function spawnExample(env: object = {}) {
  const temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'example-'));
  const child = spawn('npm', ['run', '--ignore-scripts', 'example:gitea'], {
    env: { ...process.env, TMPDIR: temporaryDirectory.path, ...env },
    // Its own process group, as in a terminal.
    detached: true,
  });
  let output = '';
  let isClosed = false;
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  // The servers inherit these pipes, so `close` also means that both have exited.
  const closed = once(child, 'close').then(() => (isClosed = true));

  async function waitForExit() {
    await closed;
    const dataDirectories = readdirSync(temporaryDirectory.path).filter((name) =>
      name.startsWith('syncanix'),
    );
    temporaryDirectory.remove();
    return { code: child.exitCode, output, dataDirectories };
  }

  return {
    waitForExit,
    /** Resolves to what the example has printed for the user. */
    async waitUntilReady() {
      await waitUntil(() => {
        if (isClosed) throw new Error(`The example exited with code ${child.exitCode}: ${output}`);
        return output.includes('Sign in as');
      }, START_TIMEOUT_MS);
      const readField = (label: string) => new RegExp(`^  ${label} +([^\\s,]+)`, 'm').exec(output)![1]!;
      return {
        giteaUrl: new URL(readField('Gitea')).origin,
        syncanixUrl: readField('Console'),
        password: readField('Password'),
        output,
      };
    },
    /** Signals the process group, as Ctrl+C does. */
    interrupt() {
      if (!isClosed) process.kill(-child.pid!, 'SIGINT');
      return waitForExit();
    },
  };
}
