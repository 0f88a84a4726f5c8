import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

/** SHA-256, in base64url. */
export const computeDigest = (text: string): string => hash('sha256', text, 'base64url');

/** The first `length` hex digits of the SHA-256 digest, for a name or an id that is derived from `text`. */
export const computeHexDigest = (text: string, length: number): string =>
  hash('sha256', text, 'hex').slice(0, length);

/** 128 random bits. Hex is valid in every URL, header and provider field, and never starts a spreadsheet formula. */
export const generateId = (): string => randomBytes(16).toString('hex');

/** Compares in constant time. */
export const isSameSecret = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));
