// The error body of every HTTP API. Clients branch on `code`, `reason` and `issues`, never on `message`.

/** Why the server rejected a request. Codes are public: add one, but never change the meaning of an existing one. */
export type ErrorCode =
  // The request is malformed.
  | 'invalid_request'
  | 'invalid_args'
  | 'invalid_schema'
  | 'slow_schema'
  | 'needs_base_url'
  | 'too_large'
  // The caller is not authenticated, or not authorized.
  | 'unauthorized'
  | 'invalid_token'
  | 'wrong_password'
  | 'forbidden'
  | 'step_up_required'
  | 'cross_origin'
  | 'origin_refused'
  // Policy rejects the edited arguments of a call, which keeps waiting with its previous ones.
  | 'not_allowed'
  | 'over_quota'
  | 'staff_queue_full'
  // The request does not apply to the current state.
  | 'not_found'
  | 'conflict'
  | 'identity_changed'
  | 'needs_browser'
  | 'restored'
  // A limit was reached.
  | 'rate_limited'
  | 'daily_limit'
  // An outbound request failed.
  | 'outbound_refused'
  | 'unreachable'
  | 'needs_attention'
  // An MCP server asks for OAuth, or its provider did not complete a sign-in.
  | 'authorization_required'
  | 'insufficient_scope'
  | 'client_required'
  | 'authorization_failed'
  // The secret key does not match the database.
  | 'missing_key'
  | 'wrong_key'
  | 'key_rotated'
  // The server can't handle the request at present.
  | 'unavailable'
  | 'identity_unavailable'
  | 'not_built'
  | 'internal';

/** Distinguishes causes that share a code. `stale_version`: a `conflict` because the record changed after it was read. */
export type ErrorReason = 'stale_version';

/** One validation failure. */
export interface ErrorIssue {
  /** The field, as `formatPath` writes it, such as `parameters[0].name`. Empty for the input as a whole. */
  path: string;
  /** Does not repeat `path`. */
  message: string;
}

export interface ErrorDetail {
  code: ErrorCode;
  /** English text for a developer or an owner. */
  message: string;
  reason?: ErrorReason;
  /** How long to wait before a retry. */
  retryAfterMs?: number;
  issues?: ErrorIssue[];
}

export interface ErrorBody {
  error: ErrorDetail;
}

/** `['parameters', 0, 'name']` becomes `parameters[0].name`. */
export function formatPath(segments: readonly PropertyKey[]): string {
  return segments
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

/** The inverse of `formatPath`, for keys that contain neither `.` nor `[`. */
export function parsePath(path: string): (string | number)[] {
  return [...path.matchAll(/\[(\d+)\]|[^.[]+/g)].map(([key, index]) => (index ? Number(index) : key));
}
