import type { JsonObject } from '../../../protocol/json.ts';
import { getPermission, getSideEffect } from '../../../protocol/policy.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { fillArguments, type SchemaBudget } from './fill-arguments.ts';
import { findUnexplainedWords, isStateQuestion, analyzeIntent } from './intent.ts';
import { findNumbers } from './numbers.ts';
import { parseWords, type Word } from './parse-words.ts';
import { NAME_POINTS, type ToolMatch } from '../../tools/search/tool-search.ts';
import { extractTerms } from '../../platform/text-search/terms.ts';

const VALUE_POINTS = 2.5;
/** A message that only names an item does not ask to remove it. */
const UNREQUESTED_REMOVAL_PENALTY = 0.5;
/** An imported name often starts with its tag, so "issue" in `issue_create_milestone` is weak evidence. */
const NAME_ONLY_PENALTY = 1;
/** Its "s" would count as a word of the title that the message lacks. */
const POSSESSIVE_SUFFIX = /['’]s\b/g;
/** Bounds the CPU time of one message, whatever the size of the schemas. */
const MAX_SCHEMA_CHARACTERS = 100_000;

/** A tool that matches a message, with the arguments extracted for it. */
export interface Candidate {
  tool: ResolvedTool;
  args: JsonObject;
  score: number;
  isRead: boolean;
  isOperationNamed: boolean;
  /** The tool matches only through part of a choice's label. */
  isWeakMatch: boolean;
  /** Words that may matter, and that `args` does not reflect. Adjacent ones are joined. */
  unusedWords: string[];
  /** `args` has every required value, and nothing in it is a guess. */
  isComplete: boolean;
}

function joinAdjacentWords(words: Word[]): string[] {
  const indexes = new Set(words.map(({ index }) => index));
  const phrases: string[] = [];
  for (const { text, index } of words.toSorted((a, b) => a.index - b.index))
    phrases.push(indexes.has(index - 1) ? `${phrases.pop()} ${text}` : text);
  return phrases;
}

/** Scores each match against `query`, best first. Omits tools whose operation contradicts the query. */
export function rankMatches(matches: ToolMatch[], query: string): Candidate[] {
  const words = parseWords(query);
  const isQuestion = isStateQuestion(words);
  const budget: SchemaBudget = { remainingCharacters: MAX_SCHEMA_CHARACTERS };
  const numberTerms = new Set(findNumbers(words, () => true).flatMap(({ text }) => extractTerms(text)));
  return matches
    .flatMap(({ tool, hits: allHits }): Candidate | [] => {
      const isRead = getSideEffect(getPermission(tool)) === 'read';
      if (isQuestion && !isRead) return [];
      // The "one" of "one mug" is no evidence for a tool that is described as "Track one order".
      const hits = new Map(
        [...allHits].filter(([term, points]) => points === NAME_POINTS || !numberTerms.has(term)),
      );
      const titleTerms = extractTerms(tool.title.replace(POSSESSIVE_SUFFIX, ''));
      const toolTerms = [...titleTerms, ...extractTerms(tool.name)];
      const filled = fillArguments(tool.inputSchema, query, new Set(toolTerms), budget);
      const intent = analyzeIntent(words, toolTerms, hits, filled);
      if (intent.isOpposed || intent.isVerbMisread) return [];

      const points = new Map(hits);
      for (const term of filled.usedTerms) points.set(term, Math.max(VALUE_POINTS, hits.get(term) ?? 0));
      if (intent.synonym && !points.has(intent.synonym)) points.set(intent.synonym, 1);
      const nameOnlyCount = [...hits].filter(
        ([term, termPoints]) => termPoints === NAME_POINTS && !titleTerms.includes(term),
      ).length;
      const penalty =
        nameOnlyCount * NAME_ONLY_PENALTY +
        filled.missingRequiredCount / 2 +
        titleTerms.filter((term) => !hits.has(term)).length / 10 +
        (intent.isUnrequestedRemoval ? UNREQUESTED_REMOVAL_PENALTY : 0);

      const unexplainedWords = isRead
        ? [intent.unmatchedVerb ?? []].flat()
        : findUnexplainedWords(words, hits, filled, intent);
      const unused = [...filled.unusedValues, ...unexplainedWords];
      return {
        tool,
        args: filled.args,
        score: [...points.values()].reduce((sum, termPoints) => sum + termPoints, 0) - penalty,
        isRead,
        isOperationNamed: intent.isOperationNamed,
        isWeakMatch: !filled.isExact && !intent.isOperationNamed && ![...hits.values()].includes(NAME_POINTS),
        unusedWords: joinAdjacentWords(unused),
        isComplete:
          filled.isExact && !filled.missingRequiredCount && !unused.length && !intent.isUnrequestedRemoval,
      };
    })
    .sort((a, b) => b.score - a.score);
}
