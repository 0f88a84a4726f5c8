// Shortens the description of a tool or a parameter. The text may come from a page, so all work is bounded by length.
import { toLowercaseWords } from '../../../protocol/tools/names.ts';

export interface TightText {
  text: string;
  /** Whether information was lost, and not only repetition. */
  isCut: boolean;
}

/** Input beyond this multiple of the maximum length is not read. */
const MAX_INPUT_FACTOR = 4;
const SENTENCE_BOUNDARY = /(?<=[.!?])(?<!\b(?:e\.g|i\.e)\.)\s+(?=[^\p{Ll}\s])|(?<=[。！？])|\n\s*\n/u;
const MARKDOWN_LINK = /\[([^[\]]{1,100})\]\([^()\s]{1,300}\)/g;
/** Words that add nothing to a name and a type. */
const FILLER_WORDS =
  'a an the of for this that s get return object detail specify unique integer string value identifying';

/** Returns the lowercase words of `text`, without a plural `s`, so that "Get a cable" matches `cables_get`. */
export function listWords(text: string): string[] {
  const words = toLowercaseWords(text).match(/[\p{L}\p{M}\p{N}]+|[<>=%$€£]/gu) ?? [];
  return words.map((word) => (word.length > 3 ? word.replace(/(?:ies|y|es|e|s)$/, '') : word));
}

const FILLER_STEMS = new Set(listWords(FILLER_WORDS));

/** Splits the first `maxLength` characters of `text` into sentences, without link targets or extra whitespace. */
export function splitSentences(text: string, maxLength: number): string[] {
  return text
    .slice(0, maxLength)
    .toWellFormed()
    .replace(MARKDOWN_LINK, '$1')
    .split(SENTENCE_BOUNDARY)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}

/** Drops each sentence that only repeats `knownWords` or an earlier sentence, and a title that the next one repeats. */
function omitRepetition(sentences: string[], knownWords: string[]): string[] {
  const ignoredWords = new Set(knownWords);
  const wordLists = sentences.map((sentence) =>
    listWords(sentence).filter((word) => !ignoredWords.has(word) && !FILLER_STEMS.has(word)),
  );
  const startsWithTitle = !/[.!?。！？]$/.test(sentences[0] ?? '');
  // The same words in another order or combination may say something else.
  const seenPhrases = new Set(['']);
  const newSentences = sentences.filter((_, index) => {
    const words = wordLists[index]!;
    if (index === 0 && startsWithTitle && words.every((word) => wordLists[1]?.includes(word))) return false;
    const isNew = !seenPhrases.has(words.join(' '));
    seenPhrases.add(words.join(' '));
    return isNew;
  });
  // Without the first sentence, a remark after it would read as the tool's purpose.
  const needsFirst = !startsWithTitle && newSentences.length > 0 && !wordLists[0]!.length;
  return needsFirst ? [sentences[0]!, ...newSentences] : newSentences;
}

function cutAtWord(sentence: string, maxLength: number): string {
  const end = sentence.lastIndexOf(' ', maxLength);
  return `${sentence.slice(0, end > maxLength / 2 ? end : maxLength).toWellFormed()}…`;
}

/**
 * Keeps the leading sentences of `text` that fit in `maxLength`.
 * @param knownWords What the model reads anyway, such as the words of the name.
 * @param sharedSentences Sentences that the request states once for all tools.
 */
export function tightenText(
  text: string,
  maxLength: number,
  knownWords: string[],
  sharedSentences?: ReadonlySet<string>,
): TightText {
  const maxInputLength = MAX_INPUT_FACTOR * maxLength;
  const ownSentences = splitSentences(text, maxInputLength).filter((item) => !sharedSentences?.has(item));
  let result = '';
  for (const sentence of omitRepetition(ownSentences, knownWords)) {
    const separator = /[\p{L}\p{N}]$/u.test(result) ? '. ' : ' ';
    const extended = result ? result + separator + sentence : sentence;
    if (extended.length > maxLength) return { text: result || cutAtWord(sentence, maxLength), isCut: true };
    result = extended;
  }
  return { text: result, isCut: text.length > maxInputLength };
}
