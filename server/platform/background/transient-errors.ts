import { isSqliteError } from '../database/sqlite-errors.ts';
import { ApiError } from '../errors.ts';

/** SQLSTATE classes 22, 23 and 54: PostgreSQL rejects the values themselves. */
const PERMANENT_SQLSTATE = /^(22|23|54)...$/;

/** Whether a database write that failed with `error` can succeed when it is retried unchanged. */
export function isTransientError(error: unknown): boolean {
  if (error instanceof ApiError) return error.status === 503;
  if ([TypeError, RangeError, SyntaxError].some((type) => error instanceof type)) return false;
  if (isSqliteError(error, 'constraint', 'tooBig', 'mismatch')) return false;
  return !PERMANENT_SQLSTATE.test(String((error as { code?: unknown } | undefined)?.code));
}
