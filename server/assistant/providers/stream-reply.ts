import { setTimeout as sleep } from 'node:timers/promises';
import {
  APICallError,
  type LanguageModelV4CallOptions,
  type LanguageModelV4StreamResult,
} from '@ai-sdk/provider';
import pRetry from 'p-retry';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { ModelClient } from './clients.ts';
import { classifyFailure, getRetryAfterMs, ModelError } from './failures.ts';
import { ReplyBuilder, type ModelReply } from './reply-builder.ts';
import { parseTextualCall } from './textual-call.ts';
import type { AnswerListener } from './think-tags/think-tag-parser.ts';

export type { ModelReply };

export interface StreamOptions {
  signal: AbortSignal;
  /** The maximum time without data from the model. */
  idleTimeoutMs: number;
  /** The maximum duration of the whole reply. Defaults to REPLY_DEADLINE_MS. */
  deadlineMs?: number;
  /** Whether another model can take over, in which case this one is given up on sooner. */
  hasFallback?: boolean;
  listener?: AnswerListener;
  /** Whose prompt it is. Undefined for a model test. */
  requester?: Requester;
}

export const REPLY_DEADLINE_MS = 600_000;

const DEFAULT_POLICY = { retries: 2, maxRetryAfterMs: 10_000, firstDataTimeoutMs: Infinity };
const POLICY_WITH_FALLBACK = { retries: 1, maxRetryAfterMs: 1_000, firstDataTimeoutMs: 60_000 };
const NO_LISTENER: AnswerListener = { onText() {}, onRetract() {} };

/** Sends the request, and retries after a retryable error unless Retry-After exceeds `maxRetryAfterMs`. */
function openStream(
  client: ModelClient,
  request: LanguageModelV4CallOptions,
  { retries, maxRetryAfterMs }: typeof DEFAULT_POLICY,
  signal: AbortSignal,
): Promise<LanguageModelV4StreamResult> {
  return pRetry(async () => client.doStream({ ...request, abortSignal: signal }), {
    retries,
    minTimeout: 400,
    randomize: true,
    signal,
    async shouldRetry({ error }) {
      if (!APICallError.isInstance(error) || !error.isRetryable) return false;
      if (classifyFailure(error) === 'context_overflow') return false;
      const retryAfterMs = getRetryAfterMs(error);
      if (retryAfterMs > maxRetryAfterMs) return false;
      await sleep(retryAfterMs, undefined, { signal });
      return true;
    },
  });
}

/**
 * Streams one reply. Never rejects: a failure is returned in `error`. It uses the SDK's provider interface, because the
 * higher layers parse the arguments, which rounds large integers, and run their own tool loop instead of the ledger.
 */
export async function streamModelReply(
  client: ModelClient,
  request: LanguageModelV4CallOptions,
  options: StreamOptions,
): Promise<ModelReply> {
  const { idleTimeoutMs, deadlineMs = REPLY_DEADLINE_MS, listener = NO_LISTENER, requester = '' } = options;
  const policy = options.hasFallback ? POLICY_WITH_FALLBACK : DEFAULT_POLICY;
  const builder = new ReplyBuilder(listener, client.templateDetector.startsInReasoning(requester));
  const controller = new AbortController();
  const signal = AbortSignal.any([options.signal, controller.signal]);
  const abortAfter = (delayMs: number, condition: string): NodeJS.Timeout =>
    setTimeout(() => {
      controller.abort(new ModelError('unavailable', `Model stream timed out: ${condition} ${delayMs} ms.`));
    }, delayMs);
  using firstDataTimer = abortAfter(Math.min(policy.firstDataTimeoutMs, idleTimeoutMs), 'no data for');
  using idleTimer = abortAfter(idleTimeoutMs, 'no data for');
  using _deadlineTimer = abortAfter(deadlineMs, 'not finished after');
  try {
    signal.throwIfAborted();
    const { stream } = await openStream(client, request, policy, signal);
    for await (const part of stream) {
      // The SDK emits `stream-start` itself, as soon as it has the response headers.
      if (part.type !== 'stream-start') clearTimeout(firstDataTimer);
      idleTimer.refresh();
      builder.addPart(part);
    }
    if (!builder.isFinished)
      throw new ModelError('unavailable', 'Model stream ended without a valid finish reason.');
  } catch (streamError) {
    const error: unknown =
      signal.reason ?? streamError ?? new ModelError('unavailable', 'The provider reported an error.');
    controller.abort();
    return {
      ...builder.build(),
      error,
      ...(classifyFailure(error) === 'context_overflow' && { isContextOverflow: true }),
    };
  }
  const reply = builder.build();
  if (builder.isOpenedByTemplate !== undefined)
    client.templateDetector.recordReply(requester, builder.isOpenedByTemplate);
  const textualCall = !reply.cutoff && parseTextualCall(reply.parts, request.tools ?? []);
  if (!textualCall) return reply;
  listener.onRetract();
  return { ...reply, parts: [...reply.parts.filter(({ type }) => type === 'reasoning'), textualCall] };
}
