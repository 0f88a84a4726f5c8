// Scores the tools that a request implies without naming them.
import type { KeywordMatch } from './keyword-matches.ts';
import type { RankingScope } from './ranking-scope.ts';
import { sortByScore } from './sort-profiles.ts';
import type { ToolProfile } from './tool-profile.ts';

type Scores = Map<ToolProfile, number>;

/** How many of the best tools pass a share of their score to related ones. */
const MAX_EXPANDED_TOOLS = 30;
const SIBLING_SHARE = 0.5;
/** For the lookup of a required argument, of an optional one that the message names, and of any other. */
const LOOKUP_SHARES = { required: 1, named: 0.8, optional: 0.4 };
/** For the best lookup of an argument, and its alternatives. */
const ALTERNATIVE_SHARES = [1, 0.6, 0.36];

/** The most that a tool gains from its importance, as a share of the best match in its source. */
const IMPORTANCE_SHARE = 0.3;
const IMPORTANCE_EXPONENT = 1.5;
/** A request names records by their names, which the catalog doesn't have and a search turns into ids. */
const SEARCH_BOOST = 1.5;
/** Added to each source's best score, so that one weak match does not exclude the other sources. */
const SOURCE_SCORE_OFFSET = 1;
const MAX_SOURCES = 8;

function raiseScore(scores: Scores, profile: ToolProfile, score: number): void {
  if (score > (scores.get(profile) ?? 0)) scores.set(profile, score);
}

function addSiblings(
  scores: Scores,
  matches: KeywordMatch[],
  { listSiblings, getPrior }: RankingScope,
): void {
  for (const { document, score } of matches.slice(0, MAX_EXPANDED_TOOLS))
    for (const sibling of listSiblings(document))
      raiseScore(
        scores,
        sibling,
        SIBLING_SHARE * score * Math.min(1, getPrior(sibling) / getPrior(document)),
      );
}

/** Adds each source's most important tools: up to `limit` for the source that matches best, and fewer for others. */
function addImportantTools(
  scores: Scores,
  matches: KeywordMatch[],
  scope: RankingScope,
  limit: number,
): void {
  const bestScoreBySource = new Map<string, number>();
  for (const { document, score } of matches) bestScoreBySource.getOrInsert(document.source, score);
  const bestScore = (matches[0]?.score ?? 0) + SOURCE_SCORE_OFFSET;
  const { profilesBySource } = scope.catalog;
  const sources = new Set([...bestScoreBySource.keys(), ...[...profilesBySource.keys()].sort()])
    .values()
    .filter((source) => profilesBySource.get(source)?.some(scope.getPrior))
    .take(MAX_SOURCES);
  for (const [rank, source] of [...sources].entries()) {
    const affinity = ((bestScoreBySource.get(source) ?? 0) + SOURCE_SCORE_OFFSET) / bestScore;
    const profiles = profilesBySource.get(source)!.values().filter(scope.getPrior);
    for (const profile of profiles.take(Math.ceil((limit * affinity) / Math.max(1, rank)))) {
      const sourceShare = profile.lookup === 'search' ? SEARCH_BOOST * affinity : affinity ** 2;
      const toolShare =
        IMPORTANCE_SHARE * scope.getPrior(profile) * profile.importance ** IMPORTANCE_EXPONENT;
      scores.set(profile, (scores.get(profile) ?? 0) + bestScore * sourceShare * toolShare);
    }
  }
}

function addLookups(scores: Scores, { listLookups, query }: RankingScope): void {
  const bestTools = sortByScore(scores.keys(), (profile) => scores.get(profile)!, MAX_EXPANDED_TOOLS).map(
    (profile) => ({ profile, score: scores.get(profile)! }),
  );
  for (const { profile, score } of bestTools)
    for (const reference of profile.references) {
      const isNamed = reference.nouns.some((noun) => query.topicTerms.has(noun));
      const share = LOOKUP_SHARES[reference.isRequired ? 'required' : isNamed ? 'named' : 'optional'];
      const lookups = listLookups(profile, reference).slice(0, ALTERNATIVE_SHARES.length);
      for (const [index, lookup] of lookups.entries())
        raiseScore(scores, lookup, score * share * ALTERNATIVE_SHARES[index]!);
    }
}

/** Ranks `matches` together with their siblings, their lookups and the sources' main tools. */
export function rankWithRelatedTools(
  matches: KeywordMatch[],
  scope: RankingScope,
  { limit, omitsFallbacks }: { limit: number; omitsFallbacks?: boolean },
): ToolProfile[] {
  const scores: Scores = new Map(matches.map(({ document, score }) => [document, score]));
  addSiblings(scores, matches, scope);
  // Twice as many, since they are ordered without the query's operations.
  if (!omitsFallbacks) addImportantTools(scores, matches, scope, 2 * limit);
  addLookups(scores, scope);
  return sortByScore(scores.keys(), (profile) => scores.get(profile)!, limit);
}
