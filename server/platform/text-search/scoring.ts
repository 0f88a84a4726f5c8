// BM25F over typed arrays. Nothing is allocated per matching document, because a common term matches thousands.
import type { Postings } from './postings.ts';
import type { SimilarTerm } from './vocabulary.ts';

export interface FieldOptions {
  /** How many occurrences one occurrence in this field counts as. */
  weight: number;
  /** From 0 to 1: how much a match in a longer text than average loses. BM25 calls it `b`. */
  lengthNormalization: number;
}

/** One query term, as the indexed terms that it matches. A document scores by the best of them. */
export interface ExpandedTerm {
  weight: number;
  variants: SimilarTerm[];
}

export interface Scores {
  bySlot: Float64Array;
  /** For each field and slot, a bit mask of the query terms that matched. */
  termMasks: Int32Array[];
}

/** One bit of a mask for each. */
export const MAX_QUERY_TERMS = 32;
/** BM25's `k1`. */
const SATURATION = 1.2;
/** Once a query has read this many occurrences, it skips common terms, which cost the most and say the least. */
const MAX_OCCURRENCES = 250_000;
const MIN_COMMON_OCCURRENCES = 2_000;

/** `fields` is undefined at the index of a field that is not searched. */
export function scoreDocuments(
  postings: Postings<unknown>,
  fields: readonly (FieldOptions | undefined)[],
  terms: readonly ExpandedTerm[],
  collectionSize: number,
): Scores {
  const slotCount = postings.documents.length;
  const scores = new Float64Array(slotCount);
  const termMasks = fields.map(() => new Int32Array(slotCount));
  const frequencies = new Float64Array(slotCount);
  const termScores = new Float64Array(slotCount);
  const matchedSlots = new Int32Array(slotCount);

  /** Fills `frequencies` and `matchedSlots`, and returns the number of matched slots. */
  function countOccurrences(term: string, termBit: number): number {
    let matchCount = 0;
    for (const [fieldIndex, slots] of postings.getSlots(term)?.entries() ?? []) {
      const field = fields[fieldIndex];
      if (!slots || !field) continue;
      const { bySlot: lengths, total, documentCount } = postings.fields[fieldIndex]!;
      const { weight, lengthNormalization } = field;
      const costPerTerm = (lengthNormalization * documentCount) / total;
      const masks = termMasks[fieldIndex]!;
      for (const slot of slots) {
        const length = lengths[slot]!;
        // The document was removed.
        if (!length) continue;
        if (!frequencies[slot]) matchedSlots[matchCount++] = slot;
        frequencies[slot]! += weight / (1 - lengthNormalization + costPerTerm * length);
        masks[slot]! |= termBit;
      }
    }
    return matchCount;
  }

  /** A document that has the term only in a minor field counts in part, so that such fields don't make it common. */
  function getInverseFrequency(matchCount: number): number {
    let documentFrequency = 0;
    for (let index = 0; index < matchCount; index++)
      documentFrequency += Math.min(1, frequencies[matchedSlots[index]!]!);
    documentFrequency = Math.max(1, documentFrequency);
    return Math.log(1 + (collectionSize - documentFrequency + 0.5) / (documentFrequency + 0.5));
  }

  function addScores(matchCount: number, weight: number): void {
    for (let index = 0; index < matchCount; index++) {
      const slot = matchedSlots[index]!;
      const frequency = frequencies[slot]!;
      frequencies[slot] = 0;
      const gain = (weight * frequency) / (frequency + SATURATION) - termScores[slot]!;
      if (gain <= 0) continue;
      termScores[slot]! += gain;
      scores[slot]! += gain;
    }
  }

  let totalOccurrences = 0;
  for (const [termIndex, { weight, variants }] of terms.entries()) {
    termScores.fill(0);
    let maxInverseFrequency = Infinity;
    for (const [variant, similarity] of variants) {
      const occurrences =
        postings.getSlots(variant)?.reduce((sum, slots) => sum + (slots?.length ?? 0), 0) ?? 0;
      if (totalOccurrences > MAX_OCCURRENCES && occurrences >= MIN_COMMON_OCCURRENCES) continue;
      totalOccurrences += occurrences;
      const matchCount = countOccurrences(variant, 1 << termIndex);
      const inverseFrequency = Math.min(maxInverseFrequency, getInverseFrequency(matchCount));
      // A rare variant must not outscore the term itself.
      if (similarity === 1 && matchCount) maxInverseFrequency = inverseFrequency;
      addScores(matchCount, weight * similarity * inverseFrequency);
    }
  }
  return { bySlot: scores, termMasks };
}

/**
 * Lists the slots of the `limit` highest positive scores, best first, and multiplies those scores by `getFactor`. A
 * factor is at most 1, so it is requested only for a slot that could still be listed.
 */
export function listBestSlots(
  scores: Float64Array,
  limit: number,
  getFactor: (slot: number) => number,
  compareTied: (slot: number, otherSlot: number) => number,
): number[] {
  const compareSlots = (a: number, b: number): number => scores[b]! - scores[a]! || compareTied(a, b);
  const slots: number[] = [];
  let minScore = Number.MIN_VALUE;
  for (let slot = 0; slot < scores.length; slot++) {
    if (scores[slot]! < minScore) continue;
    scores[slot]! *= getFactor(slot);
    if (scores[slot]! < minScore) continue;
    slots.push(slot);
    if (slots.length < 2 * limit) continue;
    // Each cut raises `minScore`, so most slots are never sorted.
    slots.sort(compareSlots).splice(limit);
    minScore = scores[slots.at(-1) ?? slot]!;
  }
  return slots.sort(compareSlots).slice(0, limit);
}
