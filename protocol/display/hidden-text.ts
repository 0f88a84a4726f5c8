/** Characters that are invisible or reorder adjacent text, except the joiners and selectors inside an emoji. */
const HIDDEN_CHARACTER =
  /(?!\n|\t|\r\n|(?<=\p{ExtPict})\ufe0f|(?<=[\p{ExtPict}\p{EMod}]\ufe0f?)\u200d\p{ExtPict})([\p{Cc}\p{Cf}\p{DI}\p{Zl}\p{Zp}\u2800])/u;
/** A long run of whitespace could push the rest of a value out of view. */
const WHITESPACE_RUN = /\s{4,}/g;

export const hasHiddenCharacters = (value: unknown): boolean =>
  typeof value === 'string'
    ? HIDDEN_CHARACTER.test(value)
    : typeof value === 'object' && !!value && Object.entries(value).flat().some(hasHiddenCharacters);

const formatCodePoint = (character: string) =>
  `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;

const markLineBreaks = (text: string) =>
  text.replace(WHITESPACE_RUN, (whitespace) =>
    whitespace.split('\n').length > 3 ? `${whitespace.replace(/\r?\n/g, '↵')}\n` : whitespace,
  );

/** Returns visible text at even indexes, and the code point of each hidden character, as `U+200B`, at odd ones. */
export const splitHiddenCharacters = (text: string): string[] =>
  text
    .split(HIDDEN_CHARACTER)
    .map((part, index) => (index % 2 ? formatCodePoint(part) : markLineBreaks(part)));
