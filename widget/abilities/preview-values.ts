// Converts what an action's `preview` returned into the fields of the `preview` command.
import { isObject } from '../../protocol/json.ts';
import { MAX_PREVIEW_FIELDS, MAX_PREVIEW_LENGTH } from '../../protocol/limits.ts';
import { serializeValue } from './outcomes.ts';

export interface LabelledValue {
  label: string;
  value: unknown;
}

/**
 * Returns a JSON copy of `value`, without the part of a text or a list that follows `MAX_PREVIEW_LENGTH`. What remains
 * still exceeds the server's limit, so the server truncates it and marks it as truncated.
 */
function toBoundedJson(value: unknown): unknown {
  if (typeof value === 'string') return value.slice(0, MAX_PREVIEW_LENGTH);
  if (!Array.isArray(value)) return JSON.parse(serializeValue(value) ?? 'null');
  const items: unknown[] = [];
  let totalLength = 0;
  for (const item of value) {
    if (totalLength > MAX_PREVIEW_LENGTH) break;
    const json = serializeValue(item) ?? 'null';
    totalLength += json.length;
    items.push(JSON.parse(json));
  }
  return items;
}

function listEntries(result: unknown): unknown[] {
  if (Array.isArray(result)) return result;
  if (!isObject(result)) return [result];
  const entries = result instanceof Map ? [...result] : Object.entries(result);
  return entries.map(([label, value]) => ({ label, value }));
}

/** Throws a TypeError unless `result` is an object from label to value, a list of `{ label, value }`, or nullish. */
export function toPreviewFields(result: unknown): LabelledValue[] {
  // One more than the limit, so that the server marks the preview as truncated.
  return listEntries(result ?? [])
    .slice(0, MAX_PREVIEW_FIELDS + 1)
    .map((entry) => {
      if (!isObject(entry) || typeof entry.label !== 'string')
        throw new TypeError('"preview" must return an object or a list of { label, value }.');
      return { label: entry.label.slice(0, MAX_PREVIEW_LENGTH), value: toBoundedJson(entry.value) };
    });
}
