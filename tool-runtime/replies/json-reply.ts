// Recognizes JSON by its content, because many servers label it as something else, or not at all.

export interface JsonReply {
  /** Without whitespace or needless escapes. Numbers and the order of keys are as they were sent. */
  json: string;
  /** For inspection only, since large numbers are rounded. */
  value: unknown;
}

/** Prefixes that keep a reply from running as a script, as Google's, Angular's, Gerrit's and Spring's servers add. */
const ANTI_XSSI_PREFIX = /^(\)\]\}'?,?|while ?\(1\);|for ?\(;;\);|\{\} ?&&)\s*/;
const JSONP_CALL = /^(?:\/\*\*\/\s*)?[\w$.]+\(([^]*)\);?$/;
/** MCP servers often wrap JSON in a Markdown code block. */
const CODE_BLOCK = /^```json\w*\s([^]*)```$/;
const JSON_SEQUENCE_TYPE = /nd-?json|json-?(l|seq)/;
/** A line break, or the record separator of RFC 7464. */
const RECORD_SEPARATOR = /[\r\n\u001e]/; // oxlint-disable-line no-control-regex

/** Lazy, since a repeated group overflows the stack on a long string. It may be unclosed, so nothing is scanned twice. */
const STRING = /"[^]*?(?<!\\)(?:\\\\)*(?:"|\\?$)/g;
const STRING_OR_WHITESPACE = new RegExp(`(${STRING.source})|\\s+`, 'g');
/** An escaped backslash is matched too, so that it does not start another escape. */
const OPTIONAL_ESCAPES = /(?:\\u[\da-f]{4}){1,500}|\\[/\\]/gi;
const STRING_OR_NON_FINITE = new RegExp(`${STRING.source}|NaN|-?Infinity`, 'g');
/** How an object or an array starts, unlike text such as `[OK] saved` or `[12:00] started`. */
const CONTAINER_START = /^(\{\s*("|$)|\[\s*([{["]|(-?[\d.eE+]*|t(ru?e?)?|f(al?s?e?)?|n(ul?l?)?)(\s?,|$)))/;

function parseJson(text: string): JsonReply | undefined {
  try {
    const value: unknown = JSON.parse(text);
    const json = text
      .replace(STRING_OR_WHITESPACE, '$1')
      .replace(OPTIONAL_ESCAPES, (escapes) => JSON.stringify(JSON.parse(`"${escapes}"`)).slice(1, -1));
    return { json, value };
  } catch {
    return undefined;
  }
}

/** Python writes `NaN` and `Infinity`, which JSON lacks. They become strings. */
function parseWithNonFinite(text: string): JsonReply | undefined {
  if (!/^[{[]/.test(text) || !/NaN|Infinity/.test(text)) return undefined;
  return parseJson(
    text.replace(STRING_OR_NON_FINITE, (token) => (token.startsWith('"') ? token : `"${token}"`)),
  );
}

/** Reads one object or array a line, as a list. */
function parseJsonLines(text: string): JsonReply | undefined {
  if (!/^\W?[{[]/.test(text)) return undefined;
  const lines = text.split(RECORD_SEPARATOR).flatMap((line) => line.trim() || []);
  return lines.every((line) => /^[{[]/.test(line)) ? parseJson(`[${lines.join(',')}]`) : undefined;
}

function unwrapJson(text: string, mediaType: string): string {
  const unprefixed = text.trim().replace(ANTI_XSSI_PREFIX, '');
  const wrapper = (mediaType.endsWith('javascript') ? JSONP_CALL : CODE_BLOCK).exec(unprefixed);
  return wrapper?.[1]?.trim() ?? unprefixed;
}

/** Returns undefined if `text` is neither JSON nor JSON Lines. */
export function readJsonReply(text: string, mediaType = ''): JsonReply | undefined {
  const content = unwrapJson(text, mediaType);
  // A sequence is a list even if it has one record.
  const sequence = JSON_SEQUENCE_TYPE.test(mediaType) && !content.startsWith('[') && parseJsonLines(content);
  return sequence || (parseJson(content) ?? parseWithNonFinite(content) ?? parseJsonLines(content));
}

function hasUnclosedBracket(text: string): boolean {
  const brackets = text.replace(STRING, '').replace(/[^[\]{}]+/g, '');
  return brackets.replace(/[\]}]+/g, '').length > brackets.length / 2;
}

/** Whether `text`, which `readJsonReply` rejected, was meant as JSON and is truncated or malformed. */
export function isBrokenJson(text: string, mediaType: string): boolean {
  const content = unwrapJson(text, mediaType);
  if (!mediaType.includes('json')) return CONTAINER_START.test(content) && hasUnclosedBracket(content);
  return CONTAINER_START.test(content) || /^"[^"]*$/.test(content);
}
