import type { JsonObject } from '../json.ts';
import { decodeBase64 } from './base64.ts';
import { createDateFormatter, type ReaderLocale } from './dates.ts';
import type { DisplayValue } from './display-value.ts';
import { getChoiceTitle } from './schema.ts';

/** `schema` is flattened. `recordName` is the name of the record that `value` identifies. */
export type DescribeScalar = (
  value: string | number,
  schema: JsonObject,
  recordName?: string,
) => DisplayValue;

/** `Intl` adds these to dates and sizes in right-to-left locales, where they would be flagged as hidden characters. */
const DIRECTION_MARKS = /[\u200e\u200f\u061c]/g;

function formatByteCount(byteCount: number, locale: string | undefined): string {
  const isSmall = byteCount < 1_000;
  return (isSmall ? byteCount : byteCount / 1_000).toLocaleString(locale, {
    style: 'unit',
    unit: isSmall ? 'byte' : 'kilobyte',
    unitDisplay: isSmall ? 'long' : 'short',
    maximumFractionDigits: 1,
  });
}

export function createScalarDescriber(reader: ReaderLocale): DescribeScalar {
  const formatDate = createDateFormatter(reader);

  return (value, schema, recordName) => {
    const raw = String(value);
    if (recordName && recordName !== raw) return { kind: 'name', text: recordName, raw };
    const title = getChoiceTitle(value, schema);
    if (title && title !== raw) return { kind: 'choice', text: title, raw };
    const date = formatDate(value, schema.format);
    if (date) return { kind: 'date', text: date.replace(DIRECTION_MARKS, ''), raw };
    if (typeof value === 'number') return { kind: 'number', text: raw };
    const content = decodeBase64(value, schema);
    if (!content) return { kind: 'text', text: raw };
    if (content.text !== undefined) return { kind: 'decoded', text: content.text, raw };
    const size = formatByteCount(content.byteCount, reader.locale);
    return { kind: 'binary', text: size.replace(DIRECTION_MARKS, ''), raw };
  };
}
