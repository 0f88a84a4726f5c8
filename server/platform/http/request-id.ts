import type { MiddlewareHandler } from 'hono';
import { requestId as createHonoRequestId } from 'hono/request-id';
import { runWithRequestId } from '../request-context.ts';
import type { NodeEnv } from './requests.ts';

const MAX_CLIENT_ID_LENGTH = 64;

/**
 * Gives each request an id, for its log lines and its `X-Request-Id` response header. A proxy's `X-Request-Id` is
 * kept if it has at most 64 letters, digits, `_`, `-` and `=`. Any other is replaced with a UUID.
 */
export function createRequestIdMiddleware(): MiddlewareHandler<NodeEnv> {
  const assignRequestId = createHonoRequestId({ limitLength: MAX_CLIENT_ID_LENGTH });
  return (context, next) =>
    assignRequestId(context, () => {
      const requestId = context.get('requestId');
      // Event streams and downloads write to the Node response, which bypasses Hono's headers.
      context.env.outgoing.setHeader('x-request-id', requestId);
      return runWithRequestId(requestId, next);
    });
}
