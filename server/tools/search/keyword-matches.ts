import type { TextHit } from '../../platform/text-search/text-index.ts';
import type { RankingScope } from './ranking-scope.ts';
import type { ToolField } from './tool-document.ts';
import type { ToolProfile } from './tool-profile.ts';
import type { ToolQuery } from './tool-query.ts';

export type KeywordMatch = TextHit<ToolProfile, ToolField>;

/** Added in full if the query names the whole noun, so that "orders" ranks orders above order templates. */
const NOUN_COVERAGE_BONUS = 0.7;
/** A confident match has at least this share of the best one's score. */
const MIN_CONFIDENT_SHARE = 0.75;
const MAX_CONFIDENT_MATCHES = 4;
/** The fields that say what a tool is for. */
const IDENTIFYING_FIELDS: ToolField[] = ['name', 'noun', 'aliases', 'description'];

function getNounCoverage(hit: KeywordMatch): number {
  if (hit.listMatchedTerms('aliases').length) return 1;
  return Math.min(1, hit.listMatchedTerms('noun').length / hit.document.noun.split(' ').length);
}

/** Returns up to `limit` abilities and up to `limit` catalog tools, best first. */
export function findKeywordMatches(
  { query, page, catalog, getPrior }: RankingScope,
  limit: number,
): KeywordMatch[] {
  const collectionSize = page.profileByName.size + catalog.profileByName.size;
  // The fourth root, so that importance decides only between similar matches.
  const getWeight = (profile: ToolProfile) => getPrior(profile) * Math.sqrt(Math.sqrt(profile.importance));
  return [page, catalog]
    .flatMap(({ text }) => text.search({ terms: query.terms, limit, getWeight, collectionSize }))
    .map((hit) => ({ ...hit, score: hit.score * (1 + NOUN_COVERAGE_BONUS * getNounCoverage(hit) ** 2) }))
    .sort((a, b) => b.score - a.score);
}

/** Whether the last message names what the tool is for, or, as "close it" does, its operation on an earlier topic. */
function isRequested(match: KeywordMatch, { topicTerms, requestedWrites }: ToolQuery): boolean {
  if (requestedWrites.has(match.document.operation) && match.listMatchedTerms('noun').length) return true;
  return IDENTIFYING_FIELDS.some((field) =>
    match.listMatchedTerms(field).some(({ term }) => topicTerms.has(term)),
  );
}

/** Selects the few of `matches` that the last message clearly asks for. */
export function selectConfidentMatches(matches: KeywordMatch[], query: ToolQuery): ToolProfile[] {
  if (!query.topicTerms.size && !query.requestedWrites.size) return [];
  const requested = matches
    .values()
    .filter((match) => isRequested(match, query))
    .take(MAX_CONFIDENT_MATCHES)
    .toArray();
  return requested
    .filter(({ score }) => score >= MIN_CONFIDENT_SHARE * requested[0]!.score)
    .map(({ document }) => document);
}
