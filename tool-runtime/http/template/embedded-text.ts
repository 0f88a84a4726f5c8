// Fills a field or a body whose text is in a language of its own, so that no argument can change its syntax.
import { isGraphQlDocument } from '../../replies/graphql.ts';
import {
  fillText,
  fillValue,
  formatText,
  isSinglePlaceholder,
  throwTemplateError,
  type TemplateParts,
  type ValueLookup,
} from './placeholders.ts';

export interface FillContext {
  getValue: ValueLookup;
  /** Also escapes for markup, and restricts an argument in a language that has no known escapes. */
  isVerbatim?: boolean;
}

type Formatter = (value: unknown, name: string) => string;

/** A noncharacter, which stands for the placeholder whose position is being classified. */
const MARKER = '\uFFFF';
/** Stands for any other placeholder. It is valid inside and outside a string. */
const SAMPLE_VALUE = '1';

const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;
/** A block string, a string or a comment. */
const GRAPHQL_TOKEN = /"""(?:\\"""|(?!""")[^])*"""|"(?:[^"\\]|\\.)*"|#.*/g;
/** Skips an apostrophe after a letter, except after SQL's string prefixes. */
const QUOTED_TEXT = /(?<!\w)[NE]?(["'`])(?:\\.|(?!\1)[^\\])*\1/gs;
const MARKUP = /^\s*<[?!\w].*(<\/|\/>)/s;
/** The usual names of a field that holds SQL, a search query or a filter expression. */
const QUERY_FIELD = /^\$?(q|\w*ql|\w*query|statement|filters?|where|search|\w*formula)$/i;

export const escapeXml = (value: unknown): string =>
  formatText(value).replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** Returns undefined for invalid JSON. */
function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isJson = (text: string): boolean => tryParseJson(text) !== undefined;

/** Also accepts JSON Lines. It must contain a string, because `[{{tag}}]` is ordinary text. */
const isJsonDocument = (text: string): boolean =>
  /^\s*[{[][^"]*"/.test(text) && (isJson(text) || text.match(/[^\n]*\S/g)!.every(isJson));

/** Also accepts a decimal, a date, a time and an email address. */
const formatWord: Formatter = (value, name) =>
  /^(-?[\p{L}\p{M}\p{N}_]+(([.@+-]|(?<=\d):(?=\d))[\p{L}\p{M}\p{N}_]+)*)?$/u.test(formatText(value))
    ? formatText(value)
    : throwTemplateError(`"${name}" must be one word or number.`);

const createQuotedFormatter =
  (quote: string): Formatter =>
  (value, name) =>
    [quote, '\\'].some((character) => formatText(value).includes(character))
      ? throwTemplateError(`"${name}" can’t contain ${quote} or a backslash.`)
      : formatText(value);

const formatJsonValue: Formatter = (value) =>
  typeof value === 'string' && !isJson(value) ? JSON.stringify(value) : formatText(value);

/** JSON's numbers, booleans and lists are also GraphQL's. */
const formatGraphQlValue: Formatter = (value, name) =>
  typeof value === 'string' ? formatWord(value, name) : formatText(value);

const findMarkedToken = (text: string, pattern: RegExp): RegExpExecArray | undefined =>
  text.matchAll(pattern).find(([token]) => token.includes(MARKER));

/** For a string of JSON or GraphQL, which have the same escapes. Its content may be in yet another language. */
function selectStringFormatter({ 0: token, index, input }: RegExpExecArray, isVerbatim: boolean): Formatter {
  const content = tryParseJson(token);
  if (typeof content !== 'string') return formatWord;
  const [, fieldName = ''] = /(?<![\w$])([\w$]+)"?\s*:\s*$/.exec(input.slice(0, index)) ?? [];
  const formatContent = selectFormatter(content, fieldName, isVerbatim);
  return (value, name) => JSON.stringify(formatContent(value, name)).slice(1, -1);
}

/** Returns the formatter for the position of `MARKER` in `text`, the value of the field `fieldName`. */
function selectFormatter(text: string, fieldName: string, isVerbatim: boolean): Formatter {
  if (text.trim() === MARKER) return formatText;
  const sample = text.replace(MARKER, SAMPLE_VALUE);
  if (isJsonDocument(sample)) {
    const token = findMarkedToken(text, JSON_STRING);
    return token ? selectStringFormatter(token, isVerbatim) : formatJsonValue;
  }
  if (fieldName === 'query' && isGraphQlDocument(sample)) {
    const token = findMarkedToken(text, GRAPHQL_TOKEN);
    if (!token) return formatGraphQlValue;
    return token[0].startsWith('"""') ? createQuotedFormatter('"') : selectStringFormatter(token, isVerbatim);
  }
  if (!isVerbatim) return formatText;
  if (MARKUP.test(text)) return escapeXml;
  const quote = findMarkedToken(text, QUOTED_TEXT)?.[1];
  if (quote) return createQuotedFormatter(quote);
  return QUERY_FIELD.test(fieldName) ? formatWord : formatText;
}

/** Like `fillText`, with each value escaped for the text around it. Throws a `TemplateError` if one can't be. */
export function fillEmbeddedText(
  parts: TemplateParts,
  fieldName: string,
  { getValue, isVerbatim = false }: FillContext,
): string | undefined {
  return fillText(parts, getValue, (value, name, markedIndex) => {
    const markedParts = parts.map((part, index) =>
      index === markedIndex ? MARKER : index % 2 ? SAMPLE_VALUE : part,
    );
    return selectFormatter(markedParts.join(''), fieldName, isVerbatim)(value, name);
  });
}

/** Like `fillValue`, for the field `fieldName` of a query or a body. */
export function fillField(parts: TemplateParts, fieldName: string, context: FillContext): unknown {
  return isSinglePlaceholder(parts)
    ? fillValue(parts, context.getValue)
    : fillEmbeddedText(parts, fieldName, context);
}
