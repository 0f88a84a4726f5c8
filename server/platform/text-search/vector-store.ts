// Stored embeddings, by vector space and the digest of their text. Servers share them, and they outlast a restart.
import type { Database } from '../database/engine.ts';
import { computeDigest } from '../digest.ts';
import { computeSimilarity, createVector, type Vector } from './vectors.ts';

/** The stored vectors of one embedding model. */
export interface VectorStore {
  /** Identifies the vector space. Vectors from different spaces can't be compared. */
  space: string;
  load(digests: string[]): Promise<Map<string, Vector>>;
  save(vectorByDigest: Map<string, Vector>): Promise<void>;
  /** Postpones the deletion of these vectors. */
  markUsed(digests: string[]): Promise<void>;
}

const DAY_MS = 86_400_000;
const UNUSED_RETENTION_MS = 7 * DAY_MS;
/** Allows for services whose output varies slightly between requests. */
const MIN_REFERENCE_SIMILARITY = 0.98;

function encodeVector({ values }: Vector): string {
  return new Uint8Array(values).toBase64();
}

function selectVectors(db: Database, space: string) {
  return db.selectFrom('embeddings').select(['digest', 'vector']).where('space', '=', space);
}

function decodeRow({ digest, vector }: { digest: string; vector: string }): [string, Vector] {
  return [digest, createVector(new Int8Array(Uint8Array.fromBase64(vector)))];
}

function createVectorStore(db: Database, space: string): VectorStore {
  return {
    space,

    async load(digests) {
      const rows = await selectVectors(db, space).where('digest', 'in', digests).execute();
      return new Map(rows.map(decodeRow));
    },

    async save(vectorByDigest) {
      if (!vectorByDigest.size) return;
      const rows = [...vectorByDigest].map(([digest, vector]) => ({
        space,
        digest,
        vector: encodeVector(vector),
        used_at: Date.now(),
      }));
      await db
        .insertInto('embeddings')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    },

    async markUsed(digests) {
      await db
        .updateTable('embeddings')
        .set({ used_at: Date.now() })
        .where('space', '=', space)
        .where('digest', 'in', digests)
        .where('used_at', '<', Date.now() - DAY_MS)
        .execute();
    },
  };
}

/**
 * Opens the store of the model that produced `reference`, the embedding of a fixed text. A service can replace the
 * model behind a name, so each distinct reference under `modelKey` has a vector space of its own.
 */
export async function openVectorStore(
  db: Database,
  modelKey: string,
  reference: Vector,
): Promise<VectorStore> {
  const references = createVectorStore(db, modelKey);
  const rows = await selectVectors(db, modelKey).orderBy('digest').execute();
  const [space = computeDigest(modelKey + encodeVector(reference))] =
    rows
      .map(decodeRow)
      .find(
        ([, stored]) =>
          stored.values.length === reference.values.length &&
          computeSimilarity(stored, reference) >= MIN_REFERENCE_SIMILARITY,
      ) ?? [];
  await references.save(new Map([[space, reference]]));
  await references.markUsed([space]);
  return createVectorStore(db, space);
}

export async function deleteUnusedVectors(db: Database): Promise<void> {
  await db
    .deleteFrom('embeddings')
    .where('used_at', '<', Date.now() - UNUSED_RETENTION_MS)
    .execute();
}
