import { HEADER_NAME, isReservedHeader } from '../../../protocol/http-headers.ts';
import { assertNoConflictingFields, describeFields } from './pinned-fields.ts';
import {
  fillText,
  formatCommaList,
  listPlaceholders,
  splitFieldTemplates,
  splitTemplate,
  throwFieldError,
  throwTemplateError,
  type FieldTemplate,
  type ValueLookup,
} from './placeholders.ts';

const HEADER_CONTROL_CHARACTER = /(?!\t)\p{Cc}/u;

/** CGI, and so PHP and Rack, reads a hyphen and an underscore in a header's name alike. */
export const normalizeHeaderName = (name: string): string => name.toLowerCase().replaceAll('_', '-');

export function parseHeaderTemplates(headers: Record<string, string>): FieldTemplate[] {
  for (const [name, value] of Object.entries(headers)) {
    const field = `request.headers.${name}`;
    if (!HEADER_NAME.test(name)) throwFieldError(field, 'Not a header name');
    if (isReservedHeader(name)) throwFieldError(field, 'Syncanix sets this header itself');
    if (HEADER_CONTROL_CHARACTER.test(value)) throwFieldError(field, 'A header is one line of text');
    if (/^content-type$/i.test(name) && splitTemplate(value).length > 1)
      throwFieldError(field, 'It can’t hold a placeholder');
  }
  const templates = splitFieldTemplates(headers);
  assertNoConflictingFields(
    describeFields('request.headers', templates),
    (first, second) => normalizeHeaderName(first) === normalizeHeaderName(second),
  );
  return templates;
}

export function fillHeaders(headers: FieldTemplate[], getValue: ValueLookup): Record<string, string> {
  const lines = headers.flatMap(([name, parts]) => {
    const text = fillText(parts, getValue, formatCommaList);
    if (text === undefined) return [];
    if (HEADER_CONTROL_CHARACTER.test(text))
      throwTemplateError(`The value for the header ${name} must be one line of text.`);
    // A semicolon would start another cookie.
    if (
      /^cookie$/i.test(name) &&
      listPlaceholders(parts).some((placeholder) => formatCommaList(getValue(placeholder)).includes(';'))
    )
      throwTemplateError('The value for a cookie can’t hold a semicolon.');
    // A header value is a byte string, so non-ASCII text is encoded as UTF-8.
    const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
    return [[name.toLowerCase(), bytes.join('')]];
  });
  return Object.fromEntries(lines);
}
