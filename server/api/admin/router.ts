import { Hono } from 'hono';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import { isObject } from '../../../protocol/json.ts';
import { MAX_COMMAND_BYTES } from '../../../protocol/limits.ts';
import { createInvalidRequestError, parseInput } from '../../platform/errors.ts';
import { parseJsonBody, readBodyText, type NodeEnv } from '../../platform/http/requests.ts';
import { type AuthenticationDependencies, authorizeRequest } from './authenticate.ts';
import { createAdminRoutes, type AdminRouteDependencies } from './routes/index.ts';

export type AdminRouterDependencies = AuthenticationDependencies & AdminRouteDependencies;

/** The routes without authentication accept only an email address, a name, a password and a link token. */
const MAX_ANONYMOUS_BYTES = 10_000;

/** Serves `/api`. For each route it authorizes the sender, validates the query and body, and serializes the reply. */
export function createAdminRouter(dependencies: AdminRouterDependencies): Hono<NodeEnv> {
  const router = new Hono<NodeEnv>();
  for (const { method, path, role, query, body, maxBytes, handle } of createAdminRoutes(dependencies))
    router.on(method, path, async (context) => {
      const actor = await authorizeRequest(dependencies, context, role);
      if (context.req.url.includes('%00'))
        throw createInvalidRequestError('The request URL contains a NUL character (%00).');
      // Read-your-writes: a script may write through one server and read through another.
      await dependencies.catalog.refresh();
      const defaultMaxBytes = role === 'anyone' ? MAX_ANONYMOUS_BYTES : MAX_COMMAND_BYTES;
      const rawBody = body ? await readBodyText(context, maxBytes ?? defaultMaxBytes) : '';
      const json = parseJsonBody(rawBody);
      if (!isObject(json)) throw createInvalidRequestError('The body must be a JSON object.');
      const reply = await handle({
        params: context.req.param(),
        query: query && parseInput(query, context.req.query()),
        body: body && parseInput(body, json),
        rawBody,
        actor,
        context,
      });
      if (reply instanceof Response) return reply;
      return context.body(stringifyExact(reply ?? {}), 200, {
        'content-type': 'application/json',
        'cache-control': 'no-store',
      });
    });
  return router;
}
