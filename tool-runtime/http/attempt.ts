import type { CallOutcome } from '../../protocol/calls.ts';
import { isDeliveryFailure, traceResponse, type RequestChannel } from '../relay/channel.ts';
import type { HttpToolRequest } from '../relay/tool-request.ts';
import { readResponseBody } from '../replies/body.ts';
import { getReplyState } from '../replies/content.ts';
import { isWebPage } from '../replies/text-content.ts';
import { readReplyContent } from './reply.ts';
import { isGatewayFailure, isRefusal, isSafeMethod, REDIRECTED_TO_PAGE_MESSAGE } from './status.ts';

export interface AttemptResult extends CallOutcome {
  /** Whether a retry may help: `always` if this attempt had no side effect, and `if_safe` if it may have had one. */
  retry?: 'always' | 'if_safe';
  retryAfter?: string | null;
  /** The request was refused or never sent. */
  hasNoEffect?: boolean;
}

const REDIRECTED_POST_MESSAGE =
  'The request was redirected, and the browser may have repeated it as a GET. This is the reply from the final URL.';

const TRANSIENT_STATUSES = [408, 425, 429, 500, 502, 503, 504];
/** Accepted, and Partial Content. */
const INCOMPLETE_STATUSES = [202, 206];

function getRetryCondition(status: number, isOtherRequest: boolean): AttemptResult['retry'] {
  // A rate-limited request was not processed.
  if (status === 429 && !isOtherRequest) return 'always';
  return TRANSIENT_STATUSES.includes(status) ? 'if_safe' : undefined;
}

/** Sends the request once, and masks nothing. The state is `unknown` if a write may have taken effect without a usable response. */
export async function sendAttempt(
  toolRequest: HttpToolRequest,
  channel: RequestChannel,
  signal: AbortSignal,
): Promise<AttemptResult> {
  const { request, timeoutMs } = toolRequest;
  const { url, ...init } = request;
  const indeterminateState = isSafeMethod(request.method) ? 'failed' : 'unknown';
  const timeoutMessage = `No complete answer came within ${timeoutMs} ms.`;

  let response;
  try {
    response = await channel.fetch(url, { ...init, signal });
  } catch (error) {
    if (!isDeliveryFailure(error))
      return {
        state: indeterminateState,
        result: signal.aborted ? timeoutMessage : 'The request got no answer.',
        retry: 'if_safe',
      };
    const retry = error.final ? undefined : error.unsent ? 'always' : 'if_safe';
    return {
      state: error.unsent ? 'failed' : indeterminateState,
      result: error.message,
      retry,
      hasNoEffect: error.unsent,
    };
  }

  const { ok, status, redirected, sentAs, headers } = response;
  const body = await readResponseBody(response).catch(() => undefined);
  traceResponse(channel, response, body?.text, body?.isTruncated);
  if (ok && !body)
    return {
      state: indeterminateState,
      result: signal.aborted ? timeoutMessage : 'The reply broke off before its end.',
      retry: 'if_safe',
    };
  if (ok && body && redirected && isWebPage(body))
    return { state: indeterminateState, result: REDIRECTED_TO_PAGE_MESSAGE };

  const content = body ? await readReplyContent(response, body, toolRequest, channel) : {};
  const { result, facts, fault } = content;
  // Only the server's channel reports `sentAs`. An API answers a GET with 200, and not with 201, 202 or 204.
  if (status === 200 && redirected && request.method === 'POST' && sentAs === undefined && fault !== 'broken')
    return { state: 'unknown', result, facts: { ...facts, remark: REDIRECTED_POST_MESSAGE } };
  if (ok)
    return {
      state: getReplyState(content, isSafeMethod(request.method)),
      result,
      facts: INCOMPLETE_STATUSES.includes(status) ? { ...facts, httpStatus: status } : facts,
    };

  // After a redirect that changed the method, the status belongs to a different request.
  const isOtherRequest = redirected && sentAs !== request.method;
  return {
    state: isOtherRequest || isGatewayFailure(status) ? indeterminateState : 'failed',
    result,
    facts: { ...facts, httpStatus: status },
    retry: getRetryCondition(status, isOtherRequest),
    retryAfter: headers.get('retry-after'),
    hasNoEffect: !isOtherRequest && isRefusal(status),
  };
}
