// Requests to the embedding model. Every failure is thrown as an EmbeddingError.
import { APICallError } from '@ai-sdk/provider';
import { quantizeEmbedding, type Vector } from '../../platform/text-search/vectors.ts';
import { describeModelFailure } from '../providers/failures.ts';
import type { EmbeddingModel } from '../providers/models.ts';

/** `rejected` means that the cause may be the input: a text that is too long, or a batch that is too large. */
type EmbeddingFailure = 'timeout' | 'rejected' | 'failed';

/** Its message is safe to log. */
export class EmbeddingError extends Error {
  readonly failure: EmbeddingFailure;

  constructor(failure: EmbeddingFailure, message: string) {
    super(message);
    this.failure = failure;
  }
}

export interface Embedder {
  /** Throws if the reply takes longer than the query timeout. `tokens` is undefined if the service reports none. */
  embedQuery(text: string): Promise<{ vector: Vector; tokens: number | undefined }>;
  /** Returns undefined in the position of a text that the service rejects. */
  embedDocuments(texts: string[], dimension: number): Promise<(Vector | undefined)[]>;
  /** Embeds a fixed text. Throws if the service is down, or too slow for queries. */
  probeService(): Promise<Vector>;
}

interface EmbedderOptions {
  model: EmbeddingModel;
  timing: { embeddingTimeoutMs: number };
  signal: AbortSignal;
}

const BACKGROUND_TIMEOUT_MS = 60_000;
const PROBE_TEXT = 'Where is my order?';
/** Small models accept 512 tokens, and some servers reject a longer text instead of truncating it. */
const MAX_TEXT_BYTES = 800;
/** llama.cpp answers 500 to a text that is too long. */
const REJECTION_STATUSES = [400, 413, 422, 500];

/** Returns the start of `text` that is sent to the model. It is well-formed, and ends on a whole character. */
export function truncateInput(text: string): string {
  const trimmed = text.trim();
  const { read } = new TextEncoder().encodeInto(trimmed, new Uint8Array(MAX_TEXT_BYTES));
  return trimmed.slice(0, read).toWellFormed();
}

export function assertDimension(vector: Vector, expected: number): void {
  const dimension = vector.values.length;
  if (dimension !== expected)
    throw new EmbeddingError('failed', `The vectors' dimension changed from ${expected} to ${dimension}.`);
}

export function createEmbedder({ model, timing, signal }: EmbedderOptions): Embedder {
  async function requestVectors(texts: string[], role: 'QUERY' | 'DOCUMENT', timeoutMs: number) {
    const client = await model.getClient();
    const timeout = AbortSignal.timeout(timeoutMs);
    const { embeddings, usage } = await Promise.resolve(
      client.doEmbed({
        values: texts.map(truncateInput),
        abortSignal: AbortSignal.any([signal, timeout]),
        providerOptions: { google: { taskType: `RETRIEVAL_${role}` } },
      }),
    ).catch((error: unknown) => {
      if (timeout.aborted)
        throw new EmbeddingError('timeout', `The request timed out after ${timeoutMs} ms.`);
      const isRejection =
        APICallError.isInstance(error) && REJECTION_STATUSES.includes(error.statusCode ?? 0);
      throw new EmbeddingError(isRejection ? 'rejected' : 'failed', describeModelFailure(error));
    });
    const vectors = embeddings.flatMap((embedding) => quantizeEmbedding(embedding) ?? []);
    if (vectors.length !== texts.length || embeddings.length !== texts.length)
      throw new EmbeddingError(
        'failed',
        `The reply has ${vectors.length} valid vectors for ${texts.length} texts.`,
      );
    return { vectors, tokens: usage?.tokens };
  }

  async function embedQuery(
    text: string,
    timeoutMs = timing.embeddingTimeoutMs,
  ): ReturnType<Embedder['embedQuery']> {
    const { vectors, tokens } = await requestVectors([text], 'QUERY', timeoutMs);
    return { vector: vectors[0]!, tokens };
  }

  async function embedDocuments(texts: string[], dimension: number): Promise<(Vector | undefined)[]> {
    try {
      const { vectors } = await requestVectors(texts, 'DOCUMENT', BACKGROUND_TIMEOUT_MS);
      for (const vector of vectors) assertDimension(vector, dimension);
      return vectors;
    } catch (error) {
      if (!(error instanceof EmbeddingError) || error.failure !== 'rejected') throw error;
    }
    if (texts.length === 1) {
      // Throws if the service rejects every text.
      await embedQuery(PROBE_TEXT, BACKGROUND_TIMEOUT_MS);
      return [undefined];
    }
    const midpoint = Math.ceil(texts.length / 2);
    return [
      ...(await embedDocuments(texts.slice(0, midpoint), dimension)),
      ...(await embedDocuments(texts.slice(midpoint), dimension)),
    ];
  }

  return {
    embedQuery,
    embedDocuments,

    async probeService() {
      const startTime = performance.now();
      const { vector } = await embedQuery(PROBE_TEXT, BACKGROUND_TIMEOUT_MS);
      // A local service may have been loading its model, so only a second slow reply is a failure.
      if (performance.now() - startTime > timing.embeddingTimeoutMs) await embedQuery(PROBE_TEXT);
      return vector;
    },
  };
}
