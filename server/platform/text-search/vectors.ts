/** An embedding, quantized to one byte for each dimension. */
export interface Vector {
  values: Int8Array;
  norm: number;
  /** A bit for each of the first dimensions, set if its value is positive. */
  signBits: Int32Array;
}

const MAX_VALUE = 127;
/** Enough to pick a search's candidates, whose cost is then the same for every model. */
const MAX_SIGN_BITS = 512;

export function createVector(values: Int8Array): Vector {
  const signBits = new Int32Array(Math.ceil(Math.min(values.length, MAX_SIGN_BITS) / 32));
  let sumOfSquares = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    sumOfSquares += value * value;
    if (value > 0 && index < MAX_SIGN_BITS) signBits[index >> 5]! |= 1 << (index & 31);
  }
  return { values, norm: Math.sqrt(sumOfSquares), signBits };
}

/** Returns undefined if `embedding` has no direction: it is empty, all zeros, or not finite. */
export function quantizeEmbedding(embedding: number[]): Vector | undefined {
  const maxMagnitude = embedding.reduce((max, value) => Math.max(max, Math.abs(value)), 0);
  if (!maxMagnitude || !Number.isFinite(maxMagnitude)) return undefined;
  return createVector(
    new Int8Array(embedding.map((value) => Math.round((value / maxMagnitude) * MAX_VALUE))),
  );
}

/** The cosine similarity, from -1 to 1, of two vectors of the same dimension. */
export function computeSimilarity(a: Vector, b: Vector): number {
  const aValues = a.values;
  const bValues = b.values;
  let dotProduct = 0;
  for (let index = 0; index < aValues.length; index++) dotProduct += aValues[index]! * bValues[index]!;
  return dotProduct / (a.norm * b.norm);
}
