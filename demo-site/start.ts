import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { createApp } from './app.ts';
import { createAdminApi } from './assistant/admin-api.ts';
import { seedServer } from './assistant/seed.ts';
import { createCatalog } from './store/catalog.ts';
import { createOrderStore } from './store/orders.ts';
import type { ProductId } from './store/products.ts';
import { deriveSecrets, type Secrets, type Shop } from './store/shop.ts';

export interface ShopOptions {
  port?: number;
  /** The URL of the Syncanix server whose widget the pages load. `connect` sets it too. */
  serverUrl?: string;
  /** The origin that visitors and the server use, if a proxy is in front of the shop. */
  publicOrigin?: string;
  /** The shop's secrets are derived from this, so keep it for as long as the server's data. */
  key?: string;
  /** Replaces the descriptions of some products. */
  descriptions?: Partial<Record<ProductId, string>>;
}

export interface RunningShop {
  url: string;
  /** Add it to SYNCANIX_PRIVATE_HOSTS, or the server refuses to run the shop's server-run tools. */
  host: string;
  secrets: Secrets;
  /** Seeds the server at `serverUrl` with the shop's tools, and embeds the widget from `publicServerUrl`. */
  connect(serverUrl: string, adminToken: string, publicServerUrl?: string): Promise<void>;
  close(): Promise<void>;
}

/** Restores the public URL behind a proxy: a signed intent has the URL that the Syncanix server requested. */
function replaceOrigin(request: Request, origin: string) {
  const { pathname, search } = new URL(request.url);
  const { method, headers, body, signal } = request;
  return new Request(origin + pathname + search, {
    method,
    headers,
    body,
    signal,
    duplex: 'half',
  } as RequestInit);
}

/** Starts the shop on loopback. */
export async function startShop({
  port = 0,
  serverUrl = '',
  key = randomUUID(),
  descriptions,
  publicOrigin,
}: ShopOptions = {}): Promise<RunningShop> {
  const catalog = createCatalog(descriptions);
  const shop: Shop = { catalog, orders: createOrderStore(catalog), secrets: deriveSecrets(key), serverUrl };
  const app = createApp(shop);
  const server = serve({
    fetch: (request, env) => app.fetch(publicOrigin ? replaceOrigin(request, publicOrigin) : request, env),
    hostname: '127.0.0.1',
    port,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server, 'listening');
  const url = publicOrigin ?? `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    host: new URL(url).host,
    secrets: shop.secrets,
    async connect(serverUrl, adminToken, publicServerUrl = serverUrl) {
      shop.serverUrl = publicServerUrl;
      await seedServer(createAdminApi(serverUrl, adminToken), url, shop.secrets);
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
