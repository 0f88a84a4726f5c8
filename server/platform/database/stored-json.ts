/**
 * `T` with every optional key required, though its value may be undefined. A mapping between a stored and an
 * in-memory type builds one of these, so that it fails to compile if it omits a field.
 */
export type AllKeys<T> = T extends unknown ? T & Record<keyof T, unknown> : never;
