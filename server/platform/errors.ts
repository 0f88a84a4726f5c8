import type { z } from 'zod';
import { describeIssue } from '../../protocol/admin/validation-messages.ts';
import {
  formatPath,
  type ErrorCode,
  type ErrorDetail,
  type ErrorIssue,
  type ErrorReason,
} from '../../protocol/errors.ts';

type ErrorStatus = 400 | 401 | 403 | 404 | 409 | 413 | 429 | 503;

const MAX_ISSUES = 5;
const MAX_QUOTED_LENGTH = 128;

/** An error that is safe to send to the client. Any other error is logged, and the client gets a generic 500. */
export class ApiError extends Error {
  readonly status: ErrorStatus;
  readonly code: ErrorCode;
  readonly reason?: ErrorReason;
  readonly retryAfterMs?: number;
  readonly issues?: ErrorIssue[];

  constructor(
    status: ErrorStatus,
    code: ErrorCode,
    message: string,
    { reason, retryAfterMs, issues }: Omit<ErrorDetail, 'code' | 'message'> = {},
  ) {
    super(message);
    this.status = status;
    this.code = code;
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
    this.issues = issues;
  }

  /** The `error` member of the response body. */
  toDetail(): ErrorDetail {
    const { code, message, reason, retryAfterMs, issues } = this;
    return { code, message, reason, retryAfterMs, issues };
  }
}

/** Quotes client input for a message: truncated to 128 characters, with quotes and C0 control characters escaped. */
export function quoteInput(input: string): string {
  return JSON.stringify(input.length > MAX_QUOTED_LENGTH ? `${input.slice(0, MAX_QUOTED_LENGTH)}…` : input);
}

/** `('Tool', 'refund')` gives `Tool "refund" not found.` Omit `name` if it is a secret, such as a token. */
export function createNotFoundError(resourceType: string, name?: string): ApiError {
  const subject = name === undefined ? resourceType : `${resourceType} ${quoteInput(name)}`;
  return new ApiError(404, 'not_found', `${subject} not found.`);
}

/** For a request that is invalid as a whole. If a field is at fault, use `createFieldError`. */
export function createInvalidRequestError(message: string): ApiError {
  return new ApiError(400, 'invalid_request', message);
}

/** The message joins `issues` as `path: message; path: message`, for clients that only print it. */
export function createValidationError(issues: ErrorIssue[], code: ErrorCode = 'invalid_request'): ApiError {
  const summary = issues.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join('; ');
  return new ApiError(400, code, summary, { issues });
}

/** A validation error with one issue. */
export function createFieldError(path: string, message: string, code?: ErrorCode): ApiError {
  return createValidationError([{ path, message }], code);
}

export function createConflictError(message: string): ApiError {
  return new ApiError(409, 'conflict', message);
}

/** For a save whose `version` is not the current version of the record `name`. */
export function createStaleVersionError(name: string): ApiError {
  const message = `Someone else changed "${name}" after you loaded it. Load it again, and repeat your change.`;
  return new ApiError(409, 'conflict', message, { reason: 'stale_version' });
}

export function createRateLimitError(message: string, retryAfterMs: number): ApiError {
  return new ApiError(429, 'rate_limited', message, { retryAfterMs });
}

/** A `catch` handler for background work on a row that may have been deleted concurrently. */
export function ignoreNotFound(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

/** zod reports all unknown keys in one issue at their parent's path. This gives each key its own issue. */
function toErrorIssues(issue: z.core.$ZodIssue): ErrorIssue[] {
  const paths =
    issue.code === 'unrecognized_keys'
      ? issue.keys.slice(0, MAX_ISSUES).map((key) => [...issue.path, key])
      : [issue.path];
  return paths.map((path) => ({ path: formatPath(path), message: issue.message }));
}

/** Parses untrusted `input`, or throws a validation error with its first 5 issues. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: describeIssue });
  if (parsed.success) return parsed.data;
  throw createValidationError(parsed.error.issues.values().flatMap(toErrorIssues).take(MAX_ISSUES).toArray());
}
