import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import { decodeComponent } from '../../../tool-runtime/http/template/url.ts';
import { CurlError, type AddNote } from './notes.ts';
import { getOptionValues, hasOption, splitOnce } from './options.ts';
import { convertPairs } from './pairs.ts';
import { convertPathSegment, convertValue, listPlaceholderNames, mapLiterals } from './placeholders.ts';

export interface CurlUrl {
  origin: string;
  path: string;
  search: string;
  /** `name:password`, decoded. */
  userInfo?: string;
}

/** An escape, a placeholder, a set or a range. */
const GLOB_TOKEN =
  /\\([[\]{}])|\{\{[^{}]*\}\}|\$?\{[A-Za-z_][\w.-]*\}|\{([^{}]*)\}|\[(?:(\d+)-\d+|([A-Za-z])-[A-Za-z])(?::\d+)?\]/g;

/** Returns the first URL that curl's globbing generates. */
function expandGlob(url: string, addNote: AddNote): string {
  return url.replace(
    GLOB_TOKEN,
    (token, escaped?: string, set?: string, digits?: string, letter?: string) => {
      if (set?.includes('"')) {
        addNote('literal-braces');
        return token.replace(/\\([[\]{}])/g, '$1');
      }
      if (digits ?? letter ?? set?.includes(',')) addNote('extra-request');
      return escaped ?? digits ?? letter ?? set?.split(',')[0] ?? token;
    },
  );
}

/** Unlike a form's decoding, it keeps `+`. */
const decodeUserInfo = (userInfo: string): string => decodeComponent(userInfo.replaceAll('+', '%2B'));

/** Throws a `CurlError`. It does not use `URL` for the path and the query, which would encode their placeholders. */
export function parseUrl(options: Pair[], addNote: AddNote): CurlUrl {
  const urls = getOptionValues(options, 'url');
  const pattern = urls.find((url) => /^https?:\/\//i.test(url)) ?? urls[0];
  if (!pattern) throw new CurlError('no-url');
  if (urls.length > 1) addNote('extra-request');
  const url = hasOption(options, 'globoff') ? pattern : expandGlob(pattern, addNote);
  const [, scheme, userInfo, host = '', path = '', search] =
    /^(\w+:\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/.exec(url) ?? [];
  // A host that is this machine rarely has a certificate, and plain HTTP to it exposes nothing.
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])(:|$)/i.test(host);
  if (!scheme && !isLoopback) addNote('scheme');
  const origin = URL.parse(`${scheme ?? (isLoopback ? 'http://' : 'https://')}${host}`)?.origin ?? '';
  if (!/^https?:/.test(origin) || /[${}<>\\]|YOUR[_-]/.test(host)) throw new CurlError('host');
  if (search === '') addNote('url-normalized');
  return { origin, path, search: search ?? '', userInfo: userInfo && decodeUserInfo(userInfo) };
}

/** Returns the pairs of `search` as rows, if the tool would send the same bytes from those. */
function toQueryRows(search: string): Pair[] | undefined {
  const pairs = search ? search.split('&') : [];
  const rows = pairs.map((pair): Pair => {
    const [name, value = ''] = splitOnce(pair, '=');
    return [decodeComponent(name), decodeComponent(value)];
  });
  // The rows are stored as an object, which merges repeated keys and moves integer keys to the front.
  const encodedRows = Object.entries(Object.fromEntries(rows))
    .filter(([name]) => name && name === name.trim())
    .map(([name, value]) => `${encodeURIComponent(name)}=${mapLiterals(value, encodeURIComponent)}`);
  return encodedRows.join('&') === search ? rows : undefined;
}

/** Converts a path and an encoded query to a tool's `path`, which includes the query unless `query` can hold it. */
export function toTargetTemplate(
  path: string,
  search: string,
  addNote: AddNote,
): { path: string; query: Pair[] } {
  const pairs = convertPairs(search, convertValue, addNote).split('&').filter(Boolean).join('&');
  const pathTemplate = path.replace(/[^/]+/g, convertPathSegment);
  // A tool's URL can't hold these, and a URL parser encodes the others.
  const encodeLiterals = (text: string) =>
    mapLiterals(text, (literal) => literal.replace(/[{}\\\p{Cc} ]/gu, encodeURIComponent));
  const target = (pathTemplate || '/') + (pairs && `?${pairs}`);
  const literalTarget = listPlaceholderNames(target).reduce(
    (text, name) => text.replaceAll(`{{${name}}}`, name),
    target,
  );
  const sentUrl = new URL(`http://host${encodeLiterals(literalTarget)}`);
  if (sentUrl.pathname + sentUrl.search !== literalTarget || /^&|&&|&$/.test(search))
    addNote('url-normalized');

  const query = toQueryRows(pairs);
  const template = encodeLiterals(query ? pathTemplate : target).replaceAll('#', '%23');
  return { path: template.replace(/\{(\{[^{}]*\})\}/g, '$1'), query: query ?? [] };
}
