import { parseForDisplay } from '../../../protocol/exact-json.ts';
import { isDeeperThan } from '../../../protocol/json.ts';
import { MAX_JSON_DEPTH } from '../../../protocol/limits.ts';

function parseJsonOrText(text: string): unknown {
  try {
    const value = parseForDisplay(text);
    return isDeeperThan(value, MAX_JSON_DEPTH) ? text : value;
  } catch {
    // Plain text, or truncated JSON.
    return text;
  }
}

/** Splits a result into the values to render. An HTTP error has two: the status line and the JSON response body. */
export function parseResultParts(text: string): unknown[] {
  const parsed = parseJsonOrText(text);
  const lineEndIndex = text.indexOf('\n');
  if (parsed !== text || lineEndIndex <= 0) return [parsed];
  const body = parseJsonOrText(text.slice(lineEndIndex + 1));
  return body && typeof body === 'object' ? [text.slice(0, lineEndIndex), body] : [text];
}
