/** Primary result codes, from sqlite.org/rescode.html. */
const RESULT_CODES = { busy: 5, tooBig: 18, constraint: 19, mismatch: 20 };

/** Whether `error` is one of these SQLite errors. An extended result code has the primary one in its low byte. */
export function isSqliteError(error: unknown, ...names: (keyof typeof RESULT_CODES)[]): boolean {
  const { errcode = 0 } = (error ?? {}) as { errcode?: number };
  return names.some((name) => RESULT_CODES[name] === (errcode & 0xff));
}
