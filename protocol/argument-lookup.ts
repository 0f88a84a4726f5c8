// Finds the argument that a mode rule or a quota names. The caller chooses the keys, so a lookup may be ambiguous.
import { getOwnProperty, type JsonObject } from './json.ts';

/** The tool may read another value than policy would, so no comparison with it is true or false. */
export const AMBIGUOUS = Symbol('ambiguous');

/** Stands in the arguments for a number that a double can't hold exactly. */
export class RoundedNumber {
  readonly nearestDouble: number;

  constructor(digits: string) {
    this.nearestDouble = Number(digits);
  }
}

const keyCountsByObject = new WeakMap<object, Map<string, number>>();

/** Counts the keys of `object` that equal `key` if case is ignored. Cached, since every condition looks one up. */
function countSpellings(object: object, key: string): number {
  let keyCounts = keyCountsByObject.get(object);
  if (!keyCounts) {
    keyCounts = new Map();
    for (const name of Object.keys(object).map((ownKey) => ownKey.toUpperCase()))
      keyCounts.set(name, (keyCounts.get(name) ?? 0) + 1);
    keyCountsByObject.set(object, keyCounts);
  }
  return keyCounts.get(key.toUpperCase()) ?? 0;
}

function getChild(parent: unknown, key: string): unknown {
  if (parent === AMBIGUOUS) return parent;
  if (!parent || typeof parent !== 'object') return undefined;
  const child = getOwnProperty(parent as JsonObject, key);
  if (Array.isArray(parent)) return child;
  // Many JSON decoders, such as Go's and ASP.NET's, read "Amount" as `amount`.
  return countSpellings(parent, key) > (Object.hasOwn(parent, key) ? 1 : 0) ? AMBIGUOUS : child;
}

/** Looks `name` up as a literal key, and then as a dotted path. Returns `AMBIGUOUS` if it could be either. */
export function lookUpArgument(args: JsonObject, name: string): unknown {
  const path = name.split('.');
  const literalValue = getChild(args, name);
  if (literalValue === undefined) return path.reduce<unknown>(getChild, args);
  return path.length > 1 && getChild(args, path[0]!) !== undefined ? AMBIGUOUS : literalValue;
}
