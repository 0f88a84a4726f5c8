import type { ErrorCode, ErrorDetail, ErrorIssue, ErrorReason } from '../../protocol/errors.ts';

/** `offline`: no response arrived. `unexpected`: the response had no error body, as with a proxy's error page. */
type ClientErrorCode = ErrorCode | 'offline' | 'unexpected';

/** A failed request to the admin API. */
export class ApiError extends Error {
  readonly code: ClientErrorCode;
  readonly reason?: ErrorReason;
  readonly issues: ErrorIssue[];

  constructor({ code, message, reason, issues = [] }: Omit<ErrorDetail, 'code'> & { code: ClientErrorCode }) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.issues = issues;
  }
}

/** Reports a validation failure that the console found itself, in the same shape as the server's. */
export function createFieldError(path: string, message: string): ApiError {
  return new ApiError({
    code: 'invalid_request',
    message: `${path}: ${message}`,
    issues: [{ path, message }],
  });
}

export const hasErrorCode = (error: unknown, code: ClientErrorCode): boolean =>
  error instanceof ApiError && error.code === code;

/** Whether a write was rejected for its stale `version`. A duplicate name has the same `code`, but no `reason`. */
export const isVersionConflict = (error: unknown): boolean =>
  error instanceof ApiError && error.reason === 'stale_version';

/** The error's issues, or its message as one issue that belongs to no field. */
export function listIssues(error: Error): ErrorIssue[] {
  return error instanceof ApiError && error.issues.length
    ? error.issues
    : [{ path: '', message: error.message }];
}
