import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startShop } from '../../../demo-site/start.ts';
import type { Certificates } from '../../support/certificates.ts';
import { LARGE_TEXT } from '../../support/compression.ts';
import { getLoopbackPort, readDocumentedLocation, startNginx } from '../../support/nginx.ts';
import { startPgBouncer } from '../../support/pgbouncer.ts';
import { startCluster } from '../../support/postgres-cluster.ts';
import { spawnServer } from '../../support/process.ts';
import { ADMIN_TOKEN } from '../../support/server.ts';
import type { CloseAfterTest } from './fixtures.ts';

const GZIP = 'gzip on; gzip_types *; gzip_min_length 0; gzip_proxied any;';

/**
 * The demo as a site would deploy it: the shop and the built server each behind nginx with gzip and TLS, and
 * PostgreSQL behind PgBouncer with TLS. The tall vase has a description of 256 kB.
 */
export async function startDeployment(
  certificates: Certificates,
  closeAfterTest: CloseAfterTest,
  otherPrivateHosts: string[] = [],
) {
  const cluster = closeAfterTest(await startCluster());
  const pgBouncer = closeAfterTest(await startPgBouncer(cluster.url, certificates));

  const [shopPort, serverPort] = [await getLoopbackPort(), await getLoopbackPort()];
  const shopLocation = `location / { proxy_pass http://127.0.0.1:${shopPort}; }`;
  const shopProxy = closeAfterTest(await startNginx(GZIP + shopLocation, certificates));
  const serverLocation = readDocumentedLocation(`http://127.0.0.1:${serverPort}`);
  const serverProxy = closeAfterTest(await startNginx(GZIP + serverLocation, certificates));

  const shop = closeAfterTest(
    await startShop({
      port: shopPort,
      publicOrigin: shopProxy.url,
      descriptions: { 'tall-vase': LARGE_TEXT },
    }),
  );
  const dataDir = mkdtempSync(join(tmpdir(), 'syncanix-'));
  closeAfterTest({ close: () => rmSync(dataDir, { recursive: true }) });
  const server = closeAfterTest(
    await spawnServer({
      dataDir,
      port: serverPort,
      env: {
        DATABASE_URL: `${pgBouncer.url}?sslmode=verify-full`,
        NODE_EXTRA_CA_CERTS: certificates.caPath,
        SYNCANIX_SECRET_KEY: 'test-secret-key-of-24-chars',
        SYNCANIX_PUBLIC_URL: serverProxy.url,
        SYNCANIX_TRUSTED_PROXIES: 'loopback',
        SYNCANIX_PRIVATE_HOSTS: [shopProxy.host, ...otherPrivateHosts].join(),
      },
    }),
  );
  await server.admin.patch('/settings', { allowedOrigins: [shop.url] });
  await shop.connect(server.url, ADMIN_TOKEN, serverProxy.url);
  return { shop, shopProxy, server, serverProxy };
}
