import { randomInt } from 'node:crypto';
import { iterateCooperatively } from '../cooperative-iteration.ts';
import { computeDigest } from '../digest.ts';
import type { VectorStore } from './vector-store.ts';
import { createVectorTable, type VectorTable } from './vector-table.ts';
import type { Vector } from './vectors.ts';

export interface VectorDocument {
  id: string;
  text: string;
}

/** Returns a vector for each of `texts`, or undefined for a text that the service rejects. */
export type EmbedTexts = (texts: string[]) => Promise<(Vector | undefined)[]>;

/** The embeddings of a set of documents, in memory. */
export interface VectorIndex extends VectorTable {
  /** The number of documents. */
  readonly size: number;
  /** The fraction of the documents that have a vector. */
  readonly coverage: number;
  /** Replaces the documents, and embeds the texts that are not stored. Calls must not overlap. */
  update(documents: Iterable<VectorDocument>): Promise<void>;
  /** Postpones the deletion of the documents' stored vectors. */
  markUsed(): Promise<void>;
}

interface IndexEntry extends VectorDocument {
  digest: string;
  vector?: Vector;
}

/** The number of texts in one embedding request, and of rows in one query. */
const BATCH_SIZE = 64;

function splitIntoBatches<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH_SIZE) }, (_, index) =>
    items.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
}

function listMissing(entries: Iterable<IndexEntry>): IndexEntry[] {
  return [...entries].filter(({ vector }) => !vector);
}

export function createVectorIndex(store: VectorStore, embedTexts: EmbedTexts): VectorIndex {
  let entryById = new Map<string, IndexEntry>();
  let missingCount = 0;
  /** Built by the first search after a change. */
  let table: VectorTable | undefined;

  /** Returns the entries that still have no vector. */
  function assignVectors(entries: IndexEntry[], vectorByDigest: Map<string, Vector>): IndexEntry[] {
    for (const entry of entries) entry.vector = vectorByDigest.get(entry.digest);
    const missingEntries = listMissing(entries);
    missingCount -= entries.length - missingEntries.length;
    table = undefined;
    return missingEntries;
  }

  async function loadBatch(entries: IndexEntry[]): Promise<IndexEntry[]> {
    return assignVectors(entries, await store.load(entries.map(({ digest }) => digest)));
  }

  async function embedBatch(batch: IndexEntry[]): Promise<void> {
    // Another server may have stored them since the update began.
    const entries = await loadBatch(batch);
    if (!entries.length) return;
    const vectors = await embedTexts(entries.map(({ text }) => text));
    const vectorByDigest = new Map(
      vectors.flatMap((vector, index) => (vector ? [[entries[index]!.digest, vector] as const] : [])),
    );
    await store.save(vectorByDigest);
    assignVectors(entries, vectorByDigest);
  }

  return {
    get size() {
      return entryById.size;
    },

    get coverage() {
      return 1 - missingCount / (entryById.size || 1);
    },

    async update(documents) {
      const nextEntries = new Map<string, IndexEntry>();
      for await (const { id, text } of iterateCooperatively(documents)) {
        const previous = entryById.get(id);
        nextEntries.set(id, previous?.text === text ? previous : { id, text, digest: computeDigest(text) });
      }
      entryById = nextEntries;
      table = undefined;
      const newEntries = listMissing(entryById.values());
      missingCount = newEntries.length;

      for await (const batch of iterateCooperatively(splitIntoBatches(newEntries))) await loadBatch(batch);
      const batches = splitIntoBatches(listMissing(newEntries));
      // In random order, so that servers which see the same change divide the work instead of repeating it.
      while (batches.length) await embedBatch(batches.splice(randomInt(batches.length), 1).flat());
    },

    async markUsed() {
      const digests = [...entryById.values()].map(({ digest }) => digest);
      for await (const batch of iterateCooperatively(splitIntoBatches(digests))) await store.markUsed(batch);
    },

    findNearest(query, ids, limit) {
      table ??= createVectorTable(
        [...entryById.values()].filter((entry): entry is Required<IndexEntry> => !!entry.vector),
      );
      return table.findNearest(query, ids, limit);
    },
  };
}
