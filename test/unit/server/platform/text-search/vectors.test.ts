import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeSimilarity, quantizeEmbedding } from '../../../../../server/platform/text-search/vectors.ts';
import { createVectorTable } from '../../../../../server/platform/text-search/vector-table.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const computeDotProduct = (a: number[], b: number[]) =>
  a.reduce((sum, value, index) => sum + value * b[index]!, 0);

/** A linear congruential generator, so that every run has the same vectors. */
function createEmbeddings(count: number, dimension: number): number[][] {
  let seed = 1;
  function getNextValue(): number {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 - 0.5;
  }
  return Array.from({ length: count }, () => Array.from({ length: dimension }, getNextValue));
}

test.each([[[]], [[0, 0]], [[1, NaN]], [[1, Infinity]]])('the embedding %j is invalid', (embedding) => {
  expect(quantizeEmbedding(embedding)).toBeUndefined();
});

test('quantization changes a cosine similarity by less than 0.05, at any scale', async () => {
  const embedding = fc
    .array(fc.integer({ min: -1_000, max: 1_000 }), { minLength: 24, maxLength: 24 })
    .filter((values) => values.some(Boolean));
  await fc.assert(
    fc.asyncProperty(embedding, embedding, fc.constantFrom(1e-6, 1, 1e6), async (a, b, scale) => {
      const expected = computeDotProduct(a, b) / Math.sqrt(computeDotProduct(a, a) * computeDotProduct(b, b));
      const scaled = quantizeEmbedding(a.map((value) => value * scale))!;
      expect(computeSimilarity(scaled, quantizeEmbedding(b)!)).toBeCloseTo(expected, 1);
    }),
    { numRuns: getRunCount(100), seed: 1 },
  );
});

test.each([
  ['every vector is scored', 20],
  ['only the nearest sign bits are scored', 2_500],
])('the nearest vectors are found in order when %s', (_, count) => {
  const [query, ...others] = createEmbeddings(6, 601) as [number[], ...number[][]];
  const unrelatedVectors = others.map((values) => quantizeEmbedding(values)!);
  const relatedVectors = [0.2, 0.4, 0.6].map((weight) =>
    quantizeEmbedding(others[0]!.map((value, index) => value + weight * query[index]!))!,
  );
  const items = Array.from({ length: count }, (_item, index) => ({
    id: String(index),
    vector: relatedVectors[index - count + 3] ?? unrelatedVectors[index % 5]!,
  }));
  const ids = items.map(({ id }) => id);
  const table = createVectorTable(items);
  expect(table.findNearest(quantizeEmbedding(query)!, ids, 3)).toEqual(ids.slice(-3).reverse());
  expect(table.findNearest(quantizeEmbedding(query)!, ids.slice(0, -1), 1)).toEqual([ids.at(-2)]);
});
