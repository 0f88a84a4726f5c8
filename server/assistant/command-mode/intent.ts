// Compares the operation that a message requests with the operation of a tool. Argument values are handled elsewhere.
import type { FilledArguments } from './fill-arguments.ts';
import { findNumbers } from './numbers.ts';
import type { Word } from './parse-words.ts';
import { extractTerms, hasUnspacedScript } from '../../platform/text-search/terms.ts';

type Operation = 'add' | 'remove';

const OPERATION_TERMS: Record<Operation, string[]> = {
  add: extractTerms('add buy create insert'),
  remove: extractTerms('remove delete cancel clear discard drop empty erase'),
};
/** These match a tool that adds, but are too ambiguous to exclude one that removes. */
const WEAK_ADD_TERMS = extractTerms('get put order purchase more another');
const CHANGE_TERMS = extractTerms('change set update modify');
const COURTESY_TERMS = new Set(
  extractTerms("hi hello hey ok okay yes thanks kindly just now too also let's I'd I'll I'm"),
);
const VAGUE_AMOUNTS = new Set('some few several many lot lots couple pair both half twice double'.split(' '));
const QUESTION_VERBS = new Set('is are was were did has'.split(' '));
/** These turn a question into a request, as in "is it possible to" and "is there a way to". */
const REQUEST_WORDS = new Set('possible able there ok okay'.split(' '));

export interface MessageIntent {
  /** The message starts with the opposite of what the tool does. */
  isOpposed: boolean;
  /** The message has the tool's verb, or starts with a synonym of it. */
  isOperationNamed: boolean;
  /** The tool removes something, which the message does not ask for. */
  isUnrequestedRemoval: boolean;
  /** The message starts with a verb that matched only part of a choice, as "change" does "Changed my mind". */
  isVerbMisread: boolean;
  /** The first word, if it asks to add or remove and does not match the tool's indexed text. */
  unmatchedVerb?: Word;
  /** The first term of the message, if it is a synonym of the tool's verb. */
  synonym?: string;
}

/** Undefined unless the terms name exactly one operation. */
function findOperation(terms: string[]): Operation | undefined {
  const operations = (['add', 'remove'] as const).filter((operation) =>
    terms.some((term) => OPERATION_TERMS[operation].includes(term)),
  );
  return operations.length === 1 ? operations[0] : undefined;
}

/** Whether the message asks about state, as "is my cart empty?" does. Only a read tool can answer it. */
export const isStateQuestion = (words: Word[]): boolean =>
  QUESTION_VERBS.has(words[0]?.lowerCase ?? '') &&
  !words.some(({ lowerCase }) => REQUEST_WORDS.has(lowerCase));

/** `toolTerms` are the title's and then the name's. `hits` has the message's terms that the tool's texts contain. */
export function analyzeIntent(
  words: Word[],
  toolTerms: string[],
  hits: ReadonlyMap<string, number>,
  { usedTerms, unusedValues, isExact }: FilledArguments,
): MessageIntent {
  const firstTerm = words.flatMap(({ terms }) => terms).find((term) => !COURTESY_TERMS.has(term)) ?? '';
  const isValue = usedTerms.has(firstTerm) || unusedValues.some(({ terms }) => terms.includes(firstTerm));
  const requestedOperation = isValue ? undefined : findOperation([firstTerm]);
  const toolOperation = findOperation(toolTerms);
  const isSynonym = !!toolOperation && requestedOperation === toolOperation;
  const verbs = toolOperation ? OPERATION_TERMS[toolOperation] : toolTerms.slice(0, 1);
  const isOperationNamed =
    isSynonym ||
    verbs.some((verb) => hits.has(verb)) ||
    (toolOperation === 'add' && WEAK_ADD_TERMS.includes(firstTerm)) ||
    (!isValue && hits.has(firstTerm) && !toolTerms.includes(firstTerm));
  return {
    isOpposed: !!toolOperation && !!requestedOperation && !isSynonym,
    isOperationNamed,
    isUnrequestedRemoval:
      toolOperation === 'remove' && !isOperationNamed && !words.some(({ isNegation }) => isNegation),
    isVerbMisread: !isExact && usedTerms.has(firstTerm) && CHANGE_TERMS.includes(firstTerm),
    unmatchedVerb:
      requestedOperation && !isSynonym && !hits.has(firstTerm)
        ? words.find(({ terms }) => terms.includes(firstTerm))
        : undefined,
    synonym: isSynonym ? firstTerm : undefined,
  };
}

/**
 * Lists the words, other than values, that a write must not ignore. An unknown word may be a verb, a unit, a second
 * item or a number in another language, so it is ignored only where it can be none of those.
 */
export function findUnexplainedWords(
  words: Word[],
  hits: ReadonlyMap<string, number>,
  { otherWords, hasUnfilledField }: FilledArguments,
  { isOperationNamed, synonym }: MessageIntent,
): Word[] {
  const unitIndexes = new Set(findNumbers(words, () => true).map((token) => token.words.at(-1)!.index + 1));
  const isExplained = (term: string): boolean =>
    hits.has(term) ||
    term === synonym ||
    COURTESY_TERMS.has(term) ||
    (isOperationNamed && WEAK_ADD_TERMS.includes(term));
  return otherWords.filter(({ lowerCase, terms, index, clauseIndex, isNegation }) => {
    if (isNegation || VAGUE_AMOUNTS.has(lowerCase)) return true;
    if (terms.every(isExplained)) return false;
    // Without spaces, one word can be a whole sentence, its negation included.
    if (hasUnspacedScript(lowerCase)) return true;
    if (!isOperationNamed || clauseIndex > 0 || unitIndexes.has(index)) return true;
    return hasUnfilledField && words[index - 1]?.lowerCase !== 'my';
  });
}
