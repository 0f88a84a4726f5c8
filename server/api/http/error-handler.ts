import type { ErrorHandler } from 'hono';
import type { ErrorBody } from '../../../protocol/errors.ts';
import { ApiError } from '../../platform/errors.ts';
import type { NodeEnv } from '../../platform/http/requests.ts';
import type { Logger } from '../../platform/logger.ts';
import type { Metrics } from '../../platform/metrics.ts';

/** Sends an ApiError to the client. Any other error is logged, and the client gets only the request id. */
export function createErrorHandler({
  log,
  metrics,
}: {
  log: Logger;
  metrics: Metrics;
}): ErrorHandler<NodeEnv> {
  return (err, context) => {
    if (err instanceof ApiError) {
      metrics.recordError(err.code);
      if (err.retryAfterMs !== undefined)
        context.header('retry-after', `${Math.ceil(err.retryAfterMs / 1000)}`);
      return context.json({ error: err.toDetail() } satisfies ErrorBody, err.status);
    }
    metrics.recordError('internal');
    log.error({ err, method: context.req.method, path: context.req.path }, 'A request failed');
    const message = `Internal server error. The server’s log has the cause, under requestId ${context.get('requestId')}.`;
    return context.json({ error: { code: 'internal', message } } satisfies ErrorBody, 500);
  };
}
