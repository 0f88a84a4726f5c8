import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { packageRoot } from '../../server/platform/package-root.ts';
import { ADMIN_TOKEN, createAdminClient } from './server.ts';

const CLI_PATH = join(packageRoot, 'dist/server/cli.js');

/** Runs the built CLI until it exits, with `env` as its whole environment. */
export const runCli = (args: string[], env: object = {}) =>
  new Promise<{ code: number; output: string }>((resolve) =>
    execFile(
      process.execPath,
      [CLI_PATH, ...args],
      { env: { ...env }, maxBuffer: Infinity },
      (error, stdout, stderr) => resolve({ code: Number(error?.code ?? 0), output: stdout + stderr }),
    ),
  );

/** Runs the built `syncanix serve` in a child process, so that a test can kill it. */
export async function spawnServer({
  dataDir,
  env = {},
  port = 0,
  nodeFlags = [],
  cliPath = CLI_PATH,
}: {
  dataDir: string;
  env?: object;
  port?: number;
  nodeFlags?: string[];
  cliPath?: string;
}) {
  const child = spawn(
    process.execPath,
    [...nodeFlags, cliPath, 'serve', '--port', `${port}`, '--data', dataDir],
    {
      env: { SYNCANIX_ADMIN_TOKEN: ADMIN_TOKEN, ...env },
    },
  );
  const exited = once(child, 'exit').then(([code]) => code as number | null);
  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    let listeningUrl: string | undefined;
    const appendOutput = (bytes: Buffer) => {
      output = output.slice(-200_000) + bytes;
      listeningUrl ??= /listening on (\S+)\n/.exec(output)?.[1];
      if (listeningUrl) resolve(listeningUrl);
    };
    child.stdout.on('data', appendOutput);
    child.stderr.on('data', appendOutput);
    exited.then((code) => reject(new Error(`The server exited with code ${code}: ${output}`)), reject);
  });
  function kill(signal: NodeJS.Signals) {
    child.kill(signal);
    return exited;
  }
  return {
    url,
    pid: child.pid!,
    admin: createAdminClient(url),
    getOutput: () => output,
    exited,
    kill,
    close: () => kill('SIGKILL'),
  };
}
