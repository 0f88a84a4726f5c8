import { randomBytes } from 'node:crypto';
import pg from 'pg';

export const POSTGRES_URL = process.env.TEST_DATABASE_URL;

export async function runSql(statement: string, url = POSTGRES_URL): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** Creates a database on the server at TEST_DATABASE_URL. Resolves to undefined if that is unset. */
export async function createDatabase() {
  if (!POSTGRES_URL) return undefined;
  const name = `syncanix_${randomBytes(8).toString('hex')}`;
  await runSql(`create database ${name}`);
  const url = new URL(POSTGRES_URL);
  url.pathname = name;
  return {
    env: { DATABASE_URL: url.href, SYNCANIX_SECRET_KEY: 'test-secret-key-of-the-database' },
    drop: () => runSql(`drop database ${name} with (force)`),
  };
}
