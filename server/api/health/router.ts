import { Hono } from 'hono';
import { raceWithAbort } from '../../../tool-runtime/relay/channel.ts';
import type { TurnScheduler } from '../../assistant/turn-scheduler.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import { ApiError } from '../../platform/errors.ts';
import type { EventStreams } from '../../platform/http/event-streams.ts';
import type { NodeEnv } from '../../platform/http/requests.ts';
import type { Metrics } from '../../platform/metrics.ts';
import { authorizeRequest, type AuthenticationDependencies } from '../admin/authenticate.ts';

interface HealthRouterDependencies extends AuthenticationDependencies {
  store: Store;
  catalog: Catalog;
  background: Background;
  metrics: Metrics;
  streams: EventStreams;
  turns: TurnScheduler;
}

/** Shorter than the database's own timeouts, so that a load balancer gets a 503 and not a hung request. */
const HEALTH_TIMEOUT_MS = 5_000;

async function countOpenCalls({ db }: Store): Promise<number> {
  const { count } = await db
    .selectFrom('calls')
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where('expires_at', 'is not', null)
    .executeTakeFirstOrThrow();
  return count;
}

/** Serves the liveness probe, the readiness probe and the Prometheus metrics. */
export function createHealthRouter(dependencies: HealthRouterDependencies): Hono<NodeEnv> {
  const { store, catalog, background, metrics, streams, turns } = dependencies;
  metrics.registerGauge('open_streams', 'Event streams that this server holds.', () => streams.count);
  metrics.registerGauge(
    'active_turns',
    'Model requests under way on this server.',
    () => turns.activeRequestCount,
  );
  metrics.registerGauge('open_calls', 'Calls that are waiting or running, on all servers.', () =>
    countOpenCalls(store),
  );

  return new Hono<NodeEnv>()
    .get('/livez', (context) => context.json({ status: 'ok' }))
    .get('/healthz', async (context) => {
      if (background.isDraining) throw new ApiError(503, 'unavailable', 'The server is shutting down.');
      await raceWithAbort(AbortSignal.timeout(HEALTH_TIMEOUT_MS), catalog.refresh()).catch(() => {
        throw new ApiError(
          503,
          'unavailable',
          `The database query failed, or timed out after ${HEALTH_TIMEOUT_MS} ms.`,
        );
      });
      return context.json({ status: 'ok' });
    })
    .get('/metrics', async (context) => {
      await authorizeRequest(dependencies, context);
      metrics.enableProcessMetrics();
      return context.body(await metrics.registry.metrics(), 200, {
        'content-type': metrics.registry.contentType,
      });
    });
}
