import { Hono, type Context, type MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import type { CommandBodyReader } from '../../platform/limits/command-body.ts';
import { BYTES_PER_POINT } from '../../platform/limits/pacer.ts';
import { ApiError } from '../../platform/errors.ts';
import { getMcpResourceUrl, type Identity } from '../../conversations/visitors/identity.ts';
import { getBearerToken, type NodeEnv } from '../../platform/http/requests.ts';
import type { GetRequester } from '../../platform/limits/requesters.ts';
import { isAllowedOrigin } from '../http/origins.ts';
import { createMcpCaller } from '../../conversations/visitors/mcp-callers.ts';
import { createMcpCalls, type McpCallDependencies } from './calls.ts';
import { createConfirmationRouter } from './confirmation.ts';
import type { McpEndpoint } from './endpoint.ts';
import type { ExchangeDependencies } from './exchange.ts';
import {
  METADATA_PATH,
  buildResourceMetadata,
  formatChallenge,
  type MetadataDependencies,
} from './metadata.ts';

export interface McpRouterDependencies
  extends McpCallDependencies, ExchangeDependencies, MetadataDependencies {
  verifyIdentity(token: string, audience: string): Promise<Identity>;
  getRequester: GetRequester;
  readCommandBody: CommandBodyReader['readCommandBody'];
}

/** The body is parsed a second time to keep large numbers exact, so each byte is charged this many times. */
const PARSE_COST_FACTOR = 4;

/** Serves `/mcp`: the server-run tools, for MCP clients with a token from the site's identity provider. */
export function createMcpRouter(dependencies: McpRouterDependencies): Hono<NodeEnv> {
  const { catalog, rateLimits, pacer, verifyIdentity, publicUrl } = dependencies;
  const calls = createMcpCalls(dependencies);
  const router = new Hono<NodeEnv>();
  // Loaded on first use: most installations leave the surface disabled, and need not load the SDK.
  let endpoint: Promise<McpEndpoint> | undefined;

  const requireEnabled: MiddlewareHandler<NodeEnv> = async ({ env }, next) => {
    rateLimits.detectUntrustedProxy(env.incoming);
    await rateLimits.countRequest(rateLimits.getClientAddress(env.incoming));
    if (!(await catalog.refresh()).settings.mcp.enabled)
      throw new ApiError(404, 'not_found', 'The MCP surface is off. An owner can turn on mcp.enabled.');
    await next();
  };

  async function authenticateClient(context: Context<NodeEnv>) {
    const token = getBearerToken(context);
    try {
      if (!token) throw new ApiError(401, 'unauthorized', 'Send an access token as a bearer token.');
      return await verifyIdentity(token, getMcpResourceUrl(publicUrl));
    } catch (error) {
      // A challenge during an outage of the identity provider would make clients discard a valid token.
      if (!(error instanceof ApiError && error.status === 401)) throw error;
      context.header('www-authenticate', formatChallenge(publicUrl, token ? { error: 'invalid_token' } : {}));
      throw error;
    }
  }

  for (const path of [METADATA_PATH, `${METADATA_PATH}/mcp`])
    router
      .use(path, cors(), requireEnabled)
      .get(path, (context) => context.json(buildResourceMetadata(dependencies)));

  router.use('/mcp/*', requireEnabled);
  router.route('/mcp/confirm', createConfirmationRouter(dependencies));

  router.use('/mcp', async ({ req }, next) => {
    const origin = req.header('origin');
    if (origin && origin !== new URL(publicUrl).origin && !isAllowedOrigin(catalog.current.settings, origin))
      throw new ApiError(403, 'origin_refused', 'This origin is not in the allowedOrigins setting.');
    await next();
  });
  router.use('/mcp', cors({ exposeHeaders: ['www-authenticate', 'mcp-session-id'] }));

  router.all('/mcp', async (context) => {
    const caller = createMcpCaller(await authenticateClient(context));
    if (context.req.method !== 'POST') return context.body(null, 405, { allow: 'POST' });
    const address = rateLimits.getClientAddress(context.env.incoming);
    const requester = dependencies.getRequester(caller);
    const rawBody = await dependencies.readCommandBody(context, address);
    await pacer.acquire(requester, 1 + (PARSE_COST_FACTOR * rawBody.length) / BYTES_PER_POINT);
    endpoint ??= import('./endpoint.ts').then((module) => module.createMcpEndpoint(dependencies, calls));
    const handleMessage = await endpoint;
    const { url, headers, signal } = context.req.raw;
    return handleMessage(new Request(url, { method: 'POST', headers, signal }), {
      caller,
      rawBody,
      address,
      requester,
      sessionId: context.req.header('mcp-session-id'),
    });
  });

  return router;
}
