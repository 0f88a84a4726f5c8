// Finds the addresses in a text, in an argument's value, or inside another URL.
import { LinkifyIt, REBuilder } from 'linkify-it';
import { parse as parseHost } from 'tldts';
import { decodePercentTwice, parseAddress, type Address } from './address.ts';

/** linkify-it knows few top-level domains, so it matches any, and `isAddress` consults the public suffix list. */
class AnyDomainPatterns extends REBuilder {
  override get_tld(): RegExp {
    return /xn--[a-z\d-]{1,59}|[a-z]{2,24}/;
  }
}

const linkify = new LinkifyIt({ fuzzyLink: true, urlAuth: true, rebuilder: new AnyDomainPatterns() });

/** Every address contains one of these, so most text needs no further work. */
export const ADDRESS_SYNTAX = /[@/\\%]|\p{L}:|[.。．｡][\p{L}\d]/u;
const EXPLICIT_PREFIX =
  /^(?:[a-z][a-z\d+.-]*:[/\\]{2}[^/\s]|(?:https?|ftp|wss?|mailto|tel|sms|javascript):\S|data:\w+\/)/i;
/** What linkify-it skips: a URL with an unusual host or scheme, and an email address after a comma or a colon. */
const IRREGULAR_ADDRESS =
  /[a-z][a-z\d]{1,20}:[/\\]{2}.+|[\p{L}\d][\p{L}\d._%+'-]{0,63}@[\p{L}\d.-]{1,253}/giu;
const PUNCTUATION = /[.,;:!?'"`*_~()[\]<>“”‘’«»،؟。]/;
/** linkify-it's time grows faster than a word's length. A longer word is matched without it. */
const MAX_LINKIFIED_LENGTH = 2_000;

export function trimPunctuation(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && PUNCTUATION.test(text[start]!)) start++;
  while (start < end && PUNCTUATION.test(text[end - 1]!)) end--;
  return text.slice(start, end);
}

/** Without a scheme, `notes.md` and `user.name` are valid hosts too, so a bare host needs further evidence. */
function isAddress({ type, raw, host, origin }: Address, expectsUrl: boolean): boolean {
  // The URL parser ignores tabs and line breaks.
  if (EXPLICIT_PREFIX.test(raw.replace(/[\t\n\r]/g, ''))) return true;
  // A path matters only if it may contain another address.
  if (origin === '') return /[?#%:@]|\/\//.test(raw);
  const { domain, isIcann, isIp, isSpecialUse, publicSuffix } = parseHost(host, { detectSpecialUse: true });
  const hasPath = /[/\\?#]|:\d/.test(raw);
  // The URL parser also reads "1.5" and "2024" as IP addresses.
  if (isIp)
    return raw.includes(host) ? expectsUrl || hasPath : expectsUrl && hasPath && !host.startsWith('0.');
  const isValidHost = domain ? isIcann || isSpecialUse : host === 'localhost';
  if (!isValidHost) return false;
  return (
    type === 'email' ||
    expectsUrl ||
    // A port or a fragment alone is no evidence: `main.py:42` and `README.md#usage` are file locations.
    (domain ? /[/\\]|\?./.test(raw) : hasPath) ||
    host.startsWith('www.') ||
    /^(com|net|org)$/.test(publicSuffix!)
  );
}

function splitWord(word: string): string[] {
  const matches = (word.length <= MAX_LINKIFIED_LENGTH && linkify.match(word)) || [];
  const candidates: string[] = [];
  let offset = 0;
  function addIrregular(end: number): void {
    const gap = word.slice(offset, end);
    candidates.push(...(gap.match(IRREGULAR_ADDRESS) ?? [gap]).map(trimPunctuation));
  }
  for (const { index, lastIndex, raw, schema } of matches) {
    addIrregular(index);
    // linkify-it ends a mailto: URL before its subject and body.
    if (schema === 'mailto:' && word[lastIndex] === '?')
      return [...candidates, trimPunctuation(word.slice(index))];
    candidates.push(schema === 'mailto:' ? trimPunctuation(raw) : raw);
    offset = lastIndex;
  }
  addIrregular(word.length);
  return candidates.filter(Boolean);
}

/** @param expectsUrl Whether every bare host counts, such as `example.dev`. */
export function findAddressesInText(text: string, expectsUrl = false): Address[] {
  return text
    .split(/\s+/)
    .filter((word) => ADDRESS_SYNTAX.test(word))
    .flatMap(splitWord)
    .map((candidate) => parseAddress(candidate))
    .filter((address) => isAddress(address, expectsUrl));
}

/** A value that starts as a URL is one address to its end, since a tool would encode a space and send the rest. */
export function findAddressesInValue(value: string, expectsUrl: boolean): Address[] {
  if (!ADDRESS_SYNTAX.test(value)) return [];
  const address = parseAddress(value.trim());
  const { type, raw, host } = address;
  const isProse = !host && !expectsUrl && /\s/.test(raw);
  // The URL parser reads "a@example.com, b@example.com" as userinfo and a host.
  const isEmailList = type === 'url' && !EXPLICIT_PREFIX.test(raw) && /^[^/]*@/.test(raw);
  const isWhole = !isProse && !isEmailList && isAddress(address, expectsUrl);
  return isWhole ? [address] : findAddressesInText(value, expectsUrl);
}

/** A parameter that holds a field name, a file name or search text, such as `sort=user.name`. */
const TEXT_PARAMETER =
  /^(?:q|query|search|sort|order|filter|field|file|name|path)(?:s|ing|[_-]?(?:by|name))?$/i;

/** Finds the addresses in the path, query and fragment of a URL, to which a redirect or a proxy may forward it. */
export function findNestedAddresses({ normalized, origin = '' }: Address): Address[] {
  const [, path = '', query = '', fragment = ''] =
    /^([^?#]*)\??([^#]*)#?(.*)$/s.exec(normalized.slice(origin.length)) ?? [];
  const findInPart = (part: string, expectsUrl: boolean): Address[] =>
    findAddressesInValue(decodePercentTwice(part), expectsUrl);
  return [
    ...findAddressesInText(decodePercentTwice(path).slice(1)),
    ...[...new URLSearchParams(query)].flatMap(([name, value]) => [
      ...findInPart(name, !value),
      ...findInPart(value, !TEXT_PARAMETER.test(name)),
    ]),
    ...findInPart(fragment, false),
  ];
}
