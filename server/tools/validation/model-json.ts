import { LosslessNumber } from 'lossless-json';
import { parseExact } from '../../../protocol/exact-json.ts';

/** Keeps the digits of a number such as `1.10`, which a repair may turn into a string. */
const parseNumber = (digits: string): number | LosslessNumber =>
  String(Number(digits)) === digits ? Number(digits) : new LosslessNumber(digits);

/** Returns undefined if `text` is not JSON. */
export function parseModelJson(text: string): unknown {
  try {
    return parseExact(text, parseNumber);
  } catch {
    return undefined;
  }
}
