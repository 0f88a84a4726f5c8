// Traverses the literal values of a URL or an HTTP request. Finding, masking and restoring all use this traversal.
import { decodeComponent } from '../http/template/url.ts';
import { isObject, type JsonObject } from '../../protocol/json.ts';
import { isCredential, isSecretPathSegment, type UrlKind } from './detect.ts';

/** One literal value of a record. */
export interface Slot {
  /** The path of the record's field that contains it, such as `request.headers.X-Api-Key` or `url`. */
  field: string;
  in: 'header' | 'query' | 'path' | 'userinfo' | 'body';
  /** The header, parameter or body field. For a path segment, the URL before it. */
  name: string;
  /** As written, so percent-encoded in a URL or a form. */
  value: string;
  /** As the receiver reads it. */
  decodedValue: string;
  /** Where the value is sent. Empty for the site's own origin. */
  origin: string;
  isCredential: boolean;
}

/** Returns the slot's replacement, or `slot.value` to keep it. */
export type SlotMapper = (slot: Slot) => string;

type TextMapper = (name: string, value: string, decodedValue?: string) => string;

// A delimiter in a placeholder, as in a claim that is named by a URL, does not end its part or segment.
const URL_PARTS = /^((?:https?:\/\/[^/?#]*)?)((?:\{[^{}]*\}|[^?#])*)(\?(?:\{[^{}]*\}|[^#])*)?(.*)$/is;
const PATH_SEGMENT = /(?:\{[^{}]*\}|[^/])+/g;
const USERINFO = /(?<=^https?:\/\/).+(?=@)/is;
const NAMED_STRING = /(?:(?<![\w.-])("?)([\w.-]{1,100})\1\s*[:=]\s*)?("(?:[^"\\]|\\.)*")/g;
/** A name may have punctuation, as in `o:tag`, and earlier pairs may have no value. A slash means a URL. */
const FORM_START = /^\s*[^\s="/{<]+=(?!")/;
const XML_ELEMENT = /(<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?>(?:<!\[CDATA\[)?)([^<]+?)(?=<\/|\]\]>)/g;

/** Empty for a path on the site's own origin. */
export const getUrlOrigin = (url: string): string =>
  url.trim().startsWith('/') ? '' : (URL.parse(URL_PARTS.exec(url.trim())?.[1] || url)?.origin ?? url);

const mapFormPairs = (text: string, mapText: TextMapper): string =>
  text.replace(
    /(?<=^|&)([^&=]*)=([^&]*)/g,
    (_, name: string, value: string) =>
      `${name}=${mapText(decodeComponent(name), value, decodeComponent(value))}`,
  );

function mapQuotedStrings(text: string, mapText: TextMapper): string {
  return text.replace(NAMED_STRING, (match: string, _quote, name: string | undefined, quoted: string) => {
    let value: string;
    try {
      value = JSON.parse(quoted) as string;
    } catch {
      value = quoted.slice(1, -1);
    }
    const mapped = mapText(name ?? '', value);
    return mapped === value ? match : match.slice(0, -quoted.length) + JSON.stringify(mapped);
  });
}

/** Maps the values of a body that is written as text: JSON, a form, XML or plain text. */
function mapBodyText(text: string, mapText: TextMapper): string {
  if (FORM_START.test(text)) return mapFormPairs(text, mapText);
  if (/^\s*(\{(?!\{)|\[)/.test(text)) return mapQuotedStrings(text, mapText);
  if (/^\s*</.test(text))
    return mapQuotedStrings(text, mapText).replace(
      XML_ELEMENT,
      (_, tag: string, name: string, value: string) => tag + mapText(name, value),
    );
  return mapText('', text);
}

/** Also inspects a value that is itself a URL, or text with quoted arguments such as a GraphQL query. */
function containsCredential(name: string, value: string, kind: UrlKind): boolean {
  let isFound = isCredential(name, value) || (kind === 'webhook' && isCredential('key', value));
  if (/^https?:\/\/\S+$/i.test(value))
    mapUrlSlots(value, '', 'api', (slot) => {
      isFound ||= slot.isCredential;
      return slot.value;
    });
  mapQuotedStrings(value, (innerName, innerValue) => {
    isFound ||= isCredential(innerName, innerValue);
    return innerValue;
  });
  return isFound;
}

const createTextMapper =
  (location: Pick<Slot, 'field' | 'in' | 'origin'>, kind: UrlKind, mapSlot: SlotMapper): TextMapper =>
  (name, value, decodedValue = value) =>
    mapSlot({
      ...location,
      name,
      value,
      decodedValue,
      isCredential: containsCredential(name, decodedValue, kind),
    });

export function mapUrlSlots(url: string, field: string, kind: UrlKind, mapSlot: SlotMapper): string {
  const [, head = '', path = '', search = '', fragment = ''] = URL_PARTS.exec(url) ?? [];
  const origin = getUrlOrigin(url);
  const mappedHead = head.replace(USERINFO, (value) =>
    mapSlot({
      field,
      in: 'userinfo',
      name: '',
      value,
      decodedValue: decodeComponent(value),
      origin,
      isCredential: true,
    }),
  );
  const mappedPath = path.replace(PATH_SEGMENT, (value: string, offset: number) => {
    const name = head + path.slice(0, offset);
    const isSecret = isSecretPathSegment(name, value, kind);
    return mapSlot({ field, in: 'path', name, value, decodedValue: value, origin, isCredential: isSecret });
  });
  const mapText = createTextMapper({ field, in: 'query', origin }, kind, mapSlot);
  const mappedSearch = search
    .slice(1)
    .split('&')
    .map((pair) => (pair.includes('=') ? mapFormPairs(pair, mapText) : pair && mapText('', pair)));
  return mappedHead + mappedPath + (search && `?${mappedSearch.join('&')}`) + fragment;
}

function mapJsonStrings(value: unknown, name: string, mapText: TextMapper): unknown {
  if (typeof value === 'string') return mapText(name, value);
  if (Array.isArray(value)) return value.map((item) => mapJsonStrings(item, name, mapText));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapJsonStrings(item, key, mapText)]),
  );
}

/** Maps a set of headers, query pairs or bound arguments. The field of each slot is its name below `location.field`. */
export function mapPairSlots(
  pairs: JsonObject,
  location: Pick<Slot, 'field' | 'in' | 'origin'>,
  mapSlot: SlotMapper,
): JsonObject {
  return Object.fromEntries(
    Object.entries(pairs).map(([name, value]) => {
      const mapText = createTextMapper({ ...location, field: `${location.field}.${name}` }, 'api', mapSlot);
      return [name, mapJsonStrings(value, name, mapText)];
    }),
  );
}

/** `request` is that of an HTTP tool. It may be unvalidated, so fields of an unexpected type are left as they are. */
export function mapRequestSlots(request: JsonObject, mapSlot: SlotMapper): JsonObject {
  const { url, body } = request;
  const origin = typeof url === 'string' ? getUrlOrigin(url) : '';
  const mapped = { ...request };
  for (const [key, location] of [
    ['headers', 'header'],
    ['query', 'query'],
  ] as const) {
    const pairs = request[key];
    if (isObject(pairs))
      mapped[key] = mapPairSlots(pairs, { field: `request.${key}`, in: location, origin }, mapSlot);
  }
  if (typeof url === 'string') mapped.url = mapUrlSlots(url, 'request.url', 'api', mapSlot);
  const mapText = createTextMapper({ field: 'request.body', in: 'body', origin }, 'api', mapSlot);
  if (body != null)
    mapped.body = typeof body === 'string' ? mapBodyText(body, mapText) : mapJsonStrings(body, '', mapText);
  return mapped;
}
