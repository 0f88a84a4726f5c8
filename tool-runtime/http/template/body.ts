import { isExactObject, parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import { escapeXml, fillEmbeddedText, fillField, type FillContext } from './embedded-text.ts';
import { encodeMultipart } from './multipart.ts';
import { encodePairs, toPairs, type Field, type Styles } from './pairs.ts';
import {
  throwFieldError,
  throwTemplateError,
  fillText,
  isSinglePlaceholder,
  listPlaceholders,
  splitTemplate,
  type ValueLookup,
} from './placeholders.ts';

export interface BodyTemplate {
  encoding: 'json' | 'form' | 'multipart' | 'xml' | 'text';
  type: string;
  /** Undefined if the body consists of the arguments that no placeholder binds. */
  value: unknown;
  /** The top-level fields, if `value` is not an object of them. */
  fields?: Field[];
  /** If set, it produces the body, and `value` only lists the placeholders. */
  fillVerbatim?: (getValue: ValueLookup, styles: Styles) => FilledBody;
}

const ENCODINGS: [RegExp, BodyTemplate['encoding']][] = [
  [/[/+]json\s*(;|$)/i, 'json'],
  [/^application\/x-www-form-urlencoded/i, 'form'],
  [/^multipart\/form-data/i, 'multipart'],
  [/[/+](xml|html)\s*(;|$)/i, 'xml'],
];

export const getBodyEncoding = (type: string): BodyTemplate['encoding'] =>
  ENCODINGS.find(([pattern]) => pattern.test(type))?.[1] ?? 'text';

/** A JSON string, or a placeholder outside one. */
export const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\{[^{}]*\}\}/g;

export const quotePlaceholders = (text: string): string =>
  text.replace(JSON_TOKEN, (token) => (token.startsWith('"') ? token : JSON.stringify(token)));

/** Parses JSON in which a placeholder may appear without quotes. */
export function parseJsonTemplate(text: string): unknown {
  try {
    return parseExact(quotePlaceholders(text));
  } catch (error) {
    return throwFieldError(
      'request.body',
      `Not valid JSON (${(error as Error).message}). For other text, set a Content-Type header`,
    );
  }
}

function parseFormTemplate(text: string) {
  const form = new URLSearchParams(text.trim());
  const unwrapSingleValue = (values: string[]) => (values.length > 1 ? values : values[0]);
  return Object.fromEntries([...form.keys()].map((name) => [name, unwrapSingleValue(form.getAll(name))]));
}

/** Parses `request.body`. Without `contentType`, the type is inferred. Throws a `TemplateError`. */
export function parseBodyTemplate(body: unknown, contentType: string | undefined): BodyTemplate {
  const text =
    typeof body === 'string' && !isSinglePlaceholder(splitTemplate(body.trim())) ? body.trim() : undefined;
  const type =
    contentType ?? (text && !/^(\{(?!\{)|\[)/.test(text) ? 'text/plain; charset=utf-8' : 'application/json');
  const encoding = getBodyEncoding(type);
  if (body == null || text === '') return { encoding, type, value: undefined };
  if (encoding === 'text' || encoding === 'xml')
    return typeof body === 'string'
      ? { encoding, type, value: body }
      : throwFieldError('request.body', `Expected text for ${type}`);

  if (text === undefined && typeof body === 'string') return { encoding, type, value: body.trim() };
  const value = !text
    ? body
    : encoding === 'json' || text.startsWith('{')
      ? parseJsonTemplate(text)
      : parseFormTemplate(text);
  if (encoding !== 'json' && !isExactObject(value))
    throwFieldError('request.body', 'A form is an object of fields');
  return { encoding, type, value };
}

export function listBodyPlaceholders(value: unknown): string[] {
  if (typeof value === 'string') return listPlaceholders(splitTemplate(value));
  if (Array.isArray(value)) return value.flatMap(listBodyPlaceholders);
  if (!isExactObject(value)) return [];
  if (Object.keys(value).some((key) => splitTemplate(key).length > 1))
    throwFieldError('request.body', 'A placeholder can’t be the name of a field');
  return Object.values(value).flatMap(listBodyPlaceholders);
}

/** Fills in each string of `value`. A placeholder without a value omits its item or field. */
export function fillJsonTemplate(value: unknown, context: FillContext, fieldName = ''): unknown {
  if (typeof value === 'string') return fillField(splitTemplate(value), fieldName, context);
  if (Array.isArray(value))
    return value
      .map((item) => fillJsonTemplate(item, context, fieldName))
      .filter((item) => item !== undefined);
  if (!isExactObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, fillJsonTemplate(item, context, key)]),
  );
}

function fillTextBody(template: string, type: string, { getValue, isVerbatim }: FillContext): string {
  const parts = splitTemplate(template);
  const getValueOrEmpty: ValueLookup = (name) => getValue(name) ?? '';
  if (getBodyEncoding(type) === 'xml' && !isSinglePlaceholder(parts))
    return fillText(parts, getValueOrEmpty, escapeXml)!;
  // A pasted text body may be SQL or any other language, so it has the restrictions of a query.
  const fieldName = isVerbatim || /graphql/i.test(type) ? 'query' : '';
  return fillEmbeddedText(parts, fieldName, { getValue: getValueOrEmpty, isVerbatim })!;
}

export interface FilledBody {
  type: string;
  text: string;
  /** The names of the fields that come from arguments, and not from the template. */
  derivedNames?: string[];
}

/** Returns undefined for no body. If `unboundArguments` is given, it replaces the template's value. */
export function fillBody(
  { encoding, type, value, fillVerbatim }: BodyTemplate,
  context: FillContext,
  unboundArguments: Field[] | undefined,
  styles: Styles,
): FilledBody | undefined {
  if (fillVerbatim) return fillVerbatim(context.getValue, styles);
  if (encoding === 'text' || encoding === 'xml')
    return typeof value === 'string' ? { type, text: fillTextBody(value, type, context) } : undefined;
  const filled = unboundArguments ? Object.fromEntries(unboundArguments) : fillJsonTemplate(value, context);
  if (filled === undefined) return undefined;
  const templateFields = isExactObject(value) && !unboundArguments ? value : undefined;
  const omitTemplateNames = (names: string[]) =>
    names.filter((name) => !Object.hasOwn(templateFields ?? {}, name));
  if (encoding === 'json') {
    const derivedNames = omitTemplateNames(isExactObject(filled) ? Object.keys(filled) : []);
    return { type, text: stringifyExact(filled), derivedNames };
  }

  if (!isExactObject(filled)) return throwTemplateError('The body of a form must be an object.');
  const fields = Object.entries(filled);
  const pairs = templateFields ? toPairs(fields, [], styles) : toPairs([], fields, styles);
  const content =
    encoding === 'multipart'
      ? encodeMultipart(pairs.map(([name, text]) => ({ name, value: text })))
      : { type, text: encodePairs(pairs).join('&') };
  return { ...content, derivedNames: omitTemplateNames(pairs.map(([name]) => name)) };
}
