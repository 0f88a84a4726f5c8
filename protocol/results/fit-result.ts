import type { Omission } from '../calls.ts';
import { MAX_RESULT_LENGTH } from '../limits.ts';
import { createRepeatCompactor, removeEmptyFields } from './compact.ts';
import { stringifyJsonTree, type JsonNode } from './json-tree.ts';
import { listOmittedChildren } from './omissions.ts';
import { parseJsonTree } from './parse-json-tree.ts';
import { shrinkText, shrinkTree } from './shrink.ts';

/** What fitting left out of a result. */
export interface Reduction {
  lacksEmptyFields?: boolean;
  hasAbbreviations?: boolean;
  omissions: Omission[];
}

export interface FittedResult extends Reduction {
  /** Valid JSON if the data was. */
  text: string;
}

/** The part of a budget that is left for the notes on what a reduced result lacks. */
const NOTES_LENGTH = 1_000;
const MIN_BUDGET = 2_000;

/** Returns the characters that one result may take of a history of `historyCharacters`. */
export const getResultBudget = (historyCharacters: number): number =>
  Math.min(MAX_RESULT_LENGTH, Math.max(MIN_BUDGET, Math.floor(historyCharacters / 4)));

/** Half of a small budget stays for the data, though the notes may then exceed the rest. */
const getDataLength = (budget: number) => Math.max(budget - NOTES_LENGTH, Math.floor(budget / 2));

export const isReduced = ({ lacksEmptyFields, hasAbbreviations, omissions }: FittedResult): boolean =>
  !!lacksEmptyFields || !!hasAbbreviations || omissions.length > 0;

export function fitText(text: string, budget: number): FittedResult {
  return shrinkText(text, text.length > budget ? getDataLength(budget) : budget);
}

export function fitTree(tree: JsonNode, budget: number): FittedResult {
  if (tree.length <= budget)
    return { text: stringifyJsonTree(tree), omissions: listOmittedChildren(tree, '') };
  const denseTree = removeEmptyFields(tree);
  let hasAbbreviations = false;
  const shrunkData = shrinkTree(denseTree, getDataLength(budget), () =>
    createRepeatCompactor(() => {
      hasAbbreviations = true;
    }),
  );
  return { ...shrunkData, lacksEmptyFields: denseTree.length < tree.length, hasAbbreviations };
}

/**
 * Fits `data`, which is JSON or plain text, to `budget` characters. Data within the budget is unchanged. Longer JSON
 * loses only as much as it must of: whitespace, empty fields, repeats of nested records, and its last items.
 */
export function fitResult(data: string, budget: number): FittedResult {
  const tree = data.length > budget && parseJsonTree(data);
  return tree ? fitTree(tree, budget) : fitText(data, budget);
}
