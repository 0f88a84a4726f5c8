import { LosslessNumber, stringify } from 'lossless-json';
import { parseExact } from '../../protocol/exact-json.ts';

/** Whether `value` is an object or an array. A number that is too long for a double is an object too, but not one of these. */
export const isContainer = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(value instanceof LosslessNumber);

/** Sensitive to the order of keys. */
export const isSameJson = (left: unknown, right: unknown): boolean =>
  JSON.stringify(left) === JSON.stringify(right);

/** Whether `text` starts as a JSON object or array does. It may still be invalid or truncated. */
export const hasJsonPrefix = (text: string): boolean => /^\s*[{[]/.test(text);

/** Returns `text` itself if it is not valid JSON. */
export function parseJsonOrText(text: string): unknown {
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

/** Indented JSON, with long numbers kept exactly. */
export const formatJson = (value: unknown): string => stringify(value, null, 2) ?? '';

/** Indents a JSON object or array, and returns any other text unchanged. */
export function formatIfJson(text: string | null): string {
  const value = parseJsonOrText(text ?? '');
  return isContainer(value) ? formatJson(value) : (text ?? '');
}
