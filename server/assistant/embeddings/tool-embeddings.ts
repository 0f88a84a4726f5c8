// Keeps the catalog's tools embedded, and tracks whether the service is healthy. Only a probe with a fixed text can
// raise the alert, so a visitor's message that the service rejects affects nobody else.
import type { Catalog } from '../../catalog/catalog.ts';
import type { Background } from '../../platform/background/background.ts';
import { coalesceCalls } from '../../platform/coalesce.ts';
import type { Store } from '../../platform/database/store.ts';
import type { Logger } from '../../platform/logger.ts';
import { clearAlert, raiseAlert } from '../../platform/outbox/alerts.ts';
import { createVectorIndex, type VectorIndex } from '../../platform/text-search/vector-index.ts';
import { openVectorStore } from '../../platform/text-search/vector-store.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { EmbeddingModel } from '../providers/models.ts';
import { EmbeddingError, type Embedder } from './embedder.ts';
import { listToolDocuments } from './tool-documents.ts';

export interface EmbeddingTiming {
  /** How long a message waits for its embedding. */
  embeddingTimeoutMs: number;
  /** The shortest interval between probes of the embedding service. It doubles with each failure. */
  embeddingRetryMs: number;
}

export interface ToolEmbeddingsDependencies {
  store: Store;
  catalog: Catalog;
  toolResolver: ToolResolver;
  background: Background;
  log: Logger;
  timing: EmbeddingTiming;
}

export interface ToolIndex {
  space: string;
  dimension: number;
  vectors: VectorIndex;
}

export interface ToolEmbeddings {
  /** Returns undefined while the service is down, or too few tools are embedded. */
  getUsableIndex(): ToolIndex | undefined;
  /** Embeds the tools that changed, and probes the service if that is due. Cheap when there is nothing to do. */
  refresh(): Promise<void>;
  /** Schedules a probe after a query has failed. */
  reportFailure(error: EmbeddingError): void;
}

/** Below this, a ranking would mostly reflect which tools happen to be embedded. */
const MIN_COVERAGE = 0.9;
const PROBE_INTERVAL_MS = 3_600_000;
const MAX_RETRY_DELAY_MS = 300_000;

export function createToolEmbeddings(
  { store, catalog, toolResolver, background, log, timing }: ToolEmbeddingsDependencies,
  model: EmbeddingModel,
  embedder: Embedder,
): ToolEmbeddings {
  let index: ToolIndex | undefined;
  let indexedSnapshot: Catalog['current'] | undefined;
  let isServiceUp = false;
  let failureCount = 0;
  let lastProbeAt = 0;
  let nextProbeAt = 0;

  async function notifyOwner(problem: string): Promise<void> {
    const message = `${model.id}: ${problem} Until this ends, tools may be selected by keywords alone.`;
    log.warn({ alert: 'embedding_model' }, message);
    await store.transact((tx) => raiseAlert(tx, 'embedding_model', message));
  }

  /** Returns the index for the vector space that the service now uses. */
  async function probeService(): Promise<ToolIndex> {
    lastProbeAt = Date.now();
    nextProbeAt = lastProbeAt + PROBE_INTERVAL_MS;
    const reference = await embedder.probeService().catch((error: unknown) => {
      isServiceUp = false;
      throw error;
    });
    const vectorStore = await openVectorStore(store.db, model.fingerprint, reference);
    const previousIndex = index;
    const dimension = reference.values.length;
    if (index?.space !== vectorStore.space) {
      const vectors = createVectorIndex(vectorStore, async (texts) => {
        if (background.isDraining) throw new EmbeddingError('failed', 'The server is shutting down.');
        return embedder.embedDocuments(texts, dimension);
      });
      index = { space: vectorStore.space, dimension, vectors };
    }
    isServiceUp = true;
    if (previousIndex && previousIndex !== index)
      await notifyOwner('The service now returns different vectors, so the tools are being embedded again.');
    return index;
  }

  async function updateIndex({ vectors }: ToolIndex): Promise<void> {
    indexedSnapshot = catalog.current;
    await vectors.update(listToolDocuments(toolResolver.listRemoteTools(indexedSnapshot)));
    const { coverage } = vectors;
    if (coverage < MIN_COVERAGE)
      throw new EmbeddingError(
        'rejected',
        `The service accepted only ${Math.floor(coverage * 100)}% of the tools.`,
      );
    log.info({ embeddedToolCount: Math.round(coverage * vectors.size) }, 'Tool embeddings are up to date');
  }

  async function runDueWork(): Promise<void> {
    if (background.isDraining) return;
    if (Date.now() >= nextProbeAt) {
      const currentIndex = await probeService();
      await updateIndex(currentIndex);
      await currentIndex.vectors.markUsed();
      await clearAlert(store, 'embedding_model');
      failureCount = 0;
    } else if (index && !failureCount && indexedSnapshot !== catalog.current) await updateIndex(index);
  }

  const refresh = coalesceCalls(async () => {
    try {
      await runDueWork();
    } catch (error) {
      if (background.isDraining) return;
      nextProbeAt = Date.now() + Math.min(MAX_RETRY_DELAY_MS, timing.embeddingRetryMs * 2 ** failureCount);
      failureCount += 1;
      if (!(error instanceof EmbeddingError)) throw error;
      await notifyOwner(error.message);
    }
  });

  return {
    refresh,

    getUsableIndex: () =>
      isServiceUp && index?.vectors.size && index.vectors.coverage >= MIN_COVERAGE ? index : undefined,

    reportFailure({ failure }) {
      // Any other failure is quick, or is specific to one message.
      if (failure === 'timeout') isServiceUp = false;
      nextProbeAt = Math.min(nextProbeAt, lastProbeAt + timing.embeddingRetryMs);
      void background.run('embeddings', refresh);
    },
  };
}
