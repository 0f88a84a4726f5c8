export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads an untrusted `key` without reaching inherited properties such as `constructor`. */
export const getOwnProperty = <T>(object: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;

/** Stops recursing at `limit`, so that a deeply nested `value` can't overflow the stack. */
export const isDeeperThan = (value: unknown, limit: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (limit === 0 || Object.values(value).some((child) => isDeeperThan(child, limit - 1)));
