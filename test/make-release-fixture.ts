// `npm run release-fixture`: saves this version's SQLite and PostgreSQL databases, which every later version must open.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageVersion } from '../server/platform/package-root.ts';
import { exportCatalog } from '../server/features/catalog-file/format.ts';
import { getSqlitePath } from '../server/platform/database/sqlite.ts';
import { sendJson, startBackend } from './support/http.ts';
import { createToolCallReply, startModel } from './support/model.ts';
import { startCluster } from './support/postgres-cluster.ts';
import { RELEASE_SECRET_KEY, RELEASES_DIRECTORY } from './support/releases.ts';
import { signToken, startTestServer, type TestServer } from './support/server.ts';
import { joinTeam } from './support/team.ts';
import { createVisitor } from './support/visitor.ts';

const api = await startBackend((_, response) => sendJson(response, { status: 'shipped' }));
const model = await startModel();
const env = { ...model.env, SYNCANIX_SECRET_KEY: RELEASE_SECRET_KEY, SYNCANIX_PRIVATE_HOSTS: api.host };
const abilities = [{ name: 'refund', description: 'Refunds.', permission: 'financial' }];

/** Stores each kind of record, and returns the admin API's responses for them. */
async function populateServer(server: TestServer) {
  const { admin } = server;
  await joinTeam(server);
  await admin.patch('/settings', { assistant: { name: 'Žiogas' }, allowedOrigins: ['http://127.0.0.1:1'] });
  await admin.put('/connections/shop', { type: 'bearer', token: 'the-shop-token' });
  await admin.put('/mcp-servers/stock', { url: '/mcp' });
  await admin.put('/webhooks/off', { url: api.url, enabled: false });
  await admin.put('/tools/order_status', {
    kind: 'http',
    description: 'Where one order is now.',
    permission: 'read',
    rule: { claim: 'plan', op: 'eq', value: 'pro' },
    connection: 'shop',
    parameters: [{ name: 'id', required: true }],
    request: { method: 'GET', url: `${api.url}/orders/{id}` },
  });
  const paths = { '/stock': { get: { operationId: 'stock', summary: 'What is in stock.' } } };
  const document = JSON.stringify({ openapi: '3.1.0', info: { title: 'Shop', version: '1' }, paths });
  await admin.post('/openapi', { name: 'shop', document, baseUrl: '/api' });

  const claims = { sub: '42', plan: 'pro' };
  const visitor = createVisitor(server.url, { abilities, identity: await signToken(claims) });
  await visitor.connect();
  model.enqueueReplies(createToolCallReply('order_status', { id: '1042' }), 'It has shipped.');
  await visitor.send('Where is order 1042?');
  await visitor.waitForReply('It has shipped.');
  const waiting = await visitor.run('refund');
  visitor.disconnect();

  const { token, conversation } = visitor.state;
  const lists = 'settings tools connections mcp-servers webhooks openapi team/members audit conversations';
  const replies = {};
  for (const path of [...lists.split(' '), `conversations/${conversation}`])
    replies[`/${path}`] = await admin.get(`/${path}`);
  await server.stop(5_000);
  return { at: Date.now(), api: api.url, claims, token, conversation, waiting: waiting.id, replies };
}

// Throws if the directory exists: a release's fixture is never replaced.
const directory = join(RELEASES_DIRECTORY, packageVersion);
mkdirSync(directory);
const writeExpectations = (name: string, expectations: object) =>
  writeFileSync(join(directory, `${name}.json`), `${JSON.stringify(expectations)}\n`);

const onSqlite = await startTestServer({ env: { ...env, DATABASE_URL: undefined } });
writeExpectations('sqlite', await populateServer(onSqlite));
copyFileSync(getSqlitePath(onSqlite.dataDir), getSqlitePath(directory));
writeFileSync(join(directory, 'catalog.yaml'), exportCatalog(onSqlite.services.catalog.current));

const cluster = await startCluster();
const onPostgres = await startTestServer({ env: { ...env, DATABASE_URL: cluster.url } });
writeExpectations('postgres', await populateServer(onPostgres));
const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', cluster.url], { encoding: 'utf8' });
writeFileSync(join(directory, 'postgres.sql'), dump.replace(/^(--.*|\\\w+ .*|)\n/gm, ''));

await Promise.all([onSqlite, onPostgres, cluster, api, model].map((resource) => resource.close()));
