import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createLogger } from '../../../../../server/platform/logger.ts';
import { CHANGED, createSubscriberRegistry } from '../../../../../server/platform/pubsub.ts';
import type { Database } from '../../../../../server/platform/database/engine.ts';
import { DEFAULT_TIMEOUTS } from '../../../../../server/platform/database/postgres-watchdog.ts';
import { openPostgres } from '../../../../../server/platform/database/postgres.ts';
import { closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { createCertificates } from '../../../../support/certificates.ts';
import { startPgBouncer } from '../../../../support/pgbouncer.ts';
import { startCluster } from '../../../../support/postgres-cluster.ts';
import { shouldSkipWithout, shouldSkipWithoutPostgres } from '../../../../support/programs.ts';
import { startTcpProxy } from '../../../../support/tcp-proxy.ts';
import { waitUntil } from '../../../../support/wait.ts';

const SILENCE_MS = 500;
const POOL_SIZE = 10;

async function openEngine(url: string, timeouts: object = {}) {
  const registry = createSubscriberRegistry();
  const engine = await openPostgres(url, registry, createLogger('silent'), {
    ...DEFAULT_TIMEOUTS,
    silenceMs: SILENCE_MS,
    ...timeouts,
  });
  let closePromise: Promise<void> | undefined;
  function closeOnce() {
    closePromise ??= engine.close();
    return closePromise;
  }
  return closeAfterTest({ ...engine, subscribers: registry, close: closeOnce });
}

const runQuery = async (db: Database, text = 'select 1 as value') =>
  (await sql.raw<any>(text).execute(db)).rows[0];
const sleepInDatabase = (db: Database, ms: number) =>
  runQuery(db, `select 1 as value from pg_sleep(${ms / 1000})`);
const runOnEveryConnection = (db: Database) =>
  Promise.allSettled(Array.from({ length: POOL_SIZE }, () => sleepInDatabase(db, 100)));
const getStatuses = (results: PromiseSettledResult<unknown>[]) => [
  ...new Set(results.map(({ status }) => status)),
];

/** Runs `statement` in a transaction that stays open until the test ends, or until `release`. */
async function holdLock(db: Database, statement: string) {
  const transaction = await db.startTransaction().execute();
  await runQuery(transaction, statement);
  let rollbackPromise: Promise<unknown> | undefined;
  function releaseLock() {
    rollbackPromise ??= transaction.rollback().execute().catch(String);
    return rollbackPromise;
  }
  closeAfterTest({ close: releaseLock });
  return { transaction, release: releaseLock };
}

describe.skipIf(shouldSkipWithoutPostgres() || shouldSkipWithout('pgbouncer', 'openssl'))(
  'PostgreSQL',
  () => {
    let cluster: Awaited<ReturnType<typeof startCluster>>;
    beforeAll(async () => {
      cluster = await startCluster();
      const engine = await openPostgres(cluster.url, createSubscriberRegistry(), createLogger('silent'));
      await runQuery(engine.db, 'create table locked (id int)');
      await engine.close();
    });
    afterAll(() => cluster?.close());

    describe.each(['directly', 'through PgBouncer'])('connected %s', (route) => {
      const getUrl = async () =>
        route === 'directly' ? cluster.url : closeAfterTest(await startPgBouncer(cluster.url)).url;
      async function openProxiedEngine() {
        const proxy = closeAfterTest(await startTcpProxy(await getUrl()));
        return { proxy, ...(await openEngine(proxy.url)) };
      }

      test('queries on silent connections time out, and the pool recovers', async () => {
        const { proxy, db } = await openProxiedEngine();
        await runOnEveryConnection(db);
        proxy.silenceConnections();
        const results = await runOnEveryConnection(db);
        expect(results).toMatchObject(
          Array(POOL_SIZE).fill({ reason: { message: expect.stringContaining('query timed out') } }),
        );
        expect(getStatuses(await runOnEveryConnection(db))).toEqual(['fulfilled']);
      });

      test('a query times out when new connections are silent too', async () => {
        const { proxy, db } = await openProxiedEngine();
        await runQuery(db);
        proxy.setForwarding(false);
        proxy.silenceConnections();
        await expect(runQuery(db)).rejects.toThrow('query timed out');
        proxy.setForwarding(true);
        expect(await runQuery(db)).toEqual({ value: 1 });
      });

      test('a query that PostgreSQL is still executing is not interrupted', async () => {
        const { db } = await openProxiedEngine();
        expect(await sleepInDatabase(db, 4 * SILENCE_MS)).toEqual({ value: 1 });
      });

      test('a transaction on a silent connection is terminated, which releases its locks', async () => {
        const { proxy, db } = await openProxiedEngine();
        const { transaction } = await holdLock(db, 'lock table locked');
        proxy.silenceConnections();
        await expect(runQuery(transaction)).rejects.toThrow('query timed out');
        expect(await runQuery(db, 'select count(*) from locked')).toEqual({ count: 0 });
      });

      test('PostgreSQL releases the locks of a transaction that stays idle', async () => {
        const url = await getUrl();
        const { db } = await openEngine(url);
        expect(await runQuery(db, 'show idle_in_transaction_session_timeout')).toEqual({
          idle_in_transaction_session_timeout: '30s',
        });
        const idleEngine = await openEngine(url, { idleInTransactionMs: 300 });
        await holdLock(idleEngine.db, 'lock table locked');
        expect(await runQuery(db, 'select count(*) from locked')).toEqual({ count: 0 });
      });

      test('a silent LISTEN connection is replaced, and subscribers are notified of possibly missed events', async () => {
        const { proxy, subscribers } = await openProxiedEngine();
        const otherServer = await openEngine(cluster.url, DEFAULT_TIMEOUTS);
        const events: object[] = [];
        subscribers.subscribe('conversation:a', (event) => events.push(event));
        proxy.silenceConnections();
        await waitUntil(() => events.length);
        expect(events[0]).toEqual(CHANGED);
        await expect
          .poll(() => {
            otherServer.broadcast(['conversation:a', { type: 'stop' }]);
            return events;
          })
          .toContainEqual({ type: 'stop' });
      });
    });

    test('closing does not wait forever for silent connections', async () => {
      const proxy = closeAfterTest(await startTcpProxy(cluster.url));
      const engine = await openEngine(proxy.url);
      await runQuery(engine.db);
      proxy.silenceConnections();
      await expect(engine.close()).resolves.toBeUndefined();
    });

    test('a write that waits too long for a lock fails, and does not run later', async () => {
      const { db } = await openEngine(cluster.url, { lockWaitMs: SILENCE_MS });
      const { release } = await holdLock(db, 'lock table locked');
      await expect(runQuery(db, 'insert into locked values (1)')).rejects.toThrow('query timed out');
      await waitUntil(async () => !(await runQuery(db, 'select pid from pg_locks where not granted')));
      await release();
      expect(await runQuery(db, 'select count(*) from locked')).toEqual({ count: 0 });
    });

    test('a server waits for another’s long migration', async () => {
      const { db } = await openEngine(cluster.url, { lockWaitMs: SILENCE_MS });
      const adapter = db.getExecutor().adapter;
      const lockOptions = { lockTable: '', lockRowId: '' };
      const runMigration = () =>
        db.connection().execute(async (connection) => {
          await adapter.acquireMigrationLock(connection, lockOptions);
          return sleepInDatabase(connection, 3 * SILENCE_MS).finally(() =>
            adapter.releaseMigrationLock(connection, lockOptions),
          );
        });
      expect(await Promise.all([runMigration(), runMigration()])).toEqual([{ value: 1 }, { value: 1 }]);
    });

    test('a server behind PgBouncer reports a silent database, and recovers without a restart', async () => {
      const pgBouncer = closeAfterTest(await startPgBouncer(cluster.url));
      const proxy = closeAfterTest(await startTcpProxy(pgBouncer.url));
      const { server, visit } = await startAssistant({
        env: { DATABASE_URL: proxy.url, SYNCANIX_SECRET_KEY: 'test-secret-key-of-24-chars' },
      });
      const getHealth = async () => (await fetch(`${server.url}/healthz`)).status;
      await runOnEveryConnection(server.services.store.db);
      proxy.silenceConnections();
      const stalledQueries = runOnEveryConnection(server.services.store.db);
      proxy.setForwarding(false);
      expect(await getHealth()).toBe(503);
      proxy.silenceConnections();
      proxy.setForwarding(true);
      await stalledQueries;
      await waitUntil(async () => (await getHealth()) === 200);
      const visitor = await visit();
      await visitor.send('Hello');
      expect(await visitor.waitForReply('Done.')).toMatchObject({ role: 'assistant' });
    }, 90_000);

    test('sslmode verifies the certificate, unless it is no-verify', async () => {
      const certificates = closeAfterTest(createCertificates());
      const { url } = closeAfterTest(await startPgBouncer(cluster.url, certificates));
      const tryConnect = (query: string) =>
        openEngine(`${url}?${query}`).then(
          () => 'connected',
          (error: Error) => error.message,
        );
      expect(await tryConnect('')).toContain('SSL required');
      for (const mode of ['prefer', 'require', 'verify-ca', 'verify-full'])
        expect(await tryConnect(`sslmode=${mode}`), mode).toContain('unable to verify');
      expect(await tryConnect(`sslmode=verify-full&sslrootcert=${certificates.caPath}`)).toBe('connected');
      expect(await tryConnect('sslmode=no-verify')).toBe('connected');
    });
  },
);
