import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { startShop, type RunningShop, type ShopOptions } from '../../demo-site/start.ts';
import { generateKey } from '../catalog/secrets/keys.ts';
import { startServer, type RunningServer, type ServerOptions } from '../app/start.ts';
import { issueDemoLink } from '../features/team/links.ts';
import { parseCommandArgs, waitForStopSignal } from './command.ts';

interface RunningDemo {
  shop: RunningShop;
  server: RunningServer;
  close(graceMs?: number): Promise<void>;
}

const HOST = '127.0.0.1';

/** The shell may be configured for a real installation, whose database and secrets the demo must not touch. */
const INHERITED_VARIABLES =
  /^(OPENAI_|ANTHROPIC_|GOOGLE_|SYNCANIX_(MODEL|ADMIN_TOKEN|PRIVATE_HOSTS|LOG_LEVEL))/;

function loadOrCreateShopKey(dataDir: string): string {
  const file = join(dataDir, 'shop.key');
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, generateKey(), { mode: 0o600 });
  return readFileSync(file, 'utf8').trim();
}

/** Starts the demo shop, and a server that is configured with its tools. */
export async function launchDemo(
  options: Omit<ServerOptions, 'host'>,
  shopOptions: ShopOptions,
): Promise<RunningDemo> {
  const inheritedEnv = Object.fromEntries(
    Object.entries(options.env).filter(([name]) => INHERITED_VARIABLES.test(name)),
  );
  const shop = await startShop({ ...shopOptions, key: loadOrCreateShopKey(options.dataDir) });
  const env = {
    SYNCANIX_LOG_LEVEL: 'warn',
    ...inheritedEnv,
    SYNCANIX_ADMIN_TOKEN: inheritedEnv.SYNCANIX_ADMIN_TOKEN || generateKey(),
    SYNCANIX_PRIVATE_HOSTS: `${shop.host},${inheritedEnv.SYNCANIX_PRIVATE_HOSTS ?? ''}`,
  };
  let server: RunningServer | undefined;
  async function closeDemo(graceMs?: number): Promise<void> {
    await server?.close(graceMs);
    await shop.close();
  }
  try {
    server = await startServer({ ...options, host: HOST, env });
    await shop.connect(server.url, env.SYNCANIX_ADMIN_TOKEN);
    return { shop, server, close: closeDemo };
  } catch (error) {
    await closeDemo(0);
    throw error;
  }
}

export async function runCommand(args: string[]): Promise<void> {
  const { dataDir } = parseCommandArgs(args, { defaultDataDir: '.syncanix/demo' });
  const stopSignal = waitForStopSignal();
  const { shop, server, close } = await launchDemo(
    { dataDir, env: process.env, port: await getPort({ host: HOST, port: 8787 }) },
    { port: await getPort({ host: HOST, port: 8788 }) },
  );
  const model = server.services.env.SYNCANIX_MODEL ?? server.services.catalog.current.settings.model.name;
  console.log(`
The Syncanix demo is running. Ctrl+C stops it.

  Shop     ${shop.url}
  Console  ${await issueDemoLink(server.services)}
  Model    ${model ?? 'none, so the assistant is in command mode. SYNCANIX_MODEL sets one.'}
  Data     ${dataDir}

Open the shop and ask for two blue mugs. The console link signs you in, once; each start prints a new one.`);
  await stopSignal;
  await close(2_000);
}
