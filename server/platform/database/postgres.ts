import { CompiledQuery, Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { RateLimiterPostgres } from 'rate-limiter-flexible';
import type { Logger } from '../logger.ts';
import type { SubscriberRegistry } from '../pubsub.ts';
import { bindRequestId } from '../request-context.ts';
import type { DatabaseEngine } from './engine.ts';
import { NOTIFY_QUERY, openNotificationChannel } from './postgres-channel.ts';
import { createWatchdog, DEFAULT_TIMEOUTS } from './postgres-watchdog.ts';
import type { Tables } from './tables.ts';

export async function openPostgres(
  url: string,
  subscribers: SubscriberRegistry,
  log: Logger,
  timeouts = DEFAULT_TIMEOUTS,
): Promise<DatabaseEngine> {
  const config = { connectionString: url, connectionTimeoutMillis: 10_000, keepAlive: true };
  const channel = await openNotificationChannel(config, subscribers, log, timeouts.silenceMs);
  const watchdog = createWatchdog(config, timeouts, log);

  // Times and counts are bigints, which would otherwise arrive as strings.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    ...config,
    types,
    // A checked-out connection also reports its loss through the query. An unhandled event would end the process.
    onConnect: (client) => watchdog.watchClient(client.on('error', () => {})),
  });
  // Bound to no request: an idle connection outlives the request that opened it.
  pool.on(
    'error',
    bindRequestId((err) => log.warn({ err }, 'Lost a database connection')),
  );
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });

  return {
    dialect: 'postgres',
    db,
    transaction: (work, messages) =>
      db.transaction().execute(async (trx) => {
        const result = await work(trx);
        if (messages.length)
          await trx.executeQuery(CompiledQuery.raw(NOTIFY_QUERY, [messages.map(channel.encode)]));
        return result;
      }),
    broadcast: channel.broadcast,
    createRateLimiter: (keyPrefix, points, duration) =>
      new RateLimiterPostgres({
        storeClient: pool,
        storeType: 'pool',
        tableName: 'rate_limits',
        tableCreated: true,
        keyPrefix,
        points,
        duration,
      }),
    async close() {
      await channel.close();
      await db.destroy();
      await watchdog.close();
    },
  };
}
