// Implements `request.verbatim`: literal text is sent as written, and each argument is escaped for its position.
import { isExactObject, parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import {
  JSON_TOKEN,
  fillJsonTemplate,
  getBodyEncoding,
  listBodyPlaceholders,
  parseJsonTemplate,
  quotePlaceholders,
  type BodyTemplate,
  type FilledBody,
} from './body.ts';
import { fillField } from './embedded-text.ts';
import { encodeMultipart } from './multipart.ts';
import { encodePairs, toPairGroups, type Field, type Pair, type Styles, type VerbatimPair } from './pairs.ts';
import { isSinglePlaceholder, splitTemplate, throwFieldError, type ValueLookup } from './placeholders.ts';
import { decodeComponent } from './url.ts';

/** Also matches JSON Lines, and vendor types such as `application/x-amz-json-1.1`. */
const JSON_TYPE = /^[^;]*json/i;
const JSON_LINES_TYPE = /^[^;]*(ndjson|jsonl|json-?lines)/i;
const NONBLANK_LINE = /[^\n]*\S/g;
/** The keys of a part that are not its field. */
const PART_OPTIONS = ['$type', '$filename'];

const hasPlaceholders = (text: string): boolean => splitTemplate(text).length > 1;

/** Whether `text` is a JSON object or array that contains a string. `[{{tag}}]` is ordinary text. */
export function isJsonTemplate(text: string): boolean {
  if (!/^\s*(\{(?!\{)|\[)[^"]*"/.test(text)) return false;
  try {
    parseExact(quotePlaceholders(text));
    return true;
  } catch {
    return false;
  }
}

/** `text` must be valid for `parseJsonTemplate`. It is reserialized only to omit a field that has no value. */
function fillJsonText(text: string, getValue: ValueLookup): string {
  const template = parseJsonTemplate(text);
  const context = { getValue, isVerbatim: true };
  if (listBodyPlaceholders(template).some((name) => getValue(name) == null))
    return stringifyExact(fillJsonTemplate(template, context));
  let fieldName = '';
  return text.replace(JSON_TOKEN, (token, offset: number) => {
    if (/^\s*:/.test(text.slice(offset + token.length))) fieldName = token.slice(1, -1);
    if (!hasPlaceholders(token)) return token;
    return stringifyExact(fillJsonTemplate(parseJsonTemplate(token), context, fieldName));
  });
}

/** Returns the pairs of each of `fields`. An argument in a value that is JSON, such as `filter={"q":"{{q}}"}`, is escaped for it. */
function fillFields(
  fields: VerbatimPair[],
  getValue: ValueLookup,
  unboundArguments: Field[],
  styles: Styles,
): Pair[][] {
  const filledFields = fields.map(({ name, template }): Field => [
    name,
    isJsonTemplate(template)
      ? fillJsonText(template, getValue)
      : fillField(splitTemplate(template), name, { getValue, isVerbatim: true }),
  ]);
  return toPairGroups(filledFields, unboundArguments, styles);
}

/** Encodes `fields` in order, then `unboundArguments`. `pairs` has the decoded form of those that are not literal. */
export function fillVerbatimPairs(
  fields: VerbatimPair[],
  getValue: ValueLookup,
  unboundArguments: Field[],
  styles: Styles,
): { text: string; pairs: Pair[] } {
  const groups = fillFields(fields, getValue, unboundArguments, styles);
  return {
    text: groups.flatMap((pairs, index) => fields[index]?.literal ?? encodePairs(pairs)).join('&'),
    pairs: groups.filter((_, index) => fields[index]?.literal === undefined).flat(),
  };
}

/** Elasticsearch's docs send JSON Lines as `application/json`. */
export const isJsonLines = (text: string): boolean =>
  (text.match(NONBLANK_LINE) ?? []).every((line) => line.trim() === '{}' || isJsonTemplate(line));

function parseJsonBody(text: string, type: string): BodyTemplate {
  const documentPattern = JSON_LINES_TYPE.test(type) || isJsonLines(text) ? NONBLANK_LINE : /.+/gs;
  const documents = (text.match(documentPattern) ?? []).map(parseJsonTemplate);
  return {
    encoding: 'json',
    type,
    value: documents,
    fields: documents.filter(isExactObject).flatMap((document) => Object.entries(document)),
    fillVerbatim: (getValue) => ({
      type,
      text: text.replace(documentPattern, (document) => fillJsonText(document, getValue)),
    }),
  };
}

/** A body of `fields`, which `encode` fills in. */
function createFieldsBody(
  { encoding, type }: Pick<BodyTemplate, 'encoding' | 'type'>,
  fields: VerbatimPair[],
  encode: (getValue: ValueLookup, styles: Styles) => FilledBody & { pairs: Pair[] },
): BodyTemplate {
  const templateNames = new Set(fields.map(({ name }) => name));
  return {
    encoding,
    type,
    value: fields.map(({ name, template }) => ({ [name]: template })),
    fields: fields.map(({ name, template }) => [name, template]),
    fillVerbatim(getValue, styles) {
      const { pairs, ...content } = encode(getValue, styles);
      const derivedNames = pairs.map(([name]) => name).filter((name) => !templateNames.has(name));
      return { ...content, derivedNames };
    },
  };
}

function parseFormBody(text: string, type: string): BodyTemplate {
  const fields = text.split('&').map((pair): VerbatimPair => {
    const [name = '', ...valueParts] = pair.split('=');
    if (!hasPlaceholders(pair)) return { name: decodeComponent(name), template: '', literal: pair };
    return { name: decodeComponent(name), template: decodeComponent(valueParts.join('=')) };
  });
  return createFieldsBody({ encoding: 'form', type }, fields, (getValue, styles) => ({
    type,
    ...fillVerbatimPairs(fields, getValue, [], styles),
  }));
}

function parsePart(part: unknown): VerbatimPair & { type?: string; filename?: string } {
  const entries = Object.entries(isExactObject(part) ? part : {});
  const [field, ...otherFields] = entries.filter(([key]) => !PART_OPTIONS.includes(key));
  if (!field || otherFields.length || entries.some(([, value]) => typeof value !== 'string'))
    throwFieldError(
      'request.body',
      'Each part must have one field, and may have $type and $filename, all strings',
    );
  const { $type: type, $filename: filename } = part as Record<string, string | undefined>;
  if (listBodyPlaceholders([type, filename]).length || /\p{Cc}/u.test(type ?? ''))
    throwFieldError(
      'request.body',
      '$type must be one line, and neither it nor $filename can hold a placeholder',
    );
  return { name: field[0], template: field[1] as string, type, filename };
}

function parseMultipartBody(list: unknown[], type: string): BodyTemplate {
  const parts = list.map(parsePart);
  return createFieldsBody({ encoding: 'multipart', type }, parts, (getValue, styles) => {
    const groups = fillFields(parts, getValue, [], styles);
    const filledParts = parts.flatMap((part, index) =>
      groups[index]!.map(([name, value]) => ({ name, value, type: part.type, filename: part.filename })),
    );
    return { ...encodeMultipart(filledParts), pairs: groups.flat() };
  });
}

/** Returns undefined for a `body` that `verbatim` does not affect. Throws a `TemplateError`. */
export function parseVerbatimBody(body: unknown, type: string | undefined): BodyTemplate | undefined {
  if (type === undefined) return undefined;
  const encoding = getBodyEncoding(type);
  if (encoding === 'multipart') {
    const list = typeof body === 'string' && /^\s*\[/.test(body) ? parseJsonTemplate(body) : body;
    return Array.isArray(list) ? parseMultipartBody(list, type) : undefined;
  }
  if (typeof body !== 'string' || !body.trim() || isSinglePlaceholder(splitTemplate(body.trim())))
    return undefined;
  if (encoding === 'form')
    return isJsonTemplate(body) ? parseJsonBody(body, type) : parseFormBody(body, type);
  if (!JSON_TYPE.test(type)) return undefined;
  return hasPlaceholders(body) ? parseJsonBody(body, type) : { encoding: 'text', type, value: body };
}
