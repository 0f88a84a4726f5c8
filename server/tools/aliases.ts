import { computeHexDigest } from '../platform/digest.ts';

const PORTABLE_NAME = /^[a-zA-Z_][\w-]{0,63}$/;
const DIGEST_LENGTH = 8;
/** With an underscore and the digest, an alias has at most 64 characters. */
const MAX_PREFIX_LENGTH = 55;
const ALIAS_ENDING = new RegExp(`_[0-9a-f]{${DIGEST_LENGTH}}$`);
/** An alias keeps a name's meaning if it replaces only separators. */
const SEPARATED_WORDS = /^[\w.\-[\] ]*$/;

/** Returns false if `name` is certainly not the alias of another name. */
export function mayBeAlias(name: string): boolean {
  return ALIAS_ENDING.test(name);
}

/** Whether the alias of `name` would lose part of its meaning, as that of `price>` or `価格` does. */
export function hasLossyAlias(name: string): boolean {
  return !PORTABLE_NAME.test(name) && (name.length > MAX_PREFIX_LENGTH || !SEPARATED_WORDS.test(name));
}

/**
 * Returns a tool or parameter name that every provider accepts. The alias depends only on `name`, so it is stable
 * across requests, and its digest keeps similar names distinct. Set `forbidsHyphen` for a Gemini parameter name.
 */
export function toAlias(name: string, forbidsHyphen = false): string {
  if (PORTABLE_NAME.test(name) && !(forbidsHyphen && name.includes('-'))) return name;
  const prefix = name
    .replace(/\W+/g, '_')
    .replace(/^(?![a-zA-Z_])/, '_')
    .slice(0, MAX_PREFIX_LENGTH)
    .replace(/_+$/, '');
  return `${prefix}_${computeHexDigest(name, DIGEST_LENGTH)}`;
}
