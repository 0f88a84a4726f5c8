import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SignJWT } from 'jose';
import { startServer, type ServerOptions } from '../../server/app/start.ts';
import { createDatabase } from './postgres.ts';

export const ADMIN_TOKEN = 'test-admin-token';
export const IDENTITY_SECRET = 'test-identity-secret-of-32-bytes';

/** Signs a visitor's identity token. */
export const signToken = (
  claims: Record<string, unknown>,
  { expires = '10m', secret = IDENTITY_SECRET } = {},
) =>
  new SignJWT(claims)
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime(expires)
    .sign(new TextEncoder().encode(secret));

/** An admin API client. `request` resolves to `{ status, text, body }`; the others to the body, or reject unless 200. */
export function createAdminClient(url: string, token = ADMIN_TOKEN) {
  async function sendRequest(method: string, path: string, body?: unknown) {
    const response = await fetch(`${url}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      text,
      body: response.headers.get('content-type')?.startsWith('application/json') ? JSON.parse(text) : text,
    };
  }
  const createMethod = (method: string) => async (path: string, body?: unknown) => {
    const reply = await sendRequest(method, path, body);
    if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
    return reply.body;
  };
  return {
    request: sendRequest,
    get: createMethod('GET'),
    put: createMethod('PUT'),
    patch: createMethod('PATCH'),
    post: createMethod('POST'),
    delete: createMethod('DELETE'),
  };
}

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;

/**
 * Starts a real server in this process, on a free loopback port and a new database: PostgreSQL if TEST_DATABASE_URL is
 * set, else SQLite. Pass `{ dataDir: first.dataDir, env: first.env }` to start another on the same data.
 */
export async function startTestServer(options: Partial<ServerOptions> = {}) {
  const dataDir = options.dataDir ?? mkdtempSync(join(tmpdir(), 'syncanix-'));
  const database =
    options.dataDir || 'DATABASE_URL' in (options.env ?? {}) ? undefined : await createDatabase();
  const env = {
    SYNCANIX_ADMIN_TOKEN: ADMIN_TOKEN,
    SYNCANIX_IDENTITY_SECRET: IDENTITY_SECRET,
    ...database?.env,
    ...options.env,
  };
  const logs: string[] = [];
  const logTo = {
    write(line: string) {
      logs.push(line);
      if (process.env.TEST_LOGS) process.stderr.write(line);
    },
  };
  const server = await startServer({
    host: '127.0.0.1',
    port: 0,
    logDestination: logTo,
    ...options,
    dataDir,
    env,
  });
  let stopping: Promise<void> | undefined;
  const stopServer = (graceMs = 0) => (stopping ??= server.close(graceMs));

  return {
    ...server,
    dataDir,
    env,
    logs,
    admin: createAdminClient(server.url),
    /** Stops the server, and keeps its data. */
    stop: stopServer,
    async close() {
      await stopServer();
      await database?.drop();
      if (!options.dataDir) rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
