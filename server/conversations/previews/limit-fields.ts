// Bounds the fields of a preview before they are stored with a call.
import { truncateText } from '../../../protocol/display/truncate.ts';
import { isDeeperThan } from '../../../protocol/json.ts';
import {
  MAX_JSON_DEPTH,
  MAX_PREVIEW_FIELDS,
  MAX_PREVIEW_LABEL_LENGTH,
  MAX_PREVIEW_LENGTH,
  MAX_PREVIEW_VALUE_LENGTH,
} from '../../../protocol/limits.ts';
import { limitOutcome } from '../../../protocol/results/limit-outcome.ts';
import { takeTextPrefix } from '../../../protocol/results/shrink.ts';
import type { CallPreview, PreviewField } from '../../../protocol/wire/call-details.ts';

function limitValue(value: unknown): Pick<PreviewField, 'value' | 'isTruncated'> {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (text.length <= MAX_PREVIEW_VALUE_LENGTH) return { value };
  if (typeof value === 'string')
    return { value: takeTextPrefix(text, MAX_PREVIEW_VALUE_LENGTH), isTruncated: true };
  const { result = 'null' } = limitOutcome({ state: 'succeeded', result: text }, MAX_PREVIEW_VALUE_LENGTH);
  return { value: JSON.parse(result), isTruncated: true };
}

/** Truncates each long value, and omits each field that no longer fits. `isTruncated` reports both. */
export function limitPreviewFields(fields: PreviewField[]): Pick<CallPreview, 'fields' | 'isTruncated'> {
  const keptFields: PreviewField[] = [];
  let remainingLength = MAX_PREVIEW_LENGTH;
  for (const field of fields.slice(0, MAX_PREVIEW_FIELDS)) {
    if (isDeeperThan(field.value, MAX_JSON_DEPTH)) continue;
    const label = field.label && truncateText(field.label, MAX_PREVIEW_LABEL_LENGTH);
    const limitedField = { ...field, label, ...limitValue(field.value ?? null) };
    const { length } = JSON.stringify(limitedField);
    if (length > remainingLength) continue;
    remainingLength -= length;
    keptFields.push(limitedField);
  }
  return { fields: keptFields, isTruncated: keptFields.length < fields.length || undefined };
}
