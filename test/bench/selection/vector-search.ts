import { createVectorIndex } from '../../../server/platform/text-search/vector-index.ts';
import { createVector } from '../../../server/platform/text-search/vectors.ts';
import { getRandomValues } from 'node:crypto';
import { formatNumber, measureWarmMedian, reportFigure } from '../figures.ts';

const TOOL_COUNT = 20_000;

/** Measures the CPU-bound part of an embedding search. Its time does not depend on the vectors' values. */
export async function measureVectorSearch(dimension: number) {
  const createRandomVector = () => createVector(getRandomValues(new Int8Array(dimension)));
  const emptyStore = {
    space: '',
    load: async () => new Map(),
    save: async () => {},
    markUsed: async () => {},
  };
  const index = createVectorIndex(emptyStore, async (texts) => texts.map(createRandomVector));
  const ids = Array.from({ length: TOOL_COUNT }, (_, toolIndex) => `tool_${toolIndex}`);
  await index.update(ids.map((id) => ({ id, text: id })));
  const ms = await measureWarmMedian(async () => index.findNearest(createRandomVector(), ids, 100));
  reportFigure({
    measure: `Scoring ${TOOL_COUNT.toLocaleString('en')} vectors of ${dimension.toLocaleString('en')} dimensions, p50`,
    result: `${formatNumber(ms)} ms`,
    target: 'under 50 ms',
    isTargetMet: ms < 50,
  });
}
