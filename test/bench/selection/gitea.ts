import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { isGiteaInstalled, startGitea } from '../../../examples/gitea/gitea.ts';
import { createSupervisor } from '../../../examples/gitea/programs.ts';

/** Starts the `gitea` on PATH, on loopback, and returns its OpenAPI document. Undefined if there is none. */
export async function fetchGiteaDocument(): Promise<string | undefined> {
  if (!isGiteaInstalled()) return undefined;
  await using directory = await mkdtempDisposable(join(tmpdir(), 'gitea-'));
  await using supervisor = createSupervisor();
  const gitea = await startGitea(supervisor, directory.path, await getPort({ host: '127.0.0.1' }));
  return await (await fetch(`${gitea.url}/swagger.v1.json`)).text();
}
