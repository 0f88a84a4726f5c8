import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { createTempDirectory, runPostgresClient } from '../../../../support/backups.ts';
import { startCluster } from '../../../../support/postgres-cluster.ts';
import { createDatabase, POSTGRES_URL, runSql } from '../../../../support/postgres.ts';
import { RELEASE_SECRET_KEY } from '../../../../support/releases.ts';
import type { TestServer } from '../../../../support/server.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { startWithOpenCalls } from './restore-scenario.ts';

async function dumpDatabase({ env }: TestServer, format = 'custom') {
  const file = join(closeAfterTest(createTempDirectory()).path, 'dump');
  await runPostgresClient('pg_dump', `--format=${format}`, '--file', file, env.DATABASE_URL);
  return file;
}

async function createEmptyDatabase() {
  const database = await createDatabase();
  onTestFinished(database.drop);
  return database.env.DATABASE_URL;
}

async function startOnOwnCluster() {
  const cluster = closeAfterTest(await startCluster());
  const env = { DATABASE_URL: cluster.url, SYNCANIX_SECRET_KEY: RELEASE_SECRET_KEY };
  return { cluster, ...(await startWithOpenCalls(env)) };
}

const waitUntilHealthy = ({ url }: TestServer) => waitUntil(async () => (await fetch(`${url}/healthz`)).ok);

describe.runIf(POSTGRES_URL)('a PostgreSQL database', { timeout: 90_000 }, () => {
  test('restored into a new database is recovered once by servers that start together', async () => {
    const { server, refund, runOpenCalls, startServer, expectRecovered } = await startWithOpenCalls();
    const dump = await dumpDatabase(server);
    await runOpenCalls();
    const DATABASE_URL = await createEmptyDatabase();
    await runPostgresClient('pg_restore', '--dbname', DATABASE_URL, dump);

    const servers = await Promise.all([1, 2, 3].map(() => startServer(undefined, { DATABASE_URL })));
    await expectRecovered(servers[0]);
    for (const { admin, services } of servers) {
      expect((await services.catalog.refresh()).settings.paused).toBe(false);
      expect((await admin.get('/audit?actor=restore')).items).toHaveLength(1);
      expect((await admin.get(`/calls/${refund.id}`)).moves).toHaveLength(2);
    }
  });

  test('loaded into a new cluster with psql is recovered', async () => {
    const { server, startServer, expectRecovered } = await startWithOpenCalls();
    const dump = await dumpDatabase(server, 'plain');
    const { url: DATABASE_URL } = closeAfterTest(await startCluster());
    await runPostgresClient('psql', '--single-transaction', '--file', dump, DATABASE_URL);
    await expectRecovered(await startServer(undefined, { DATABASE_URL }));
  });

  test.each(['stopped', 'running'])('restored with --clean is recovered by %s servers', async (state) => {
    const { server, runOpenCalls, startServer, expectRecovered } = await startWithOpenCalls();
    const dump = await dumpDatabase(server);
    await runOpenCalls();
    const second = state === 'running' ? await startServer() : await server.stop();
    await runPostgresClient('pg_restore', '--clean', '--dbname', server.env.DATABASE_URL, dump);
    await expectRecovered(second ? server : await startServer());
    if (second) expect((await second.services.catalog.refresh()).settings.paused).toBe(false);
  });

  test('is not recovered, and starts no call, until its restore has finished', async () => {
    const { server, startServer, expectRecovered } = await startWithOpenCalls();
    const dump = await dumpDatabase(server);
    const DATABASE_URL = await createEmptyDatabase();
    await runPostgresClient(
      'pg_restore',
      '--section=pre-data',
      '--section=data',
      '--dbname',
      DATABASE_URL,
      dump,
    );
    await expect(startServer(undefined, { DATABASE_URL })).rejects.toThrow('still being restored');
    await runPostgresClient('pg_restore', '--section=post-data', '--dbname', DATABASE_URL, dump);
    await expectRecovered(await startServer(undefined, { DATABASE_URL }));
  });

  test('keeps its open calls through a crash and VACUUM FULL, and is recovered after a promotion', async () => {
    const { cluster, server, startServer, expectUntouched, expectRecovered } = await startOnOwnCluster();
    await runSql('vacuum (full, freeze)', cluster.url);
    await cluster.crash();
    await waitUntilHealthy(server);
    await expectUntouched(server);
    const { rows } = await sql<{ data_directory: string }>`show data_directory`.execute(
      server.services.store.db,
    );
    await server.stop();
    const restarted = await startServer();
    await expectUntouched(restarted);

    writeFileSync(join(rows[0].data_directory, 'standby.signal'), '');
    await cluster.crash();
    await runSql('select pg_promote()', cluster.url);
    await waitUntilHealthy(restarted);
    await expectRecovered(restarted);
  });

  test('opens for a role that may not call the cluster’s control functions', async () => {
    const { cluster, server, startServer } = await startOnOwnCluster();
    await server.stop();
    await runSql('create role app login', cluster.url);
    await runSql('create database app owner app', cluster.url);
    const adminUrl = cluster.url.replace(/postgres$/, 'app');
    await runSql('revoke execute on function pg_control_system, pg_current_wal_lsn from public', adminUrl);
    const env = { DATABASE_URL: adminUrl.replace('postgres@', 'app@') };
    await (await startServer(undefined, env)).stop();
    expect((await (await startServer(undefined, env)).admin.get('/settings')).paused).toBe(false);
  });
});
