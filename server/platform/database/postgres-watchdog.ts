// pg's `query_timeout` can't tell a dead connection from a long migration or export, and leaves the connection in the
// pool. So when a query gets no response, a new connection checks whether PostgreSQL is still executing it.
import type { Socket } from 'node:net';
import pg from 'pg';
import { generateId } from '../digest.ts';
import type { Logger } from '../logger.ts';
import { runWithRequestId } from '../request-context.ts';

export interface PostgresTimeouts {
  /** How long a connection may be silent before it is checked, and how long each step of the check may take. */
  silenceMs: number;
  /** How long a query outside a migration may wait for a lock. */
  lockWaitMs: number;
  /** Releases the locks of a server that became unreachable in the middle of a transaction. */
  idleInTransactionMs: number;
}

export const DEFAULT_TIMEOUTS: PostgresTimeouts = {
  silenceMs: 5_000,
  lockWaitMs: 60_000,
  idleInTransactionMs: 30_000,
};

/** One failure is tolerated, so that a momentarily full server does not abort a long query. */
const MAX_FAILED_CHECKS = 2;

// Not startup parameters, which PgBouncer rejects. The name identifies the session, since a pooler reuses a pid.
const CONFIGURE_SESSION = `
  select set_config('idle_in_transaction_session_timeout', $2, false),
    set_config('application_name',
      concat_ws(' ', left(coalesce(nullif(current_setting('application_name'), ''), 'syncanix'), 46), $1::text), false)`;

// A response may be in transit just after a state change. A migration holds, or waits for, an advisory lock.
const FIND_EXECUTING_SESSION = `
  select from pg_stat_activity as activity
  where application_name like '% ' || $1 and case wait_event_type
    when 'Client' then state_change > now() - $2 * interval '1 ms'
    when 'Lock' then query_start > now() - $3 * interval '1 ms'
      or exists (select from pg_locks where pid = activity.pid and locktype = 'advisory')
    else true
  end`;

const TERMINATE_SESSION = `
  select pg_terminate_backend(pid) from pg_stat_activity where application_name like '% ' || $1`;

export const getSocket = (client: pg.ClientBase): Socket => (client as pg.Client).connection.stream as Socket;

const hasPendingQuery = (client: pg.ClientBase) => 'readyForQuery' in client && !client.readyForQuery;

export interface Watchdog {
  /** Configures a new connection, and from then on closes it if it stalls, which rejects its query. */
  watchClient(client: pg.ClientBase): Promise<void>;
  close(): Promise<void>;
}

export function createWatchdog(config: pg.ClientConfig, timeouts: PostgresTimeouts, log: Logger): Watchdog {
  const { silenceMs, lockWaitMs, idleInTransactionMs } = timeouts;
  // One check at a time, each on a new connection: an existing one may be dead too.
  const checkPool = new pg.Pool({
    ...config,
    max: 1,
    maxUses: 1,
    connectionTimeoutMillis: silenceMs,
    query_timeout: silenceMs,
  });
  checkPool.on('error', () => {});

  async function isExecuting(sessionId: string) {
    const { rowCount } = await checkPool.query(FIND_EXECUTING_SESSION, [
      sessionId,
      silenceMs / 2,
      lockWaitMs,
    ]);
    return !!rowCount;
  }

  async function watchClient(client: pg.ClientBase) {
    const sessionId = generateId().slice(0, 16);
    const socket = getSocket(client);
    let failedCheckCount = 0;

    /** Never rejects. */
    async function handleSilence(): Promise<void> {
      // The peer has not acknowledged the close.
      if (socket.writableEnded) {
        socket.destroy();
        return;
      }
      if (!hasPendingQuery(client)) return;
      const { bytesRead } = socket;
      const executing = await isExecuting(sessionId).catch(() => undefined);
      if (socket.destroyed) return;
      const isAlive = executing || socket.bytesRead > bytesRead;
      failedCheckCount = isAlive ? 0 : failedCheckCount + 1;
      if (isAlive || (executing === undefined && failedCheckCount < MAX_FAILED_CHECKS)) {
        socket.setTimeout(silenceMs);
        return;
      }

      const err = new Error(`PostgreSQL query timed out: no response for at least ${silenceMs} ms.`);
      log.warn({ err }, 'Closing a stalled database connection');
      socket.destroy(err);
      // PostgreSQL may not see the close, and would keep the session's locks or run its query later.
      await checkPool.query(TERMINATE_SESSION, [sessionId]).catch(() => {});
    }

    // The connection outlives the request that opened it.
    socket.setTimeout(silenceMs).on('timeout', () => void runWithRequestId(undefined, handleSilence));
    await client.query(CONFIGURE_SESSION, [sessionId, idleInTransactionMs]);
  }

  return { watchClient, close: () => checkPool.end() };
}
