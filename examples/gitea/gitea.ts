import { spawnSync } from 'node:child_process';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createApiClient, type ApiClient } from './api-client.ts';
import type { Program, Supervisor } from './programs.ts';

export interface Gitea {
  url: string;
  /** Creates a user who is not an administrator, and returns a client that acts as them. */
  createUser(username: string, password: string): Promise<ApiClient>;
  /** Registers the assistant as an OAuth application of `owner`, adds it to every page, and returns its client ID. */
  installAssistant(owner: ApiClient, syncanixUrl: string): Promise<string>;
}

export const isGiteaInstalled = (): boolean => !spawnSync('gitea', ['--version']).error;

export const createGiteaClient = (giteaUrl: string, username: string, password: string): ApiClient =>
  createApiClient(`${giteaUrl}/api/v1`, `Basic ${btoa(`${username}:${password}`)}`);

/** Starts the `gitea` on PATH, on loopback, with all of its files in `directory`. */
export async function startGitea(supervisor: Supervisor, directory: string, port: number): Promise<Gitea> {
  const url = `http://127.0.0.1:${port}`;
  const customDirectory = join(directory, 'custom');
  const program: Program = {
    name: 'Gitea',
    // The flags override the paths that a packaged build has compiled in.
    command: [
      'gitea',
      '--work-path',
      directory,
      '--custom-path',
      customDirectory,
      '--config',
      join(customDirectory, 'conf/app.ini'),
    ],
    env: { PATH: process.env.PATH, HOME: directory },
  };

  /** Copies `path` from this example's custom/ to Gitea's, and replaces each `${NAME}` of `variables` in it. */
  async function installFile(path: string, variables: Record<string, string> = {}): Promise<void> {
    const target = join(customDirectory, path);
    await cp(join(import.meta.dirname, 'custom', path), target, { recursive: true });
    for (const [name, value] of Object.entries(variables))
      await writeFile(target, (await readFile(target, 'utf8')).replaceAll(`\${${name}}`, value));
  }

  await installFile('conf/app.ini', { GITEA_PORT: String(port) });
  await supervisor.startServer(program, ['web', '--quiet'], `${url}/api/healthz`);

  return {
    url,
    async createUser(username, password) {
      const flags = [`--username=${username}`, `--password=${password}`, `--email=${username}@example.com`];
      await supervisor.runCommand(program, [
        'admin',
        'user',
        'create',
        ...flags,
        '--must-change-password=false',
      ]);
      return createGiteaClient(url, username, password);
    },
    async installAssistant(owner, syncanixUrl) {
      const application = await owner<{ client_id: string }>('POST', '/user/applications/oauth2', {
        name: 'Gitea assistant',
        redirect_uris: [`${url}/assets/syncanix/callback.html`],
        confidential_client: false,
        // Each user consents once, instead of once for each token.
        skip_secondary_authorization: true,
      });
      await installFile('public');
      await installFile('templates/custom/footer.tmpl', {
        SYNCANIX_URL: syncanixUrl,
        GITEA_CLIENT_ID: application.client_id,
      });
      await supervisor.runCommand(program, ['manager', 'reload-templates']);
      return application.client_id;
    },
  };
}
