import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Timing } from '../assistant/turn-scheduler.ts';
import { createRestoreDetector } from '../features/restore/detector.ts';
import { startRestoreGuard } from '../features/restore/guard.ts';
import { createConflictError } from '../platform/errors.ts';
import { createApp } from './app.ts';
import { openCore, type CoreOptions } from './core.ts';
import { startPeriodicJobs } from './periodic-jobs.ts';
import { createServices, type Services } from './services.ts';

export interface ServerOptions extends CoreOptions {
  host: string;
  /** 0 selects any free port. */
  port: number;
  timing?: Partial<Timing>;
}

export interface RunningServer {
  /** The address that the server listens on. */
  url: string;
  services: Services;
  /** Stops accepting connections, waits up to `graceMs` for running calls and replies, and releases all resources. */
  close(graceMs?: number): Promise<void>;
}

const DEFAULT_GRACE_MS = 25_000;
/** Longer than the idle timeout of common proxies, which would otherwise reuse a connection while it closes. */
const KEEP_ALIVE_TIMEOUT_MS = 76_000;

function formatLocalUrl({ address, port }: AddressInfo): string {
  if (address === '0.0.0.0' || address === '::') return `http://localhost:${port}`;
  return address.includes(':') ? `http://[${address}]:${port}` : `http://${address}:${port}`;
}

/** Returns the URL that `server` listens on. */
async function startListening(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ port, host, backlog: 4_096 }), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw createConflictError(
      `Can’t listen on ${host} port ${port} (${code}). Choose another with --host or --port.`,
    );
  }
  return formatLocalUrl(server.address() as AddressInfo);
}

/** Opens the database, serves HTTP and starts the periodic jobs. */
export async function startServer({
  host,
  port,
  timing,
  ...coreOptions
}: ServerOptions): Promise<RunningServer> {
  // Disposed only if startup fails.
  await using startupResources = new AsyncDisposableStack();
  const core = startupResources.use(await openCore(coreOptions, { isServer: true }));
  const httpServer = createServer({ keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS });
  // Not `use`: disposing a server waits for its open connections.
  startupResources.defer(() => {
    httpServer.close();
  });

  const restoreDetector = await createRestoreDetector(core);
  const url = await startListening(httpServer, host, port);
  const services = createServices(core, { publicUrl: core.env.SYNCANIX_PUBLIC_URL ?? url, timing });
  httpServer.on('request', getRequestListener(createApp(services).fetch, { overrideGlobalObjects: false }));
  const restoreGuard = await startRestoreGuard(services, restoreDetector);
  startPeriodicJobs(services);
  await services.usage.flush();
  startupResources.move();

  async function closeServer(graceMs = DEFAULT_GRACE_MS): Promise<void> {
    const { background, streams, usage, storageBudget, outbound } = services;
    httpServer.close();
    await background.drain(graceMs);
    streams.close();
    httpServer.closeAllConnections();
    await background.run('usage', usage.flush);
    await background.run('storage budget', storageBudget.flush);
    await restoreGuard.close();
    await outbound.close();
    await core[Symbol.asyncDispose]();
  }

  return { url, services, close: closeServer };
}
