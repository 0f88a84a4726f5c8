// The same code sends HTTP and MCP calls on the server and in the worker. Only the `RequestChannel` differs.
import type { TestResult } from '../../protocol/admin/tool-tests.ts';
import type { CallOutcome, ResultFacts } from '../../protocol/calls.ts';
import { truncateResult, TRUNCATION_NOTICE } from '../../protocol/result-truncation.ts';
import { maskSecrets, maskTruncatedText, MASK } from './mask.ts';

/** Optional fields of an error from `RequestChannel.fetch`. The message of such an error is safe to display. */
export interface DeliveryFailure {
  /** The request can't have had a side effect. */
  unsent: boolean;
  /** A retry would fail in the same way. */
  final: boolean;
}

export class DeliveryError extends Error implements DeliveryFailure {
  readonly unsent: boolean;
  readonly final: boolean;

  constructor(message: string, { unsent, final }: DeliveryFailure) {
    super(message);
    this.unsent = unsent;
    this.final = final;
  }
}

export const isDeliveryFailure = (error: unknown): error is Error & DeliveryFailure =>
  error instanceof Error && 'unsent' in error;

export type RequestTrace = Pick<TestResult, 'request' | 'response' | 'unmatchedPaths' | 'cause'>;

export interface RequestChannel {
  /** Adds the credentials, and follows permitted redirects. `sentAs` is the method of the last hop, if known. */
  fetch(
    url: string,
    init: RequestInit & { method: string; signal: AbortSignal },
  ): Promise<Response & { sentAs?: string }>;
  /** The values to mask in results and traces. `fetch` can append to it. */
  secrets: string[];
  /** Evaluates policy again. Called before each retry. */
  isStillAllowed(): Promise<boolean>;
  /** Receives the work of reading each reply, in bytes, which can be far more than the length of its result. */
  recordWork?(byteCount: number): void;
  /** Called if the call fails, and every attempt was refused or never sent. */
  recordNoEffect?(): void;
  signal?: AbortSignal;
  /** Present in a tool test, which records the request and the response in it. */
  trace?: RequestTrace;
}

/** Masks secrets in `text` for display, and then truncates it, so that truncation can't leave part of a secret. */
export function sanitizeResult({ secrets }: RequestChannel, text: string, isTruncated = false): string {
  return truncateResult(
    isTruncated ? maskTruncatedText(text, secrets) + TRUNCATION_NOTICE : maskSecrets(text, secrets),
  );
}

/** Masks every text of `outcome` that came from the API. */
export function maskOutcome({ secrets }: RequestChannel, { state, result, facts }: CallOutcome): CallOutcome {
  const maskText = (text: string) => maskSecrets(text, secrets);
  const nextPageJson = JSON.stringify(facts?.nextPage ?? {});
  const maskedFacts: ResultFacts = {
    ...facts,
    ...(facts?.partialErrors && { partialErrors: facts.partialErrors.map(maskText) }),
    // A masked argument would not get the page.
    ...(maskText(nextPageJson) !== nextPageJson && { nextPage: {} }),
  };
  return {
    state,
    result: result && maskText(result),
    ...(Object.keys(maskedFacts).length > 0 && { facts: maskedFacts }),
  };
}

/** Runs `operation` with a controller that aborts after `timeoutMs`, or when `channel.signal` aborts. */
export async function withDeadline<T>(
  channel: RequestChannel,
  timeoutMs: number,
  operation: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abortOperation = () => controller.abort();
  const timer = setTimeout(abortOperation, timeoutMs);
  channel.signal?.addEventListener('abort', abortOperation);
  try {
    return await operation(controller);
  } finally {
    clearTimeout(timer);
    channel.signal?.removeEventListener('abort', abortOperation);
  }
}

/** Settles with `promise`, or rejects with the abort reason if `signal` aborts first. */
export const raceWithAbort = <T>(signal: AbortSignal, promise: Promise<T>): Promise<T> =>
  new Promise<T>((resolve, reject) => {
    promise.then(resolve, reject);
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason));
  });

const sanitizeHeaders = (channel: RequestChannel, headers: Headers) =>
  Object.fromEntries(
    [...headers].map(([name, value]) => [
      name,
      name === 'set-cookie' ? MASK : sanitizeResult(channel, value),
    ]),
  );

export function traceRequest(
  channel: RequestChannel,
  method: string,
  url: string,
  headers: Headers,
  body?: string,
): void {
  if (!channel.trace) return;
  const sanitized = {
    headers: sanitizeHeaders(channel, headers),
    body: body === undefined ? null : sanitizeResult(channel, body),
  };
  channel.trace.request = { method, url: sanitizeResult(channel, url), ...sanitized };
}

export function traceResponse(
  channel: RequestChannel,
  { status, headers }: Response,
  body?: string,
  isTruncated?: boolean,
): void {
  if (!channel.trace) return;
  const sanitized = {
    headers: sanitizeHeaders(channel, headers),
    body: body ? sanitizeResult(channel, body, isTruncated) : null,
  };
  channel.trace.response = { status, ...sanitized };
}
