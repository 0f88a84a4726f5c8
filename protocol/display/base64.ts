import type { JsonObject } from '../json.ts';
import { toText } from './schema.ts';

export interface Base64Content {
  byteCount: number;
  /** Absent if the bytes are not UTF-8 text. */
  text?: string;
}

/** Below this many characters, a word or an identifier can be valid Base64 by chance. */
const MIN_UNDECLARED_LENGTH = 24;
/** Shorter binary values, such as keys and hashes, are more useful verbatim. */
const MIN_BINARY_LENGTH = 128;

/** The standard or the URL-safe alphabet, with the line breaks that MIME allows. */
const BASE64_TEXT = /^[\w+/\r\n-]+={0,2}[\r\n]{0,2}$/;

const isDeclaredBase64 = ({ format, contentEncoding, description }: JsonObject) =>
  format === 'byte' || /base[ -]?64/i.test([format, contentEncoding, description].map(toText).join());

function decodeBytes(encoded: string): Uint8Array | undefined {
  try {
    const binary = atob(encoded.replaceAll('-', '+').replaceAll('_', '/'));
    return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  } catch {
    return undefined;
  }
}

function decodeText(bytes: Uint8Array): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** A token or an identifier practically never decodes to several words without a control character. */
const isProse = (text: string) => /\s/.test(text.trim()) && !/(?![\t\r\n])\p{Cc}/u.test(text);

/** Decodes `value` if `schema` declares it as Base64, or if it can be nothing else. */
export function decodeBase64(value: string, schema: JsonObject): Base64Content | undefined {
  if (!BASE64_TEXT.test(value)) return undefined;
  const isDeclared = isDeclaredBase64(schema);
  const bytes = isDeclared || value.length >= MIN_UNDECLARED_LENGTH ? decodeBytes(value) : undefined;
  if (!bytes?.length) return undefined;
  const text = decodeText(bytes);
  const isShown =
    text === undefined ? isDeclared && value.length >= MIN_BINARY_LENGTH : isDeclared || isProse(text);
  return isShown ? { byteCount: bytes.length, text } : undefined;
}
