// Reads a conversation as a search: its weighted terms, and the operations that it asks for.
import { extractTerms, splitWords, toTerm } from '../../platform/text-search/terms.ts';
import type { QueryTerm } from '../../platform/text-search/text-index.ts';
import { FILLER_TERMS, getNamedOperation, listImpliedOperations } from './english.ts';
import { HISTORY_TERM, WRITE_CUES, listSynonyms, QUESTION_WORDS, type WriteOperation } from './english.ts';
import type { ToolProfile } from './tool-profile.ts';

export interface ToolQuery {
  /** The most important first. */
  terms: QueryTerm[];
  /** The terms of the last message that may name a resource. */
  topicTerms: ReadonlySet<string>;
  /** Whether the last message is long enough to be a request, and not a reply such as "yes, please". */
  isSelfContained: boolean;
  /** The writes that the last message's verbs ask for. */
  requestedWrites: ReadonlySet<ToolProfile['operation']>;
  /** From 0 to 1: how likely each operation is needed. */
  operationWeights: Record<ToolProfile['operation'], number>;
}

/** From the last message backwards. */
const MESSAGE_WEIGHTS = [1, 0.4, 0.2];
/** Of a longer message, the start and the end are read, since a request precedes or follows pasted text. */
const MAX_EDGE_LENGTH = 600;
/** Replies are recognized by their length, since that needs no known language. */
const MIN_REQUEST_WORDS = 3;
const OPERATION_VERB_WEIGHT = 0.3;
const NUMBER_WEIGHT = 0.3;
/** "Who" and "where" match only through their synonyms. */
const QUESTION_WORD_WEIGHT = 0.5;
const PROPER_NAME_WEIGHT = 0.5;
/** Several capitalized words inside a sentence. One is not enough, since German capitalizes every noun. */
const PROPER_NAME = /(?<=[^.!?] )\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+/gu;

/** The weight of a write that is not asked for: in a question, beside another write, or where no verb is recognized. */
const UNREQUESTED_WRITE_WEIGHTS = { question: 0.2, otherWrite: 0.45, unknown: 0.7 };
const READ_BESIDE_WRITE_WEIGHT = 0.8;
const UNREQUESTED_DELETE_FACTOR = 0.7;

function listWords(message: string): string[] {
  if (message.length <= 2 * MAX_EDGE_LENGTH) return splitWords(message);
  const start = splitWords(message.slice(0, MAX_EDGE_LENGTH));
  const end = splitWords(message.slice(-MAX_EDGE_LENGTH)).reverse();
  return Array.from({ length: Math.max(start.length, end.length) }, (_, index) => [start[index], end[index]])
    .flat()
    .filter((word) => word !== undefined);
}

const toTerms = (words: string[]): string[] => words.flatMap((word) => toTerm(word) ?? []);

function listWrites(terms: string[]): WriteOperation[] {
  return terms.flatMap((term) => {
    const operation = getNamedOperation(term);
    return [...(operation && operation !== 'read' ? [operation] : []), ...listImpliedOperations(term)];
  });
}

const isPastWrite = (word: string): boolean =>
  word.endsWith('ed') && (getNamedOperation(toTerm(word) ?? '') ?? 'read') !== 'read';

function getTermWeight(term: string): number {
  if (FILLER_TERMS.has(term)) return 0;
  if (getNamedOperation(term)) return OPERATION_VERB_WEIGHT;
  if (QUESTION_WORDS.has(term)) return QUESTION_WORD_WEIGHT;
  return /^\d+$/.test(term) ? NUMBER_WEIGHT : 1;
}

function isSelfContained(words: string[]): boolean {
  const topicTerms = toTerms(words).filter((term) => getTermWeight(term) === 1);
  return words.length >= MIN_REQUEST_WORDS && topicTerms.length > 1;
}

/** Returns the text to embed: the last of `messages`, and the one before it if the last may be only a reply. */
export function toSemanticQuery(messages: string[]): string {
  const [last = '', previous] = messages.slice(-2).reverse();
  return previous === undefined || isSelfContained(listWords(last)) ? last : `${last}\n${previous}`;
}

function getOperationWeights(words: string[]): ToolQuery['operationWeights'] {
  const terms = toTerms(words);
  const writes = new Set(listWrites(terms));
  const startsWithRead = getNamedOperation(terms[0] ?? '') === 'read';
  const isQuestion =
    QUESTION_WORDS.has(words[0] ?? '') || (startsWithRead && !words.some((word) => WRITE_CUES.has(word)));
  const { question, otherWrite, unknown } = UNREQUESTED_WRITE_WEIGHTS;
  const unrequestedWeight = isQuestion ? question : writes.size ? otherWrite : unknown;
  const requestedWeight = isQuestion ? unknown : 1;
  const getWriteWeight = (operation: WriteOperation): number =>
    writes.has(operation) ? requestedWeight : unrequestedWeight;
  return {
    read: writes.size && !isQuestion ? READ_BESIDE_WRITE_WEIGHT : 1,
    create: getWriteWeight('create'),
    update: getWriteWeight('update'),
    delete: getWriteWeight('delete') * (writes.has('delete') ? 1 : UNREQUESTED_DELETE_FACTOR),
    action: writes.size ? requestedWeight : unrequestedWeight,
  };
}

/** `messages` are oldest first. */
export function parseToolQuery(messages: string[]): ToolQuery {
  const recentMessages = messages.slice(-MESSAGE_WEIGHTS.length).reverse();
  const wordsByMessage = recentMessages.map(listWords);
  const properNames = recentMessages.flatMap(
    (text) => text.slice(0, MAX_EDGE_LENGTH).match(PROPER_NAME) ?? [],
  );
  const nameTerms = new Set(properNames.flatMap(extractTerms));
  const [lastWords = []] = wordsByMessage;
  const lastTerms = toTerms(lastWords);
  const queryTerms = new Map<string, QueryTerm>();
  for (const [age, words] of wordsByMessage.entries())
    for (const term of toTerms(words)) {
      const weight =
        MESSAGE_WEIGHTS[age]! * getTermWeight(term) * (nameTerms.has(term) ? PROPER_NAME_WEIGHT : 1);
      if (weight && !queryTerms.has(term))
        queryTerms.set(term, { term, weight, synonyms: listSynonyms(term) });
    }
  if (QUESTION_WORDS.has(lastWords[0] ?? '') && lastWords.some(isPastWrite))
    queryTerms.getOrInsert(HISTORY_TERM, { term: HISTORY_TERM, synonyms: listSynonyms(HISTORY_TERM) });
  return {
    terms: [...queryTerms.values()],
    topicTerms: new Set(lastTerms.filter((term) => getTermWeight(term) === 1)),
    isSelfContained: isSelfContained(lastWords),
    requestedWrites: new Set(listWrites(lastTerms)),
    operationWeights: getOperationWeights(lastWords),
  };
}
