import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ShopOptions } from '../../demo-site/start.ts';
import { startServer, type RunningServer } from '../../server/app/start.ts';
import { launchDemo } from '../../server/cli/demo.ts';
import { issueDemoLink } from '../../server/features/team/links.ts';
import { ADMIN_TOKEN, createAdminClient } from './server.ts';

export type Demo = Awaited<ReturnType<typeof startDemo>>;

/**
 * Starts the shop and a seeded server, as `syncanix demo` does, in this process and on free ports. `env` may
 * configure a model. `close` removes the data, unless `dataDir` is set.
 */
export async function startDemo({
  env = {},
  dataDir,
  ...shopOptions
}: { env?: Record<string, string>; dataDir?: string } & ShopOptions = {}) {
  const directory = dataDir ?? mkdtempSync(join(tmpdir(), 'syncanix-demo-'));
  const { shop, server, close } = await launchDemo(
    { dataDir: directory, port: 0, env: { SYNCANIX_ADMIN_TOKEN: ADMIN_TOKEN, ...env } },
    shopOptions,
  );
  let restartedServer: RunningServer | undefined;
  return {
    shop,
    server,
    admin: createAdminClient(server.url),
    /** A one-time link that signs the owner in at /tools. */
    createConsoleLink: () => issueDemoLink(server.services),
    /** Replaces the server with one that has the variables `nextEnv`. The shop and its sessions are kept. */
    async restartServer(nextEnv: Record<string, string>) {
      await (restartedServer ?? server).close(0);
      restartedServer = await startServer({
        dataDir: directory,
        host: '127.0.0.1',
        port: Number(new URL(server.url).port),
        env: {
          SYNCANIX_ADMIN_TOKEN: ADMIN_TOKEN,
          SYNCANIX_PRIVATE_HOSTS: shop.host,
          SYNCANIX_LOG_LEVEL: 'warn',
          ...nextEnv,
        },
      });
    },
    async close() {
      await restartedServer?.close(0);
      await close(0);
      if (!dataDir) rmSync(directory, { recursive: true, force: true });
    },
  };
}
