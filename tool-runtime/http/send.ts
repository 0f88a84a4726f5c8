import type { CallOutcome } from '../../protocol/calls.ts';
import { parseRetryAfterMs } from '../../protocol/http-headers.ts';
import { maskOutcome, withDeadline, type RequestChannel } from '../relay/channel.ts';
import type { HttpToolRequest } from '../relay/tool-request.ts';
import { sendAttempt } from './attempt.ts';
import { isSafeMethod } from './status.ts';

const INITIAL_RETRY_DELAY_MS = 250;
/** A visitor is waiting, so a request with a longer Retry-After is not retried. */
const MAX_RETRY_DELAY_MS = 30_000;

/** An upper bound on the duration of `sendHttp`, with all retries and delays. */
export const getMaxDurationMs = ({
  timeoutMs,
  retries,
}: Pick<HttpToolRequest, 'timeoutMs' | 'retries'>): number =>
  timeoutMs + retries * (timeoutMs + MAX_RETRY_DELAY_MS);

function getRetryDelayMs(retryCount: number, retryAfter?: string | null) {
  const backoffMs = INITIAL_RETRY_DELAY_MS * 2 ** retryCount * (1 + Math.random() / 2);
  return Math.ceil(Math.max(parseRetryAfterMs(retryAfter), backoffMs));
}

/** Resolves after `delayMs`, or earlier if `channel.signal` aborts. */
const waitForDelay = (channel: RequestChannel, delayMs: number) =>
  withDeadline(
    channel,
    delayMs,
    ({ signal }) => new Promise((resolve) => signal.addEventListener('abort', resolve)),
  );

/** Returns whether the retry may still be sent after `delayMs`. */
async function waitForRetry(channel: RequestChannel, delayMs: number): Promise<boolean> {
  if (channel.signal?.aborted) return false;
  await waitForDelay(channel, delayMs);
  return !channel.signal?.aborted && channel.isStillAllowed();
}

/** Sends `toolRequest`, and retries while that is safe and policy still allows the call. */
export async function sendHttp(toolRequest: HttpToolRequest, channel: RequestChannel): Promise<CallOutcome> {
  const isSafe = toolRequest.idempotent || isSafeMethod(toolRequest.request.method);
  let mayHaveSideEffect = false;
  let areAllRefused = true;
  for (let retryCount = 0; ; retryCount++) {
    const { state, result, facts, retry, retryAfter, hasNoEffect } = await withDeadline(
      channel,
      toolRequest.timeoutMs,
      ({ signal }) => sendAttempt(toolRequest, channel, signal),
    );
    // A later failure does not show that an earlier attempt without a response had no effect.
    mayHaveSideEffect ||= state === 'unknown';
    areAllRefused &&= !!hasNoEffect;
    const outcome = maskOutcome(channel, {
      state: state === 'failed' && mayHaveSideEffect ? 'unknown' : state,
      result,
      facts,
    });
    const delayMs = getRetryDelayMs(retryCount, retryAfter);
    const isRetryable = retry === 'always' || (retry === 'if_safe' && isSafe);
    const mayRetry = isRetryable && retryCount < toolRequest.retries && delayMs <= MAX_RETRY_DELAY_MS;
    if (mayRetry && (await waitForRetry(channel, delayMs))) continue;
    if (areAllRefused) channel.recordNoEffect?.();
    return outcome;
  }
}
