// Classifies and describes the errors of model requests. An error is an HTTP response, an error event in a stream, a
// network error or a ModelError.
import { APICallError } from '@ai-sdk/provider';
import { parseRetryAfterMs } from '../../../protocol/http-headers.ts';
import { isObject } from '../../../protocol/json.ts';
import { OutboundError } from '../../platform/outbound/errors.ts';

/** `unavailable` means that the service failed, so another model may answer. `request` means that it rejected this one. */
export type FailureKind = 'context_overflow' | 'unavailable' | 'request';

/** An error whose message is written here, and so is safe to log. */
export class ModelError extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export const MAX_REPLY_CHARACTERS = 1_000_000;

export const createReplyTooLongError = (): ModelError =>
  new ModelError('request', `Model reply exceeded ${MAX_REPLY_CHARACTERS} characters.`);

const MAX_INSPECTED_LENGTH = 4_000;

/** Only OpenAI and llama.cpp have an error code for an overflow, so the others are recognised by their message. */
const OVERFLOW_PATTERNS = [
  /context_length_exceeded|exceeds the context window/i, // OpenAI
  /maximum context length/i, // OpenAI's Chat Completions, vLLM, Mistral, OpenRouter, DeepSeek
  /prompt is too long|exceed context limit/i, // Anthropic
  /input token count.{0,40}exceeds the maximum/i, // Gemini
  /exceed_context_size_error|exceeds the available context size|context size has been exceeded/i, // llama.cpp
  /longer than the maximum model length|context length is only \d/i, // vLLM
  /exceeds the context length|prompt too long/i, // Ollama
  /reduce the length of the messages/i, // Groq, Cerebras
  /exceeded model token limit/i, // Kimi
];

/**
 * A revoked key, an empty balance and a retired model fail every request, as an outage does. 403 is not listed, because
 * moderation and firewalls send it for one visitor's text.
 */
const UNAVAILABLE_STATUSES = [401, 402, 404, 408, 429];
/** These are about the account or the service. A prompt can cause the others, such as 500, 408 and 504. */
const SERVICE_WIDE_STATUSES = [401, 402, 404, 429, 502, 503, 529];
/** OpenAI answers 429 to a request that alone exceeds the tokens per minute, so waiting never helps. */
const OVERSIZED_REQUEST_PATTERN = /Request too large for /;
/** Anthropic reports an empty balance, and Gemini an invalid key, with status 400. */
const ACCOUNT_FAILURE_PATTERN = /credit balance is too low|API_KEY_INVALID/;
const REQUEST_ERROR_TYPE_PATTERN = /invalid|bad_?request/i;

/** The HTTP status of a response, or the one that an error event names. */
function getErrorStatus(error: unknown): number | undefined {
  if (!isObject(error)) return undefined;
  return [error.statusCode, error.code].map(Number).find((status) => status >= 400 && status < 600);
}

/** The provider's own text. It can quote the API key or the conversation, so it must not be logged. */
export function getProviderMessage(error: unknown): string {
  if (typeof error === 'string') return error;
  if (!isObject(error)) return '';
  // The SDK parses only the provider's usual error shape, and otherwise has just the status text.
  const message = (error.data === undefined && error.responseBody) || error.message;
  return typeof message === 'string' ? message : '';
}

function getInspectedText(error: unknown): string {
  const fields = isObject(error) ? [error.code, error.type, error.message, error.responseBody] : [error];
  return fields
    .flatMap((field) => (typeof field === 'string' ? field.slice(0, MAX_INSPECTED_LENGTH) : []))
    .join('\n');
}

export function classifyFailure(error: unknown): FailureKind {
  if (error instanceof ModelError) return error.kind;
  const status = getErrorStatus(error);
  const text = getInspectedText(error);
  if (OVERSIZED_REQUEST_PATTERN.test(text)) return 'context_overflow';
  if (status && UNAVAILABLE_STATUSES.includes(status)) return 'unavailable';
  if (status === 413 || OVERFLOW_PATTERNS.some((pattern) => pattern.test(text))) return 'context_overflow';
  if (status) return status >= 500 || ACCOUNT_FAILURE_PATTERN.test(text) ? 'unavailable' : 'request';
  return isObject(error) && REQUEST_ERROR_TYPE_PATTERN.test(String(error.type)) ? 'request' : 'unavailable';
}

/** Whether an `unavailable` failure can't be caused by the request: its status says so, or there was no connection. */
export function isServiceWideFailure(error: unknown): boolean {
  const status = getErrorStatus(error);
  if (status) return SERVICE_WIDE_STATUSES.includes(status);
  return APICallError.isInstance(error) ? !error.statusCode : error instanceof Error && 'syscall' in error;
}

/** The delay that the response's Retry-After header requests, or 0. */
export function getRetryAfterMs(error: unknown): number {
  return APICallError.isInstance(error) ? parseRetryAfterMs(error.responseHeaders?.['retry-after']) : 0;
}

/** Describes a failure for the log. It omits the provider's message, which can quote the API key or the conversation. */
export function describeModelFailure(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof OutboundError ? error.cause : error;
  if (cause instanceof ModelError || cause instanceof OutboundError) return cause.message;
  if (classifyFailure(error) === 'context_overflow') return 'The request exceeds the model’s context window.';
  if (APICallError.isInstance(error)) {
    const status = error.statusCode;
    if (!status) return 'The provider could not be reached.';
    return status < 300 ? 'The provider’s reply could not be read.' : `The provider answered HTTP ${status}.`;
  }
  if (!(error instanceof Error)) return 'The provider reported an error in its stream.';
  return 'syscall' in error ? 'The provider could not be reached.' : `The request failed with ${error.name}.`;
}
