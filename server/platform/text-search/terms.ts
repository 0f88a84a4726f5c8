import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  'a an the i me my we our you your it its is are am be was do does can could would will want like need please to of for in on at with and or that this these those what which there some any have has'.split(
    ' ',
  ),
);

/** The stemmer's patterns backtrack on long input. */
const MAX_WORD_LENGTH = 40;
const MAX_CACHED_TERMS = 50_000;
const SEGMENTATION_COST = 2;

const UNSPACED_SCRIPTS = ['Han', 'Hiragana', 'Katakana', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => `\\p{sc=${script}}`)
  .join('');
/** The prolonged sound mark belongs to no script. */
const UNSPACED_CHARACTER = `[${UNSPACED_SCRIPTS}ー]`;
const UNSPACED_TEXT = new RegExp(UNSPACED_CHARACTER, 'v');
/** Runs are limited in length, because the segmenter's time grows faster than its input. */
const WORD_OR_UNSPACED_RUN = new RegExp(
  `${UNSPACED_CHARACTER}{1,200}|[[\\p{L}\\p{M}\\p{N}]--${UNSPACED_CHARACTER}]+`,
  'gv',
);
/** As in "addToCart" and "HTTPStatus", but not "URLs". */
const CASE_BOUNDARY = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

/** Accents, Hebrew points, Arabic vowel signs and the tatweel. The marks of other scripts are part of the spelling. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u0670|\u0640/g;
/** Letters that Unicode does not decompose: variants, and forms for the end of a word. */
const LETTER_FOLDS = new Map(
  'ß:ss æ:ae œ:oe ø:o ł:l đ:d ı:i ς:σ ך:כ ם:מ ן:נ ף:פ ץ:צ ة:ه ى:ي ی:ي ک:ك'
    .split(' ')
    .map((pair) => pair.split(':') as [string, string]),
);
const FOLDED_LETTERS = new RegExp(`[${[...LETTER_FOLDS.keys()].join('')}]`, 'g');

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });
const termCache = new Map<string, string>();

/** Whether `text` contains a script that is written without spaces between words. */
export const hasUnspacedScript = (text: string): boolean => UNSPACED_TEXT.test(text);

/** Estimates the work of indexing `text`, in characters of English. */
export const measureIndexingCost = (text: string): number =>
  Buffer.byteLength(text) * (hasUnspacedScript(text) ? SEGMENTATION_COST : 1);

/** One character can expand to 18, so the result is limited in length. */
const foldCompatibilityForms = (text: string): string =>
  text.normalize('NFKC').slice(0, 2 * text.length + 16);

/** Splits prose or an identifier into lowercase words. */
export function splitWords(text: string): string[] {
  const isAscii = !/[^\p{ASCII}]/u.test(text);
  const lowerCase = (isAscii ? text : foldCompatibilityForms(text)).replace(CASE_BOUNDARY, ' ').toLowerCase();
  if (isAscii) return lowerCase.match(/[a-z\d]+/g) ?? [];
  return (lowerCase.match(WORD_OR_UNSPACED_RUN) ?? []).flatMap((run) =>
    hasUnspacedScript(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run,
  );
}

/** Hangul stays decomposed, so that syllables which differ in their last letter share a prefix. */
function normalizeWord(word: string): string {
  return stemmer(
    word
      .normalize('NFD')
      .replace(OPTIONAL_MARKS, '')
      .replace(FOLDED_LETTERS, (letter) => LETTER_FOLDS.get(letter)!),
  );
}

/** Normalizes a lowercase `word` for comparison, by removing accents and stemming. Returns null for a stop word. */
export function toTerm(word: string): string | null {
  if (STOP_WORDS.has(word)) return null;
  let term = termCache.get(word);
  if (term === undefined) {
    if (termCache.size >= MAX_CACHED_TERMS) termCache.clear();
    // In V8 a substring keeps its whole source text alive, so the cache stores a copy.
    const key = word.slice(0, MAX_WORD_LENGTH).split('').join('');
    term = normalizeWord(key);
    termCache.set(key, term);
  }
  return term || null;
}

export function extractTerms(text: string): string[] {
  return splitWords(text)
    .map(toTerm)
    .filter((term) => term !== null);
}
