import type { VerbatimPair } from './pairs.ts';
import {
  encodeComponent,
  throwFieldError,
  throwTemplateError,
  fillText,
  formatCommaList,
  joinTemplate,
  listPlaceholders,
  splitUrlTemplate,
  type TemplateParts,
  type ValueLookup,
} from './placeholders.ts';

interface UrlTemplate {
  /** Empty for a path on the site's own origin. */
  origin: string;
  path: TemplateParts;
  /** The query pairs that have no placeholder, verbatim. */
  literalPairs: string[];
  query: [name: string, value: TemplateParts][];
  /** Both kinds of pair, in the order of the URL. */
  orderedPairs: VerbatimPair[];
}

export const decodeComponent = (text: string): string =>
  new URLSearchParams(`=${text.replaceAll('&', '%26')}`).get('') ?? '';

/** Validates the URL of a tool or an MCP server, and returns its origin, or "" for a path. Errors name `field`. */
export function parseOrigin(url: string, field: string): string {
  if (/[\p{Cc}\\]/u.test(url)) throwFieldError(field, 'A URL can’t hold a backslash or a control character');
  if (/^\/(?!\/)/.test(url)) return '';
  const [head = ''] = /^https?:\/\/[^/?#]+/i.exec(url) ?? [];
  if (/[{}]/.test(head)) throwFieldError(field, 'A placeholder can’t be part of the host or the port');
  if (!URL.canParse(head))
    throwFieldError(field, 'Expected an http or https URL, or a path that starts with one /');
  if (head.includes('@'))
    throwFieldError(field, 'Put a user name and a password in a connection, not in the URL');
  return new URL(head).origin;
}

export function parseUrlTemplate(url: string): UrlTemplate {
  const origin = parseOrigin(url, 'request.url');
  // A placeholder name may contain URL delimiters, so each is replaced by its index during parsing.
  const parts = splitUrlTemplate(url);
  if (parts.some((part, index) => !(index % 2) && /[{}]/.test(part)))
    throwFieldError('request.url', 'A brace has no partner. Write a literal one as %7B or %7D');
  const indexedUrl = parts.map((part, index) => (index % 2 ? `{${index}}` : part)).join('');
  const restoreNames = (text: string, decodeLiteral = (part: string) => part) =>
    splitUrlTemplate(text).map((part, index) =>
      index % 2 ? (parts[Number(part)] ?? '') : decodeLiteral(part),
    );

  const [, path = '', search = ''] = /^(?:https?:\/\/[^/?#]+)?([^?#]*)\??([^#]*)/i.exec(indexedUrl) ?? [];
  const pairs = search
    .split('&')
    .filter(Boolean)
    .map((pair) => {
      const [name = '', ...value] = pair.split('=');
      if (name.includes('{'))
        throwFieldError('request.url', 'A placeholder can’t be the name of a query pair');
      const literal = pair.includes('{') ? undefined : pair;
      const valueParts = literal ? [''] : restoreNames(value.join('='), decodeComponent);
      return { name: decodeComponent(name), valueParts, literal };
    });
  return {
    origin,
    path: restoreNames(path || '/'),
    literalPairs: pairs.flatMap(({ literal }) => literal ?? []),
    query: pairs.filter(({ literal }) => !literal).map(({ name, valueParts }) => [name, valueParts]),
    orderedPairs: pairs.map(({ valueParts, ...pair }) => ({ ...pair, template: joinTemplate(valueParts) })),
  };
}

/** Some servers decode a path before they resolve it, and some drop what follows a semicolon in a segment. */
const hasDotSegment = (path: string) => /(^|[/\\])\.{1,2}(;[^/\\]*)?($|[/\\])/.test(path);

export function fillPath(path: TemplateParts, getValue: ValueLookup): string {
  const missingName = listPlaceholders(path).find(
    (name) => getValue(name) == null || !formatCommaList(getValue(name)).trim(),
  );
  if (missingName !== undefined)
    throwTemplateError(`"${missingName}" is part of the URL, and needs a value.`);
  const filled = fillText(path, getValue, (value) => encodeComponent(formatCommaList(value))) ?? '';
  if (path.length > 1 && hasDotSegment(decodeComponent(filled)))
    throwTemplateError('A value in the URL can’t be "." or "..", or hold them as a step.');
  return filled;
}
