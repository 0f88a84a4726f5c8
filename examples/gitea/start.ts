// `npm run example:gitea`: starts Gitea and Syncanix on loopback, with new data in a temporary directory.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { isGiteaInstalled, startGitea } from './gitea.ts';
import { createSupervisor, type Supervisor } from './programs.ts';
import { seedGitea } from './seed.ts';
import { startSyncanix } from './syncanix.ts';

const INSTALL_HINT = `"gitea" is not on PATH. Install Gitea 1.25 and Git, and run this again:

  conda install --channel conda-forge gitea
  brew install gitea

Or download it: https://docs.gitea.com/installation/install-from-binary`;

const NO_MODEL_HINT = `none, so the assistant is in command mode: try "list my issues".
            To add one, set SYNCANIX_MODEL and its key (docs/models.md), or use the console.`;

async function startExample(supervisor: Supervisor, directory: string): Promise<void> {
  // Each falls back to a free port.
  const giteaPort = await getPort({ host: '127.0.0.1', port: 3000 });
  const syncanixPort = await getPort({ host: '127.0.0.1', port: 8787 });
  console.log('Starting Gitea and Syncanix…');
  const [gitea, syncanix] = await Promise.all([
    startGitea(supervisor, join(directory, 'gitea'), giteaPort),
    startSyncanix(supervisor, join(directory, 'syncanix'), syncanixPort, `http://127.0.0.1:${giteaPort}`),
  ]);

  const password = randomBytes(8).toString('hex');
  const maintainer = await gitea.createUser('maintainer', password);
  const contractor = await gitea.createUser('contractor', password);
  const clientId = await gitea.installAssistant(maintainer, syncanix.url);
  await Promise.all([syncanix.configure(clientId), seedGitea(maintainer, contractor)]);

  console.log(`
The Gitea example is running. Ctrl+C stops it and deletes its data.

  Gitea     ${gitea.url}/user/login
  Users     maintainer, who owns the private repository "billing", and contractor
  Password  ${password}
  Console   ${syncanix.url}, once you have created an account at the link above
  Model     ${process.env.SYNCANIX_MODEL || NO_MODEL_HINT}

Sign in as maintainer, open the chat in the corner, and authorize the assistant.`);
}

/** Runs until a termination signal. Rejects if a step fails or a server exits. */
async function runExample(): Promise<void> {
  if (!isGiteaInstalled()) throw new Error(INSTALL_HINT);
  await using directory = await mkdtempDisposable(join(tmpdir(), 'syncanix-gitea-'));
  await using supervisor = createSupervisor();
  const { signal } = supervisor;
  for (const signalName of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signalName, supervisor.stop);
  try {
    await startExample(supervisor, directory.path);
    if (!signal.aborted) await once(signal, 'abort');
  } catch (error) {
    // After an abort, a failed step is only its consequence.
    if (!signal.aborted) throw error;
  }
  if (signal.reason.name !== 'AbortError') throw signal.reason;
}

await runExample().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
