import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import { CONSOLE_PAGES } from '../../../protocol/admin/pages.ts';
import { packageRoot } from '../../platform/package-root.ts';
import { ApiError } from '../../platform/errors.ts';

const INDEX_PATH = join(packageRoot, 'dist/public/console/index.html');

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-cache',
};

/** Serves the console's single page at each of its URLs. The page contains no data, so it needs no sign-in. */
export function createConsoleRouter(): Hono {
  const router = new Hono();
  router.get('/', (context) => context.redirect('/tools'));
  for (const page of CONSOLE_PAGES)
    router.get(`/${page}/*`, async (context) => {
      const html = await readFile(INDEX_PATH, 'utf8').catch(() => {
        throw new ApiError(503, 'not_built', 'The console is not built. Run npm run build.');
      });
      return context.html(html, 200, HEADERS);
    });
  return router;
}
