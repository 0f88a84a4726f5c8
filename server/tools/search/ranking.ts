import { fuseRankings } from '../../platform/text-search/rank-fusion.ts';
import type { ResolvedTool } from '../resolved-tool.ts';
import { findKeywordMatches, selectConfidentMatches } from './keyword-matches.ts';
import type { RankingScope } from './ranking-scope.ts';
import { rankWithRelatedTools } from './related-tools.ts';
import type { ToolProfile } from './tool-profile.ts';

export interface RankingOptions {
  /** The maximum number of ranked tools. */
  limit: number;
  /** Tool names from an embedding search, best first. They are fused with the keyword matches. */
  semanticRanking?: string[];
  /** Whether to return only the matches and their related tools, without the sources' main tools. */
  omitsFallbacks?: boolean;
}

export interface ToolRanking {
  /** Best first. A tool is followed by the lookups that supply its ids. The sources' main tools fill the rest. */
  tools: ResolvedTool[];
  /** The few tools that the last message clearly asks for, and their lookups. Empty for "thanks" or "yes". */
  confidentTools: ResolvedTool[];
}

const MAX_CONFIDENT_TOOLS = 8;
const MAX_CONFIDENT_NEAREST = 3;
/** Keeps the head of a ranking the same for a small `limit`. */
const MIN_CANDIDATES = 100;

/** Follows each of `profiles` with the best lookup for each required id, and those with their own. */
function interleaveLookups(profiles: ToolProfile[], scope: RankingScope, limit: number): ResolvedTool[] {
  const tools = new Set<ResolvedTool>();
  function addTool(profile: ToolProfile): void {
    if (tools.size >= limit || tools.has(profile.tool)) return;
    tools.add(profile.tool);
    for (const reference of profile.references.toReversed()) {
      const [lookup] = reference.isRequired ? scope.listLookups(profile, reference) : [];
      if (lookup) addTool(lookup);
    }
  }
  for (const profile of profiles) addTool(profile);
  return [...tools];
}

function fuseSemanticRanking(
  ranked: ToolProfile[],
  nearest: ToolProfile[],
  scope: RankingScope,
): ToolProfile[] {
  return fuseRankings([
    { items: ranked, getWeight: () => 1 },
    // An embedding barely tells the operations on one resource apart.
    { items: nearest, getWeight: scope.getPrior },
  ]);
}

export function buildRanking(
  scope: RankingScope,
  { limit, semanticRanking, omitsFallbacks }: RankingOptions,
): ToolRanking {
  const candidateCount = Math.max(MIN_CANDIDATES, limit);
  const matches = findKeywordMatches(scope, candidateCount);
  const nearest = semanticRanking
    ?.flatMap((name) => scope.catalog.profileByName.get(name) ?? [])
    .filter(scope.getPrior);
  const confident = selectConfidentMatches(matches, scope.query);
  // Some tool is nearest to any text, so it counts only for a request that no keyword explains.
  if (nearest && !confident.length && scope.query.isSelfContained)
    confident.push(...nearest.slice(0, MAX_CONFIDENT_NEAREST));

  function rankAllTools(): ResolvedTool[] {
    const ranked = rankWithRelatedTools(matches, scope, { limit: candidateCount, omitsFallbacks });
    return interleaveLookups(nearest ? fuseSemanticRanking(ranked, nearest, scope) : ranked, scope, limit);
  }

  let tools: ResolvedTool[] | undefined;
  return {
    // Computed on first use, since most later messages leave the selection unchanged.
    get tools() {
      tools ??= rankAllTools();
      return tools;
    },
    confidentTools: interleaveLookups(confident, scope, MAX_CONFIDENT_TOOLS),
  };
}
