import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createApiClient } from './api-client.ts';
import type { Program, Supervisor } from './programs.ts';

export interface Syncanix {
  url: string;
  /** Imports Gitea's API as tools, and applies catalog.yaml. */
  configure(giteaClientId: string): Promise<void>;
}

/** An entry of an import's dry run. `operation` is a method and a path. */
interface Operation {
  operation: string;
  tags: string[];
}

const CLI_PATH = join(import.meta.dirname, '../../dist/server/cli.js');
const CATALOG_PATH = join(import.meta.dirname, 'catalog.yaml');
/** The shell may be configured for a real installation, so only the model's variables are inherited. */
const MODEL_VARIABLE = /^(SYNCANIX_(FALLBACK_|EMBEDDING_)?MODEL|OPENAI_|ANTHROPIC_|GOOGLE_)/;

/** Gitea's tags are also its scopes. These match `SCOPE` in oauth.js, so the model gets no tool that always fails. */
const WRITABLE_TAGS = ['issue', 'repository', 'notification'];
const READABLE_TAGS = [...WRITABLE_TAGS, 'organization', 'user'];

const isInScope = ({ operation, tags }: Operation): boolean =>
  tags.every((tag) => (operation.startsWith('GET ') ? READABLE_TAGS : WRITABLE_TAGS).includes(tag));

/** Starts `syncanix serve` on loopback, with its data in `directory`. */
export async function startSyncanix(
  supervisor: Supervisor,
  directory: string,
  port: number,
  giteaUrl: string,
): Promise<Syncanix> {
  const url = `http://127.0.0.1:${port}`;
  const adminToken = randomUUID();
  const program: Program = {
    name: 'Syncanix',
    command: [process.execPath, CLI_PATH],
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => MODEL_VARIABLE.test(name))),
      SYNCANIX_ADMIN_TOKEN: adminToken,
      SYNCANIX_LOG_LEVEL: 'warn',
      // The server fetches Gitea's OpenAPI document and JWKS, which are on a private address here.
      SYNCANIX_PRIVATE_HOSTS: new URL(giteaUrl).host,
    },
  };
  await supervisor.startServer(program, ['serve', `--port=${port}`, `--data=${directory}`], `${url}/healthz`);

  async function importTools(): Promise<void> {
    const admin = createApiClient(`${url}/api`, `Bearer ${adminToken}`);
    // With a path as `baseUrl`, the tools run in the browser, where the page adds the user's access token.
    const source = { name: 'gitea', url: `${giteaUrl}/swagger.v1.json`, baseUrl: '/api/v1' };
    const preview = await admin<{ operations: Operation[] }>('POST', '/openapi', { ...source, dryRun: true });
    const operations = preview.operations.filter(isInScope).map(({ operation }) => operation);
    await admin('POST', '/openapi', { ...source, operations });
  }

  return {
    url,
    async configure(giteaClientId) {
      await importTools();
      const env = { ...program.env, GITEA_URL: giteaUrl, GITEA_CLIENT_ID: giteaClientId };
      await supervisor.runCommand({ ...program, env }, ['apply', CATALOG_PATH, `--data=${directory}`]);
    },
  };
}
