import { Webhook as Signer } from 'standardwebhooks';
import type { Attempt } from '../../../protocol/admin/webhooks.ts';
import { ApiError } from '../../platform/errors.ts';

export const RESPONSE_TIMEOUT_MS = 15_000;

export interface AttemptResult extends Omit<Attempt, 'number'> {
  /** The response's Retry-After header. It is not stored. */
  retryAfter?: string | null;
}

interface WebhookMessage {
  id: string;
  payload: string;
  url: string;
  secret: string;
}

function describeFailure(error: unknown, timeoutSignal: AbortSignal): string {
  if (timeoutSignal.aborted) return `No answer within ${RESPONSE_TIMEOUT_MS / 1_000} seconds.`;
  return error instanceof ApiError ? error.message : 'The answer could not be read.';
}

/** Sends one signed request. The response body is never read, so it can't reach the log. Rejects only if `shutdownSignal` aborts. */
export async function attemptDelivery(
  fetch: typeof globalThis.fetch,
  { id, payload, url, secret }: WebhookMessage,
  shutdownSignal: AbortSignal,
): Promise<AttemptResult> {
  const now = new Date();
  const getTiming = () => ({ at: now.toISOString(), ms: Date.now() - now.getTime() });
  const timeoutSignal = AbortSignal.timeout(RESPONSE_TIMEOUT_MS);
  try {
    const { status, headers, body } = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1_000)),
        'webhook-signature': new Signer(secret).sign(id, now, payload),
      },
      body: payload,
      // A redirect could turn the POST into a GET, whose 200 would count as a delivery.
      redirect: 'manual',
      signal: AbortSignal.any([shutdownSignal, timeoutSignal]),
    });
    // The status decides the outcome, even if the connection breaks in the body.
    await body?.cancel().catch(() => {});
    const error = status >= 300 && status < 400 ? 'Redirects are not followed. Use the final URL.' : null;
    return { ...getTiming(), status, error, retryAfter: headers.get('retry-after') };
  } catch (error) {
    shutdownSignal.throwIfAborted();
    return { ...getTiming(), status: null, error: describeFailure(error, timeoutSignal) };
  }
}
