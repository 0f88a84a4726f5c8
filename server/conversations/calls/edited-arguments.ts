import { isDeepStrictEqual } from 'node:util';
import { isLosslessNumber, isNumber } from 'lossless-json';
import { isExactObject, parseExact, parseForDisplay, stringifyExact } from '../../../protocol/exact-json.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import type { Call } from './call.ts';

/** Whether `args`, from a browser, differ from the arguments of `call`. */
export function hasEditedArguments(call: Call, args: JsonObject): boolean {
  // The JSON round trip makes -0 and undefined compare as they would be stored.
  return !isDeepStrictEqual(JSON.parse(JSON.stringify(args)), parseForDisplay(call.argsJson));
}

/** Lists the digits of each number in `value` that a double would round. */
function listLongNumbers(value: unknown): string[] {
  if (isLosslessNumber(value)) return [value.value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listLongNumbers) : [];
}

/**
 * Serializes the arguments that the visitor edited. The browser receives a number that a double would round as a
 * string of its digits, and sends that string back. This converts such strings to numbers again.
 */
export function serializeEditedArguments(originalJson: string, editedArgs: JsonObject): string {
  const originalArgs = parseExact(originalJson);
  const longNumbers = new Set(listLongNumbers(originalArgs));

  function restoreNumbers(value: unknown, original: unknown): unknown {
    if (typeof value === 'string') {
      // `longNumbers` covers an array element that the edit moved to another index.
      const wasNumber = isLosslessNumber(original) || (value !== original && longNumbers.has(value));
      return wasNumber && isNumber(value) ? parseExact(value) : value;
    }
    if (Array.isArray(value))
      return value.map((item, index) =>
        restoreNumbers(item, Array.isArray(original) ? original[index] : null),
      );
    if (!isExactObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [
        key,
        restoreNumbers(child, isExactObject(original) ? getOwnProperty(original, key) : null),
      ]),
    );
  }

  return longNumbers.size
    ? stringifyExact(restoreNumbers(editedArgs, originalArgs))
    : JSON.stringify(editedArgs);
}
