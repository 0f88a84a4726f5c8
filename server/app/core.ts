import { mkdirSync } from 'node:fs';
import type { DestinationStream } from 'pino';
import { openCatalog, type Catalog } from '../catalog/catalog.ts';
import { unlockVault } from '../catalog/secrets/unlock.ts';
import { acquireServerLock } from '../platform/database/server-lock.ts';
import { openStore, type Store } from '../platform/database/store.ts';
import { readEnvironment, type Environment, type EnvironmentVariables } from '../platform/environment.ts';
import { createLogger, type Logger } from '../platform/logger.ts';
import type { Vault } from '../platform/secrets/vault.ts';

export interface CoreOptions {
  dataDir: string;
  env: EnvironmentVariables;
  /** The default is standard output. */
  logDestination?: DestinationStream;
}

export interface CoreMode {
  /** Excludes other servers from a SQLite data directory, until the core is disposed. */
  isServer?: boolean;
  /** For `rotate-key`, which replaces a short key. */
  allowShortSecrets?: boolean;
}

/** The resources that both the server and the other CLI commands need. Disposing it closes the database. */
export interface Core extends AsyncDisposable {
  dataDir: string;
  env: Environment;
  log: Logger;
  store: Store;
  catalog: Catalog;
  vault: Vault;
}

/** Validates the environment, opens and migrates the database, loads the catalog and verifies the secret key. */
export async function openCore(options: CoreOptions, mode: CoreMode = {}): Promise<Core> {
  const { dataDir } = options;
  const env = readEnvironment(options.env, mode);
  const log = createLogger(env.SYNCANIX_LOG_LEVEL, options.logDestination);

  await using resources = new AsyncDisposableStack();
  if (!env.DATABASE_URL) {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // Before the migrations, which must not run while another server uses the database.
    if (mode.isServer) resources.use(acquireServerLock(dataDir));
  }
  const store = resources.use(await openStore({ dataDir, url: env.DATABASE_URL, log }));
  const catalog = await openCatalog(store);
  const vault = unlockVault({ dataDir, env }, catalog);

  const ownedResources = resources.move();
  return {
    dataDir,
    env,
    log,
    store,
    catalog,
    vault,
    [Symbol.asyncDispose]: () => ownedResources.disposeAsync(),
  };
}
