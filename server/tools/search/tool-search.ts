import type { Snapshot } from '../../catalog/snapshot.ts';
import { TransactionDeferral } from '../../platform/deferral.ts';
import { extractTerms } from '../../platform/text-search/terms.ts';
import type { QueryTerm } from '../../platform/text-search/text-index.ts';
import type { ResolvedTool } from '../resolved-tool.ts';
import type { ToolSource } from '../tool-source.ts';
import { createCatalogIndex } from './catalog-index.ts';
import { createRankingScope } from './ranking-scope.ts';
import { buildRanking, type RankingOptions, type ToolRanking } from './ranking.ts';
import type { ToolField } from './tool-document.ts';
import { createToolIndex, type ToolIndex } from './tool-index.ts';
import { parseToolQuery } from './tool-query.ts';

export interface ToolMatch {
  tool: ResolvedTool;
  /** The points of each matched query term: NAME_POINTS if it is in the name or title, otherwise 1. */
  hits: Map<string, number>;
}

export interface RankingRequest extends RankingOptions {
  snapshot: Snapshot;
  /** The catalog tools that the visitor may use. Passing the same array again saves reading it. */
  tools: ResolvedTool[];
  /** The abilities that the visitor may use. Passing the same array again reuses its index. */
  abilities: ResolvedTool[];
  /** The visitor's messages, oldest first, or one search query. The last has the most weight. */
  messages: string[];
}

/** Keyword search over tools, for command mode, tool selection and the tool-loading built-in. */
export interface ToolSearch {
  /**
   * Returns up to `limit` of the abilities in `tools`, then up to `limit` of its catalog tools, each group best first.
   * It matches only the words of names, titles, descriptions and choices, since command mode acts on each match.
   * With `matchesPrefix`, the last term of `query` may be incomplete. Passing the same array again reuses its index.
   */
  findMatches(
    snapshot: Snapshot,
    tools: ResolvedTool[],
    query: string,
    limit: number,
    matchesPrefix?: boolean,
  ): ToolMatch[];
  /** Ranks abilities and catalog tools together, by how likely a model is to need them for the conversation. */
  rankTools(request: RankingRequest): ToolRanking;
  /** Indexes `snapshot` in time slices. A search that comes first does the remaining work without yielding. */
  updateIndex(snapshot: Snapshot, isCancelled?: () => boolean): Promise<void>;
  /** For a search in a conversation's transaction: throws a `TransactionDeferral` if much of `snapshot` is not indexed. */
  deferUntilIndexed(snapshot: Snapshot): void;
}

export const NAME_POINTS = 3;
const COMMAND_FIELDS: ToolField[] = ['name', 'description', 'choices'];
/** For all of a page's abilities together, since their index is built on each request. */
const MAX_ABILITY_INDEX_COST = 48_000;
const MAX_ABILITY_VOCABULARY_LENGTH = 8_000;
/** How long a transaction may spend on the catalog's index before it is deferred. */
const MAX_INLINE_UPDATE_MS = 3;

function indexAbilities(tools: ResolvedTool[]): ToolIndex {
  const index = createToolIndex(MAX_ABILITY_VOCABULARY_LENGTH);
  index.add(
    tools.filter(({ kind }) => kind === 'ability'),
    MAX_ABILITY_INDEX_COST,
  );
  return index;
}

/** The index of `catalogSource` is updated incrementally. That of a page's abilities is built on demand. */
export function createToolSearch(catalogSource: ToolSource): ToolSearch {
  const catalogIndex = createCatalogIndex(catalogSource);
  /** Cached because one model reply can search the same tools many times. */
  const pageIndexes = new WeakMap<ResolvedTool[], ToolIndex>();
  const toolSets = new WeakMap<ResolvedTool[], Set<ResolvedTool>>();

  const getPageIndex = (tools: ResolvedTool[]) => pageIndexes.getOrInsertComputed(tools, indexAbilities);
  const getToolSet = (tools: ResolvedTool[]) => toolSets.getOrInsertComputed(tools, () => new Set(tools));

  return {
    updateIndex: catalogIndex.update,

    deferUntilIndexed(snapshot) {
      if (!catalogIndex.tryUpdate(snapshot, MAX_INLINE_UPDATE_MS))
        throw new TransactionDeferral(() => catalogIndex.update(snapshot));
    },

    rankTools({ snapshot, tools, abilities, messages, ...options }) {
      const scope = createRankingScope(
        parseToolQuery(messages),
        getPageIndex(abilities),
        catalogIndex.getIndex(snapshot),
        getToolSet(tools),
      );
      return buildRanking(scope, options);
    },

    findMatches(snapshot, tools, query, limit, matchesPrefix = false) {
      const toolSet = getToolSet(tools);
      const terms = [...new Set(extractTerms(query))].map((term, index, { length }): QueryTerm => ({
        term,
        matching: matchesPrefix && index === length - 1 ? 'prefix' : 'exact',
      }));
      return [getPageIndex(tools), catalogIndex.getIndex(snapshot)]
        .flatMap(({ text }) =>
          text.search({
            terms,
            limit,
            fields: COMMAND_FIELDS,
            getWeight: ({ tool }) => Number(toolSet.has(tool)),
          }),
        )
        .map(({ document, listMatchedTerms }) => {
          const nameTerms = listMatchedTerms('name');
          const hits = listMatchedTerms().map(
            (queryTerm) => [queryTerm.term, nameTerms.includes(queryTerm) ? NAME_POINTS : 1] as const,
          );
          return { tool: document.tool, hits: new Map(hits) };
        });
    },
  };
}
