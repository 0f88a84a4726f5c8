import { isExactObject } from './exact-json.ts';
import { getOwnProperty, type JsonObject } from './json.ts';

/**
 * Returns `args` with `boundArgs` set. A bound value is never an object, so an object in `boundArgs` holds the bound
 * fields of an argument such as a whole request body.
 */
export function mergeBoundArguments(args: JsonObject, boundArgs: JsonObject = {}): JsonObject {
  const entries = Object.entries(boundArgs).map(([name, value]) => [
    name,
    isExactObject(value) ? { ...(getOwnProperty(args, name) as JsonObject | undefined), ...value } : value,
  ]);
  // The first spread puts the bound arguments first, since they usually say whose record the others refer to.
  return { ...boundArgs, ...args, ...Object.fromEntries(entries) };
}
