import { isReservedHeader } from '../../../protocol/http-headers.ts';
import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import type { AddNote } from './notes.ts';
import { getOptionValues, splitOnce } from './options.ts';
import { convertValue } from './placeholders.ts';

/** Keyed by lowercase name. */
export type HeaderMap = Map<string, Pair>;

/** Headers that a browser adds by itself, which are not part of the API. */
export const BROWSER_HEADER =
  /^(sec-.*|user-agent|referer|origin|authority|accept-language|priority|pragma|cache-control|dnt|if-none-match|if-modified-since|upgrade-insecure-requests|alt-used|baggage|sentry-trace|traceparent)$/i;
const BROWSER_SIGNATURE = /^(sec-(fetch|ch)-|user-agent: *Mozilla\/)/i;
/** The tool sends these unless it has a header of the same name. */
const DEFAULT_HEADERS = ['Accept', 'Accept-Encoding', 'Idempotency-Key', 'User-Agent'];

/** The headers that options other than `--header` set. */
function listOptionHeaders(options: Pair[], addNote: AddNote): Pair[] {
  const getLastValue = (name: string) => getOptionValues(options, name).at(-1) ?? '';
  const cookies = getOptionValues(options, 'cookie');
  // A value with no `=` is a file name, unless a variable supplies it.
  const isCookieString = (cookie: string) => /=|\{\{/.test(cookie);
  for (const file of cookies.filter((cookie) => cookie && !isCookieString(cookie))) addNote('file', file);
  const token = getLastValue('oauth2-bearer');
  const range = getLastValue('range');
  const jsonType = getOptionValues(options, 'json').length ? 'application/json' : '';
  const headers: Pair[] = [
    ['Authorization', token && `Bearer ${token}`],
    ['User-Agent', getLastValue('user-agent')],
    ['Referer', getLastValue('referer').replace(/;auto$/, '')],
    ['Range', range && `bytes=${range.includes('-') ? range : `${range}-`}`],
    ['Cookie', cookies.filter(isCookieString).join(';')],
    ['Content-Type', jsonType],
    ['Accept', jsonType],
  ];
  return headers.filter(([, value]) => value);
}

/** Returns the tool's `headers`, and the lowercase names that the command removes with `-H 'Name:'`. */
export function parseHeaders(
  options: Pair[],
  addNote: AddNote,
): { headers: HeaderMap; removedNames: Set<string> } {
  const headers: HeaderMap = new Map();
  const removedNames = new Set<string>();
  const lines = getOptionValues(options, 'header');
  const isFromBrowser = lines.some((line) => BROWSER_SIGNATURE.test(line));

  for (const line of lines) {
    const [namePart, valuePart] = splitOnce(line, ':');
    // `Name;` sends an empty header.
    const isEmptyHeader = valuePart === undefined && /^[^;]+;$/.test(line);
    const name = (isEmptyHeader ? line.slice(0, -1) : namePart).trim();
    const value = (valuePart ?? '').replace(/^[ \t]+|[ \t]+$/g, '');
    const key = name.toLowerCase();
    const earlierValue = headers.get(key)?.[1];
    if (line.startsWith('@')) addNote('file', line);
    else if (!name || (valuePart === undefined && !isEmptyHeader)) addNote('ignored-argument', line);
    else if (!value && !isEmptyHeader) removedNames.add(key);
    else if (isReservedHeader(name)) addNote('reserved-header', name);
    else if (isFromBrowser && BROWSER_HEADER.test(name)) addNote('browser-header', name);
    else if (earlierValue === undefined) headers.set(key, [name, value]);
    else {
      addNote('combined-header', name);
      const isSingleValued = key === 'content-type' || key === 'authorization';
      const separator = key === 'cookie' ? '; ' : ', ';
      headers.set(key, [name, isSingleValued ? value : earlierValue + separator + value]);
    }
  }
  for (const [name, value] of listOptionHeaders(options, addNote)) {
    const key = name.toLowerCase();
    if (!headers.has(key) && !removedNames.has(key)) headers.set(key, [name, value]);
    else if (key === 'cookie') addNote('ignored-argument', '--cookie');
  }
  for (const [key, [name, value]] of headers) {
    // A `Link` header has its own angle brackets, and a browser's cookies are real values.
    const isLiteral = key === 'link' || (isFromBrowser && key === 'cookie');
    if (!isLiteral) headers.set(key, [name, convertValue(name, value)]);
  }
  for (const name of DEFAULT_HEADERS) if (!headers.has(name.toLowerCase())) addNote('default-header', name);
  return { headers, removedNames };
}
