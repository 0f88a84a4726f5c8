import { LRUCache } from 'lru-cache';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { TransactionDeferral } from '../../platform/deferral.ts';
import { computeDigest } from '../../platform/digest.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import { BYTES_PER_TOKEN, type TokenBudget } from '../../platform/limits/token-budget.ts';
import type { TokenUsage } from '../../platform/limits/token-usage.ts';
import type { Vector } from '../../platform/text-search/vectors.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { EmbeddingModel, ModelRegistry } from '../providers/models.ts';
import { assertDimension, createEmbedder, EmbeddingError, truncateInput } from './embedder.ts';
import { createToolEmbeddings, type ToolEmbeddingsDependencies } from './tool-embeddings.ts';

/** Ranks the catalog's tools by the similarity of their embeddings to a query's. */
export interface SemanticSearch {
  /**
   * Returns the names of the `tools` that are nearest to `query`, best first. Returns undefined if keywords alone
   * must answer. For a new `query` it throws a `TransactionDeferral`, which embeds it outside the transaction.
   */
  rankTools(
    conversation: ConversationTransaction,
    tools: ResolvedTool[],
    query: string,
  ): string[] | undefined;
  /** Embeds the tools that changed, and retries a service that is down. Cheap when there is nothing to do. */
  refresh(): Promise<void>;
  /** Throws if the service is down or too slow. Undefined without an embedding model. */
  testModel(): Promise<{ id: string; dimension: number } | undefined>;
}

export interface SemanticSearchDependencies extends ToolEmbeddingsDependencies {
  models: ModelRegistry;
  tokenBudget: TokenBudget;
  usage: TokenUsage;
}

interface QueryEmbedding {
  /** Undefined if the request failed, or the requester has no tokens left. */
  vector: Vector | undefined;
}

const MAX_RANKED_TOOLS = 100;
/** Each new query reruns the transaction, and one model reply can make many searches. */
const MAX_QUERIES_PER_TRANSACTION = 3;
const MAX_CACHED_QUERIES = 5_000;
const QUERY_CACHE_TTL_MS = 600_000;
/** The CPU time of scoring one tool, as a number of processed bytes. */
const COST_BYTES_PER_TOOL = 10;

const DISABLED_SEARCH: SemanticSearch = {
  rankTools: () => undefined,
  refresh: async () => {},
  testModel: async () => undefined,
};

function createEnabledSearch(
  dependencies: SemanticSearchDependencies,
  model: EmbeddingModel,
): SemanticSearch {
  const { store, catalog, tokenBudget, usage, background, log, timing } = dependencies;
  const embedder = createEmbedder({
    model,
    timing,
    signal: background.signal,
  });
  const toolEmbeddings = createToolEmbeddings(dependencies, model, embedder);
  const queryCache = new LRUCache<string, QueryEmbedding>({
    max: MAX_CACHED_QUERIES,
    ttl: QUERY_CACHE_TTL_MS,
    ttlAutopurge: true,
  });
  const pendingQueries = new Map<string, Promise<void>>();
  const queryCounts = new WeakMap<ConversationTransaction, number>();

  /** Charges the request to the token budget of `requester`. */
  async function embedQuery(
    text: string,
    requester: Requester,
    dimension: number,
  ): Promise<Vector | undefined> {
    const inputBytes = Buffer.byteLength(text);
    const limits = { ...catalog.current.settings.limits, outputTokens: 0 };
    const reservation = await store.transact((tx) =>
      tokenBudget.reserve(tx, { requester, inputBytes, limits }),
    );
    if (!reservation) return undefined;
    let usedTokens = 0;
    try {
      const { vector, tokens } = await embedder.embedQuery(text);
      usedTokens = tokens ?? Math.ceil(inputBytes / BYTES_PER_TOKEN);
      assertDimension(vector, dimension);
      return vector;
    } catch (error) {
      if (!(error instanceof EmbeddingError)) throw error;
      log.warn({ failure: error.message }, 'Embedding request failed');
      toolEmbeddings.reportFailure(error);
      return undefined;
    } finally {
      usage.add(usedTokens, 0);
      void background.run('embeddings', () =>
        store.transact((tx) => tokenBudget.settle(tx, reservation, usedTokens)),
      );
    }
  }

  return {
    refresh: toolEmbeddings.refresh,

    async testModel() {
      const { values } = await embedder.probeService().catch((error: Error) => {
        throw new Error(`${model.id}: ${error.message}`);
      });
      return { id: model.id, dimension: values.length };
    },

    rankTools(conversation, tools, query) {
      const index = toolEmbeddings.getUsableIndex();
      const text = truncateInput(query);
      const queryCount = queryCounts.get(conversation) ?? 0;
      if (!index || !text || queryCount >= MAX_QUERIES_PER_TRANSACTION) return undefined;
      queryCounts.set(conversation, queryCount + 1);

      // Not shared between conversations, where a quick reply would reveal what another visitor wrote.
      const key = computeDigest(JSON.stringify([conversation.id, index.space, text]));
      const cached = queryCache.get(key);
      if (!cached)
        throw new TransactionDeferral(() =>
          pendingQueries.getOrInsertComputed(key, async () => {
            try {
              queryCache.set(key, {
                vector: await embedQuery(text, conversation.requester, index.dimension),
              });
            } finally {
              pendingQueries.delete(key);
            }
          }),
        );
      if (!cached.vector) return undefined;
      conversation.cost.addProcessedBytes(tools.length * COST_BYTES_PER_TOOL);
      const names = tools.map(({ name }) => name);
      return index.vectors.findNearest(cached.vector, names, MAX_RANKED_TOOLS);
    },
  };
}

export function createSemanticSearch(dependencies: SemanticSearchDependencies): SemanticSearch {
  const model = dependencies.models.getEmbeddingModel();
  return model ? createEnabledSearch(dependencies, model) : DISABLED_SEARCH;
}
