import { extractTerms } from '../../platform/text-search/terms.ts';

/** One whitespace-separated word of a visitor's message. */
export interface Word {
  /** Without the punctuation around it, and with ASCII digits. */
  text: string;
  lowerCase: string;
  terms: string[];
  index: number;
  /** Incremented at each conjunction. */
  clauseIndex: number;
  isPrice: boolean;
  isNegation: boolean;
  hasTrailingPunctuation: boolean;
}

// These two lists cover the widget's languages.
const CONJUNCTIONS = new Set('and or but plus then & + und oder y et ou ir arba או أو'.split(' '));
const NEGATIONS = new Set(
  `not no never nor neither dont cannot without except excluding instead apart besides
  nicht kein keine keinen ohne außer sin nunca excepto ne pas sans sauf jamais nereikia išskyrus
  לא בלי חוץ لا ليس بدون إلا`.split(/\s+/),
);

const UNIVERSAL_QUANTIFIER = /^(all|every(thing)?|anything)$/i;

const isDigit = (codePoint: number): boolean => /\p{Nd}/u.test(String.fromCodePoint(codePoint));

/** Unicode encodes each script's decimal digits as a contiguous run from zero to nine. */
function toAsciiDigit(digit: string): string {
  const codePoint = digit.codePointAt(0)!;
  let offset = 0;
  while (isDigit(codePoint - offset - 1)) offset++;
  return String(offset % 10);
}

/** Splits `query` at whitespace, and annotates each word. */
export function parseWords(query: string): Word[] {
  const parts = query.replace(/\p{Nd}/gu, toAsciiDigit).match(/\S+/g) ?? [];
  const quantifierIndex = parts.findIndex((part) => UNIVERSAL_QUANTIFIER.test(part));
  let clauseIndex = 0;
  return parts.map((part, index) => {
    const text = part.replace(/^[^\p{L}\p{N}.-]+|[^\p{L}\p{M}\p{N}]+$/gu, '');
    const lowerCase = text.toLowerCase();
    const isConjunction = CONJUNCTIONS.has(lowerCase || part);
    if (isConjunction) clauseIndex++;
    const abbreviatesNumber = lowerCase === 'no' && /^#?\d/.test(parts[index + 1] ?? '');
    // As in "all but one" and "everything other than the mug".
    const isExclusion = /^(but|than)$/.test(lowerCase) && quantifierIndex >= 0 && quantifierIndex < index;
    return {
      text,
      lowerCase,
      terms: isConjunction || abbreviatesNumber ? [] : extractTerms(text),
      index,
      clauseIndex,
      isPrice: /\p{Sc}/u.test(part),
      isNegation:
        isExclusion || (NEGATIONS.has(lowerCase) && !abbreviatesNumber) || /n['’]t$/.test(lowerCase),
      hasTrailingPunctuation: !part.endsWith(text),
    };
  });
}
