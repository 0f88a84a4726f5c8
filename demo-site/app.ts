import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { createBackOfficeRoutes } from './api/back-office.ts';
import { createWarehouseHandler } from './api/mcp.ts';
import { buildOpenApiDocument } from './api/openapi.ts';
import { createStorefrontRoutes } from './api/storefront.ts';
import { createHostileRoutes } from './hostile/routes.ts';
import { FAVICON_SVG } from './pages/product-images.ts';
import { createPageRoutes, sendErrorPage } from './pages/routes.ts';
import { createSessionMiddleware, type SessionEnv } from './sessions/sessions.ts';
import { throwHttpError } from './store/http-error.ts';
import type { Shop } from './store/shop.ts';

const ASSETS_DIRECTORY = join(
  dirname(createRequire(import.meta.url).resolve('syncanix/package.json')),
  'dist/demo',
);

export function createApp(shop: Shop): Hono<SessionEnv> {
  const handleMcpRequest = createWarehouseHandler(shop.catalog);
  return (
    new Hono<SessionEnv>()
      .get(
        '/assets/*',
        serveStatic({ root: ASSETS_DIRECTORY, rewriteRequestPath: (path) => path.replace('/assets', '') }),
      )
      .get('/icon.svg', (c) => c.body(FAVICON_SVG, 200, { 'Content-Type': 'image/svg+xml' }))
      .get('/api/openapi.json', (c) => c.json(buildOpenApiDocument(new URL(c.req.url).origin)))
      .all('/mcp', (c) => handleMcpRequest(c.req.raw))
      .route('/', createHostileRoutes(shop))
      .route('/api', createBackOfficeRoutes(shop))
      // Only the routes below use the session cookie.
      .use(createSessionMiddleware())
      .route('/api', createStorefrontRoutes(shop))
      .route('/', createPageRoutes(shop))
      .all('*', () => throwHttpError(404, 'There is nothing at this address.'))
      .onError((error, c) => {
        const isHttpError = error instanceof HTTPException;
        if (!isHttpError) console.error(error);
        const message = isHttpError ? error.message : 'The shop could not answer.';
        c.status(isHttpError ? error.status : 500);
        const isPage = c.var.session && !c.req.path.startsWith('/api/');
        return isPage ? sendErrorPage(c, shop, message) : c.json({ error: message });
      })
  );
}
