// Lossless JSON: a number that a double would round is a LosslessNumber, and every other value is plain.
import { isLosslessNumber, isNumber, isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { isObject, type JsonObject } from './json.ts';

const parseExactNumber = (digits: string): unknown =>
  isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits);

export const parseExact = (text: string, parseNumber = parseExactNumber): unknown =>
  parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });

/** A string, or a number that is long enough to be rounded. The closing quote is optional, so nothing is scanned twice. */
const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]{3,}/g;

/**
 * For display: a number that a double would round becomes a string of its digits. Every call's arguments pass
 * through this, so it uses the native parser, which is many times faster on dense JSON.
 */
export const parseForDisplay = (text: string): unknown =>
  JSON.parse(
    text.replace(STRING_OR_LONG_NUMBER, (token) =>
      isNumber(token) && !isSafeNumber(token) ? `"${token}"` : token,
    ),
  );

export const stringifyExact = (value: unknown): string => stringify(value) ?? 'null';

/** Like `isObject`, but false for a LosslessNumber. */
export const isExactObject = (value: unknown): value is JsonObject =>
  isObject(value) && !isLosslessNumber(value);
