import { closeAfterTest } from './assistant.ts';
import { startPgBouncer } from './pgbouncer.ts';
import { POSTGRES_URL } from './postgres.ts';
import { startTestServer, type TestServer } from './server.ts';

/** Returns `first` and a second server on its database, behind PgBouncer. On SQLite, both are `first`. */
export async function startServerPair(first: TestServer): Promise<[TestServer, TestServer]> {
  if (!POSTGRES_URL) return [first, first];
  const pooler = closeAfterTest(await startPgBouncer(first.env.DATABASE_URL));
  const env = { ...first.env, DATABASE_URL: pooler.url };
  return [first, closeAfterTest(await startTestServer({ dataDir: first.dataDir, env }))];
}
