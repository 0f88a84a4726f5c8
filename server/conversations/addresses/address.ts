// Normalizes one URL, email address or phone number, so that two spellings of it compare equal.
import { unescape as decodePercent } from 'node:querystring';
import { domainToASCII } from 'node:url';

export interface Address {
  type: 'url' | 'email' | 'phone';
  /** The text that was parsed. */
  raw: string;
  /** The form that is compared and displayed, with the host in lower case and punycode. */
  normalized: string;
  /** Empty if there is none. */
  host: string;
  /** Set for an unambiguous web URL without userinfo. Empty for a path, which is relative to the site. */
  origin?: string;
}

/** A digit after the colon is a port, as in `example.com:8080`. */
const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const EMAIL_ADDRESS = /^(?:mailto:)?([^\s@/:?]+)@([^\s@/:?#\\]+)$/i;
/** URL parsers disagree on these forms, and normalization would drop text that a tool may still send. */
const AMBIGUOUS_SYNTAX = /[\\\p{Cc}\p{DI}]|^[^?#]*\/(?:\.|%2e){1,2}(?:[/?#]|$)|^https?:(?!\/\/[^/])/iu;

/** Two rounds, since a redirect target is often encoded twice. A malformed sequence is kept. */
export const decodePercentTwice = (text: string): string => decodePercent(decodePercent(text));

export const normalizePhoneNumber = (text: string): string => `tel:${text.replace(/[\s().+-]/g, '')}`;

/** Text that is malformed or ambiguous is not normalized, so it equals only itself. */
export function parseAddress(raw: string, defaultScheme = 'https'): Address {
  if (/^tel:/i.test(raw))
    return { type: 'phone', raw, normalized: normalizePhoneNumber(decodePercent(raw.slice(4))), host: '' };
  const isAmbiguous = AMBIGUOUS_SYNTAX.test(raw);
  const [, localPart, domain] = EMAIL_ADDRESS.exec(raw) ?? [];
  if (domain) {
    const host = domainToASCII(domain);
    return { type: 'email', raw, normalized: isAmbiguous || !host ? raw : `${localPart}@${host}`, host };
  }
  if (/^\/(?!\/)/.test(raw) && !isAmbiguous)
    return { type: 'url', raw, normalized: raw, host: '', origin: '' };

  const url = URL.parse(SCHEME.test(raw) ? raw : `${defaultScheme}://${raw}`);
  if (!url || isAmbiguous) return { type: 'url', raw, normalized: raw, host: url?.hostname ?? '' };
  const isPlainWebUrl = /^https?:$/.test(url.protocol) && !url.username && !url.password;
  const origin = isPlainWebUrl ? url.origin : undefined;
  return { type: 'url', raw, normalized: url.href, host: url.hostname, origin };
}
