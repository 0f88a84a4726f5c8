import type { ResolvedTool } from '../resolved-tool.ts';
import type { CatalogToolIndex } from './catalog-index.ts';
import type { ToolIndex } from './tool-index.ts';
import type { Reference, ToolProfile } from './tool-profile.ts';
import type { ToolQuery } from './tool-query.ts';

/** The indexes, as one visitor may see them for one query. */
export interface RankingScope {
  query: ToolQuery;
  page: ToolIndex;
  catalog: CatalogToolIndex;
  /** How likely the tool is needed if its resource is, from 0 to 1. It is 0 if policy hides the tool. */
  getPrior(profile: ToolProfile): number;
  listSiblings(profile: ToolProfile): ToolProfile[];
  /** Best first, without hidden tools. */
  listLookups(profile: ToolProfile, reference: Reference): ToolProfile[];
}

/** `page` has only offered abilities, while `catalog` also has the tools that are not in `offeredTools`. */
export function createRankingScope(
  query: ToolQuery,
  page: ToolIndex,
  catalog: CatalogToolIndex,
  offeredTools: ReadonlySet<ResolvedTool>,
): RankingScope {
  const isOffered = ({ tool }: ToolProfile): boolean => offeredTools.has(tool) || tool.kind === 'ability';
  const getGraph = ({ tool }: ToolProfile) => (tool.kind === 'ability' ? page : catalog).graph;
  return {
    query,
    page,
    catalog,
    getPrior: (profile) =>
      isOffered(profile) ? query.operationWeights[profile.operation] * profile.preference : 0,
    listSiblings: (profile) => getGraph(profile).listSiblings(profile).filter(isOffered),
    listLookups: (profile, reference) => getGraph(profile).listLookups(profile, reference).filter(isOffered),
  };
}
