import type { Word } from './parse-words.ts';

/** Consecutive words that make up one number or code. */
export interface NumberToken {
  words: Word[];
  text: string;
  /** Undefined for a code, and for a number that is ambiguous (1,234) or not understood (half a dozen). */
  value: number | undefined;
}

const BELOW_TWENTY =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen';
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety';
const NUMBER_WORD_VALUES = new Map([
  ...BELOW_TWENTY.split(' ').map((name, index) => [name, index] as const),
  ...TENS.split(' ').map((name, index) => [name, (index + 2) * 10] as const),
]);
const MULTIPLIERS = new Map([
  ['thousand', 1_000],
  ['hundred', 100],
  ['dozen', 12],
]);
/** These change the meaning of an adjacent number in a way that is not parsed. */
const MODIFIERS = new Set('half quarter couple few several minus million billion'.split(' '));
const CONNECTORS = new Set(['a', 'and', 'of']);
const DETERMINERS = new Set(['the', 'this', 'that', 'which']);

const isNumberName = (part: string): boolean => NUMBER_WORD_VALUES.has(part) || MULTIPLIERS.has(part);
const isSpelledOut = ({ lowerCase }: Word): boolean => lowerCase.split('-').every(isNumberName);
const isNumeric = (word: Word): boolean => isSpelledOut(word) || /\p{N}/u.test(word.text);
const isNumberPart = (word: Word): boolean => isNumeric(word) || MODIFIERS.has(word.lowerCase);

/** Undefined unless `parts` is one well-formed number, such as "two hundred and five". */
function parseNumber(parts: string[], limit = Infinity): number | undefined {
  for (const [name, multiplier] of MULTIPLIERS) {
    const index = parts.indexOf(name);
    if (index < 0) continue;
    if (multiplier >= limit) return undefined;
    const remainderParts = parts.slice(parts[index + 1] === 'and' ? index + 2 : index + 1);
    const count = index ? parseNumber(parts.slice(0, index), multiplier) : 1;
    const remainder = remainderParts.length ? parseNumber(remainderParts, multiplier) : 0;
    if (count === undefined || remainder === undefined || remainder >= multiplier) return undefined;
    return count * multiplier + remainder;
  }
  const [first = '', second = ''] = parts;
  if (parts.length === 1)
    return /^-?\d{1,15}(\.\d{1,2})?$/.test(first) ? Number(first) : NUMBER_WORD_VALUES.get(first);
  const [tens = 0, units = 0] = [NUMBER_WORD_VALUES.get(first), NUMBER_WORD_VALUES.get(second)];
  return parts.length === 2 && tens >= 20 && units > 0 && units < 10 ? tens + units : undefined;
}

/** Returns the words from index `start` that belong to one number, with the connectors between them. */
function readNumberWords(words: Word[], start: number, isAvailable: (word: Word) => boolean): Word[] {
  let end = start;
  for (let index = start + 1; !words[index - 1]!.hasTrailingPunctuation; index++) {
    const word = words[index];
    if (!word || !isAvailable(word)) break;
    // "1041 and 1042" is two numbers, and so is "1041 two".
    const followsDigits = /\d/.test(words[end]!.text);
    const continuesDigits = index === end + 1 && /^\d{3}$/.test(word.text);
    if (
      followsDigits &&
      !continuesDigits &&
      !MULTIPLIERS.has(word.lowerCase) &&
      !MODIFIERS.has(word.lowerCase)
    )
      break;
    if (isNumberPart(word)) end = index;
    else if (!CONNECTORS.has(word.lowerCase)) break;
  }
  return words.slice(start, end + 1);
}

/** Whether "one" is a pronoun, as in "the blue one". */
const isPronoun = ({ lowerCase, index }: Word, words: Word[]): boolean =>
  lowerCase === 'one' &&
  words.slice(Math.max(0, index - 2), index).some((word) => DETERMINERS.has(word.lowerCase));

/** Finds the numbers and codes among the available words: digits of any script, and English number words. */
export function findNumbers(words: Word[], isAvailable: (word: Word) => boolean): NumberToken[] {
  const tokens: NumberToken[] = [];
  for (let index = 0; index < words.length; index++) {
    const first = words[index]!;
    if (!isAvailable(first) || !isNumberPart(first)) continue;
    const numberWords = readNumberWords(words, index, isAvailable);
    index += numberWords.length - 1;
    if (!numberWords.some(isNumeric)) continue;
    const parts = numberWords.flatMap((word) =>
      isSpelledOut(word) ? word.lowerCase.split('-') : word.lowerCase,
    );
    tokens.push({
      words: numberWords,
      text: numberWords.map(({ text }) => text).join(' '),
      value: isPronoun(first, words) ? undefined : parseNumber(parts),
    });
  }
  return tokens;
}
