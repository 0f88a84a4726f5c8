import { Hono } from 'hono';
import { createAdminRouter } from '../api/admin/router.ts';
import { createAssetsMiddleware } from '../api/assets/assets.ts';
import { createClientMetadataRouter } from '../api/assets/client-metadata.ts';
import { createConsoleRouter } from '../api/assets/console-pages.ts';
import { createHealthRouter } from '../api/health/router.ts';
import { createErrorHandler } from '../api/http/error-handler.ts';
import { createMcpRouter } from '../api/mcp/router.ts';
import { createWidgetRouter } from '../api/widget/router.ts';
import { createNotFoundError } from '../platform/errors.ts';
import { createRequestIdMiddleware } from '../platform/http/request-id.ts';
import type { NodeEnv } from '../platform/http/requests.ts';
import type { Services } from './services.ts';

/** Mounts every route. Each router declares the members of `services` that it uses. */
export function createApp(services: Services): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>();

  app.use(createRequestIdMiddleware());
  // A shutdown waits for the requests in progress, as it does for background tasks.
  app.use((_, next) => services.background.track(next()));
  app.use(services.releaseCommandBody);

  app.route('/', createHealthRouter(services));
  app.route('/v1', createWidgetRouter(services));
  app.route('/api', createAdminRouter(services));
  app.route('/', createConsoleRouter());
  app.route('/', createClientMetadataRouter(services));
  app.route('/', createMcpRouter(services));
  app.get('*', createAssetsMiddleware());

  app.notFound(({ req }) => {
    throw createNotFoundError('Route', `${req.method} ${req.path}`);
  });
  app.onError(createErrorHandler(services));
  return app;
}
