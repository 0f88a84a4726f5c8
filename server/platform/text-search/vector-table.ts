// Nearest-neighbour search. A scan of the sign bits picks candidates, and only those are scored by cosine similarity.
import { computeSimilarity, type Vector } from './vectors.ts';

/** An immutable set of vectors of one dimension, by id. */
export interface VectorTable {
  /** Returns the `limit` of `ids` that are most similar to `query`, best first. */
  findNearest(query: Vector, ids: string[], limit: number): string[];
}

/** A search that needs no more than this is exact. */
const MAX_MULTIPLICATIONS = 1_000_000;
const MIN_CANDIDATES_PER_RESULT = 5;

function countBits(bits: number): number {
  // Sums the bits in pairs, then in nibbles, then in bytes.
  const pairs = (bits - ((bits >>> 1) & 0x55_55_55_55)) | 0;
  const nibbles = (pairs & 0x33_33_33_33) + ((pairs >>> 2) & 0x33_33_33_33);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f_0f_0f_0f, 0x01_01_01_01) >>> 24;
}

/** Keeps the `count` of `rows` whose sign bits have the least Hamming distance to `queryBits`. */
function selectCandidates(
  signBits: Int32Array,
  queryBits: Int32Array,
  rows: number[],
  count: number,
): number[] {
  if (rows.length <= count) return rows;
  const wordCount = queryBits.length;
  const rowsByDistance = Array.from({ length: 32 * wordCount + 1 }, (): number[] => []);
  for (const row of rows) {
    const offset = row * wordCount;
    let distance = 0;
    for (let word = 0; word < wordCount; word++)
      distance += countBits(queryBits[word]! ^ signBits[offset + word]!);
    rowsByDistance[distance]!.push(row);
  }
  return rowsByDistance
    .values()
    .flatMap((group) => group)
    .take(count)
    .toArray();
}

export function createVectorTable(entries: { id: string; vector: Vector }[]): VectorTable {
  const rowById = new Map<string, number>();
  const wordCount = entries[0]?.vector.signBits.length ?? 0;
  // One contiguous array, since a scan of separate ones is dominated by cache misses.
  const signBits = new Int32Array(entries.length * wordCount);
  for (const [row, { id, vector }] of entries.entries()) {
    rowById.set(id, row);
    signBits.set(vector.signBits, row * wordCount);
  }

  return {
    findNearest(query, ids, limit) {
      const rows = ids.map((id) => rowById.get(id)).filter((row) => row !== undefined);
      const candidateCount = Math.max(
        Math.floor(MAX_MULTIPLICATIONS / query.values.length),
        MIN_CANDIDATES_PER_RESULT * limit,
      );
      return selectCandidates(signBits, query.signBits, rows, candidateCount)
        .map((row) => ({ id: entries[row]!.id, similarity: computeSimilarity(query, entries[row]!.vector) }))
        .sort((a, b) => b.similarity - a.similarity)
        .slice(0, limit)
        .map(({ id }) => id);
    },
  };
}
