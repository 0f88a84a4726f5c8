import type { JsonObject } from '../../../protocol/json.ts';
import { listFields, type Field } from '../../tools/search/fields.ts';
import { findNumbers, type NumberToken } from './numbers.ts';
import { parseWords, type Word } from './parse-words.ts';
import { splitWords, extractTerms } from '../../platform/text-search/terms.ts';

const CODE_FIELD_NAME = /\b(id|number|no|code|reference|ref|sku)$/;
const COUNT_FIELD_NAME = /\b(quantity|qty|count)$/;
/** Further numbers are left unused. */
const MAX_NUMBERS = 16;
/** The fixed cost of a field against the budget, in characters. */
const FIELD_COST = 32;

/** How much schema text may still be read. The tools that are ranked for one message share it. */
export interface SchemaBudget {
  remainingCharacters: number;
}

export interface FilledArguments {
  args: JsonObject;
  /** The query terms from which a value was taken. */
  usedTerms: Set<string>;
  /** The numbers and choices that were assigned to no field. */
  unusedValues: Word[];
  /** The remaining words that name no field. */
  otherWords: Word[];
  /** False if a choice was only partly named, or the schema was over budget. */
  isExact: boolean;
  /** The number of required fields without a value. */
  missingRequiredCount: number;
  /** Whether any field, required or not, has no value. */
  hasUnfilledField: boolean;
}

interface ChoiceMatch {
  value: unknown;
  /** The terms of the choice's label that the query contains. */
  terms: string[];
  isCompleteMatch: boolean;
}

interface ParsedField extends Field {
  nameTerms: Set<string>;
  choiceTerms: string[][];
  isCount: boolean;
  /** Converts `token` to this field's type. Returns undefined if the field does not accept it. */
  convert(token: NumberToken): unknown;
}

const measureField = ({ name, choices }: Field): number =>
  choices.reduce((sum, { label }) => sum + label.length + 2, FIELD_COST + name.length);

function parseField(field: Field): ParsedField {
  const { name, schema, choices } = field;
  const types = new Set(choices.length ? [] : [schema.type].flat());
  const spacedName = splitWords(name).join(' ');
  const isCode = CODE_FIELD_NAME.test(spacedName);
  const isCount = COUNT_FIELD_NAME.test(spacedName);
  const minimum = typeof schema.minimum === 'number' ? schema.minimum : -Infinity;
  const maximum = typeof schema.maximum === 'number' ? schema.maximum : Infinity;
  return {
    ...field,
    nameTerms: new Set(extractTerms(name)),
    choiceTerms: choices.map(({ label }) => extractTerms(label)),
    isCount,
    convert({ text, value, words }) {
      if (types.has('string')) return isCode && /\d/.test(text) ? text : undefined;
      if (value === undefined || (isCount && words.some(({ isPrice }) => isPrice))) return undefined;
      const fitsType = types.has('number') || (types.has('integer') && Number.isInteger(value));
      return fitsType && value >= minimum && value <= maximum ? value : undefined;
    },
  };
}

/** Returns the choice whose label matches the most query terms, or undefined on a tie. A complete match breaks a tie. */
function matchChoice(
  { choices, choiceTerms }: ParsedField,
  queryTerms: Set<string>,
): ChoiceMatch | undefined {
  const [best, next] = choiceTerms
    .flatMap((labelTerms, index) => {
      const terms = labelTerms.filter((term) => queryTerms.has(term));
      const isCompleteMatch = terms.length === labelTerms.length;
      const rank = terms.length + (isCompleteMatch ? 0.5 : 0);
      return terms.length ? { value: choices[index]!.value, terms, isCompleteMatch, rank } : [];
    })
    .sort((a, b) => b.rank - a.rank);
  return best && best.rank > (next?.rank ?? 0) ? best : undefined;
}

/** Returns at most one match per field. A value that matches two fields is assigned to neither. */
function matchChoices(fields: ParsedField[], words: Word[]): { field: ParsedField; match: ChoiceMatch }[] {
  const queryTerms = new Set(words.flatMap(({ terms }) => terms));
  const choiceMatches = fields.flatMap((field) => {
    const match = matchChoice(field, queryTerms);
    return match ? { field, match } : [];
  });
  const matchesByValue = Map.groupBy(choiceMatches, ({ match }) => match.value);
  return choiceMatches.filter(({ match }) => matchesByValue.get(match.value)!.length === 1);
}

/** For each term of the match, finds the first word that contains it and has no term outside the match. */
function findMatchedWords({ terms }: ChoiceMatch, words: Word[]): Word[] {
  const matchTerms = new Set(terms);
  const candidates = words.filter((word) => word.terms.every((term) => matchTerms.has(term)));
  return [...matchTerms].flatMap((term) => candidates.find((word) => word.terms.includes(term)) ?? []);
}

/**
 * Extracts arguments from `query`, and classifies the remaining words. A value that fits two fields is assigned to
 * neither, and one after a negation is not assigned. `toolTerms` are the terms of the tool's name and title.
 */
export function fillArguments(
  schema: JsonObject,
  query: string,
  toolTerms: ReadonlySet<string> = new Set(),
  budget: SchemaBudget = { remainingCharacters: Infinity },
): FilledArguments {
  const declaredFields = listFields(schema);
  const cost = declaredFields.reduce((sum, field) => sum + measureField(field), 0);
  const isWithinBudget = cost <= budget.remainingCharacters;
  if (isWithinBudget) budget.remainingCharacters -= cost;
  const fields = isWithinBudget ? declaredFields.map(parseField) : [];
  const choiceTerms = new Set(fields.flatMap((field) => field.choiceTerms.flat()));
  const fieldTerms = new Set(fields.flatMap((field) => [...field.nameTerms]));

  const words = parseWords(query);
  const isToolWord = ({ terms }: Word): boolean =>
    terms.length > 0 && terms.every((term) => toolTerms.has(term));
  const isChoiceWord = (word: Word): boolean =>
    word.terms.some((term) => choiceTerms.has(term)) && !isToolWord(word);
  const negationIndex =
    words.find((word) => word.isNegation && !isToolWord(word) && !isChoiceWord(word))?.index ?? words.length;
  const wordsBeforeNegation = words.slice(0, negationIndex);

  const args = new Map<string, unknown>();
  const usedWords = new Set<Word>();
  function assignValue({ name }: Field, value: unknown, sourceWords: Word[]): void {
    args.set(name, value);
    for (const word of sourceWords) usedWords.add(word);
  }

  const choiceMatches = matchChoices(fields, wordsBeforeNegation);
  for (const { field, match } of choiceMatches)
    assignValue(field, match.value, findMatchedWords(match, wordsBeforeNegation));
  const choiceWords = [...usedWords];
  const allTokens = findNumbers(words, (word) => !usedWords.has(word));

  const getNeighbours = (token: NumberToken): (Word | undefined)[] => [
    words[token.words[0]!.index - 1],
    words[token.words.at(-1)!.index + 1],
  ];
  /** In "a blue mug and two teapots", the number is not the mug's. */
  function isCountOfOtherItem(token: NumberToken): boolean {
    const [, next] = getNeighbours(token);
    if (!choiceWords.length) return false;
    if (next && isChoiceWord(next) && !usedWords.has(next)) return true;
    return !choiceWords.some(({ clauseIndex }) => clauseIndex === token.words[0]!.clauseIndex);
  }

  let tokens = allTokens.filter((token) => token.words[0]!.index < negationIndex).slice(0, MAX_NUMBERS);
  const neighbourTerms = new Map(
    tokens.map((token) => [token, getNeighbours(token).flatMap((word) => word?.terms ?? [])]),
  );
  const unrelatedTokens = new Set(tokens.filter(isCountOfOtherItem));
  // In order: a number next to a field's name, then one for a required field, then one for any field.
  const passes: ((field: ParsedField, token: NumberToken) => boolean)[] = [
    (field, token) => neighbourTerms.get(token)!.some((term) => field.nameTerms.has(term)),
    (field, token) => field.isRequired && !unrelatedTokens.has(token),
    (_, token) => !unrelatedTokens.has(token),
  ];
  for (const isEligible of passes) {
    const canAssign = (field: ParsedField, token: NumberToken): boolean =>
      !args.has(field.name) && field.convert(token) !== undefined && isEligible(field, token);
    tokens = tokens.filter((token) => {
      const [field, otherField] = fields.filter((candidate) => canAssign(candidate, token));
      if (!field || otherField || tokens.some((other) => other !== token && canAssign(field, other)))
        return true;
      assignValue(field, field.convert(token), token.words);
      return false;
    });
  }

  // "Remove a mug" must not leave the quantity blank, which may mean all of them.
  const [countField, otherCountField] = fields.filter(({ isCount }) => isCount);
  const hasArticle = choiceWords.some(({ index }) => /^an?$/.test(words[index - 1]?.lowerCase ?? ''));
  if (
    countField &&
    !otherCountField &&
    hasArticle &&
    !allTokens.length &&
    !('default' in countField.schema)
  ) {
    const value = countField.convert({ words: [], text: 'a', value: 1 });
    if (value !== undefined) assignValue(countField, value, []);
  }

  const numberWords = new Set(allTokens.flatMap((token) => token.words));
  const remainingWords = words.filter((word) => !usedWords.has(word) && !isToolWord(word));
  const isValue = (word: Word): boolean => numberWords.has(word) || isChoiceWord(word);
  const unfilledFields = declaredFields.filter(({ name }) => !args.has(name));
  return {
    args: Object.fromEntries(args),
    usedTerms: new Set([...usedWords].flatMap(({ terms }) => terms)),
    unusedValues: remainingWords.filter(isValue),
    otherWords: remainingWords.filter(
      (word) => !isValue(word) && !(word.terms.length && word.terms.every((term) => fieldTerms.has(term))),
    ),
    isExact: isWithinBudget && choiceMatches.every(({ match }) => match.isCompleteMatch),
    missingRequiredCount: unfilledFields.filter(({ isRequired }) => isRequired).length,
    hasUnfilledField: unfilledFields.length > 0,
  };
}
