// Bounds an outcome before it is sent or stored.
import type { CallOutcome, ResultFacts } from '../calls.ts';
import { MAX_BROWSER_RESULT_BYTES } from '../limits.ts';
import { MAX_PATH_LENGTH, mergeOmissions } from './omissions.ts';
import { parseJsonTree } from './parse-json-tree.ts';
import { shrinkText, shrinkTree, takeTextPrefix, type ShrunkData } from './shrink.ts';

const MAX_ERRORS = 5;
const MAX_FACT_LENGTH = 400;
const MAX_NEXT_PAGE_LENGTH = 2_000;
/** `getSize` may count the bytes of an escape, which are up to this many for one character. */
const MAX_SIZE_PER_CHARACTER = 6;

const limitFactText = (text: string) =>
  text.length > MAX_FACT_LENGTH ? `${takeTextPrefix(text, MAX_FACT_LENGTH - 1)}…` : text;

const isStated = (fact: unknown) => fact !== undefined && fact !== false;

function limitFacts(facts: ResultFacts): ResultFacts | undefined {
  const { nextPage, partialErrors, remark, omissions } = facts;
  const limitedFacts = {
    ...facts,
    nextPage: nextPage && (JSON.stringify(nextPage).length > MAX_NEXT_PAGE_LENGTH ? {} : nextPage),
    partialErrors: partialErrors?.slice(0, MAX_ERRORS).map(limitFactText),
    remark: remark && limitFactText(remark),
    omissions: omissions?.length
      ? omissions.map((omission) => ({ ...omission, path: omission.path.slice(0, MAX_PATH_LENGTH) }))
      : undefined,
  };
  return Object.values(limitedFacts).some(isStated) ? limitedFacts : undefined;
}

/** The size of `text` in the body of a command. */
const getEncodedBytes = (text: string) => new TextEncoder().encode(JSON.stringify(text)).length;

/**
 * Drops the last items of the data until its size is at most `maxSize`, and records their count. A truncated JSON
 * document becomes a valid one of its whole items.
 * @param getSize Defaults to the number of characters.
 */
export function limitOutcome(
  { state, result, facts = {} }: CallOutcome,
  maxSize: number,
  getSize = (text: string): number => text.length,
): CallOutcome {
  const fits = (text: string) =>
    text.length * MAX_SIZE_PER_CHARACTER < maxSize || (text.length <= maxSize && getSize(text) <= maxSize);
  if (!result || (!facts.isTruncated && fits(result))) return { state, result, facts: limitFacts(facts) };

  const tree = parseJsonTree(result, facts.isTruncated);
  const shrinkData = (maxLength: number): ShrunkData =>
    tree ? shrinkTree(tree, maxLength) : shrinkText(result, maxLength);
  let data = shrinkData(maxSize);
  while (!fits(data.text))
    data = shrinkData(Math.floor((0.95 * data.text.length * maxSize) / getSize(data.text)));
  const omissions = mergeOmissions(facts.omissions, data.omissions);
  return { state, result: data.text, facts: limitFacts({ ...facts, omissions }) };
}

/** `limitOutcome` for the body of a `settle` command, in which the data may take `maxBytes`. */
export const limitBrowserOutcome = (outcome: CallOutcome, maxBytes = MAX_BROWSER_RESULT_BYTES): CallOutcome =>
  limitOutcome(outcome, maxBytes, getEncodedBytes);
