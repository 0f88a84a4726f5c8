import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '5' },
    only: { type: 'string' },
    write: { type: 'boolean' },
    documents: { type: 'string' },
    restbench: { type: 'string' },
    xquad: { type: 'string' },
    tuning: { type: 'boolean' },
    cli: { type: 'string' },
  },
});

export const options = {
  names: positionals,
  runs: Number(values.runs),
  only: values.only,
  write: !!values.write,
  /** A directory of real OpenAPI documents. Without one, a document is generated. */
  documents: values.documents,
  /** The directories of those two data sets. */
  restbench: values.restbench,
  xquad: values.xquad,
  /** Runs the requests that the ranking is tuned on, instead of the held-out ones, and lists the misses. */
  tuning: !!values.tuning,
  /** Another build's `dist/server/cli.js`, to measure instead of this one's. */
  cliPath: values.cli,
};

export const getPercentile = (samples: number[], fraction: number) =>
  samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * fraction))];
export const getMedian = (samples: number[]) => getPercentile(samples, 0.5);

export const formatNumber = (value: number) => Number(value.toPrecision(3)).toLocaleString('en');

export async function measureMs(work: () => unknown) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function runSequentially<T>(count: number, work: (index: number) => Promise<T>) {
  const results: T[] = [];
  for (let index = 0; index < count; index++) results.push(await work(index));
  return results;
}

/** Runs the measurements round-robin, so that machine noise affects all equally. Returns their medians. */
export async function measureInterleaved(
  measurements: Record<string, () => Promise<number>>,
  runs = options.runs,
) {
  const names = Object.keys(measurements);
  const rounds = await runSequentially(runs, () =>
    runSequentially(names.length, (index) => measurements[names[index]]()),
  );
  return Object.fromEntries(
    names.map((name, index) => [name, getMedian(rounds.map((round) => round[index]))]),
  );
}

export interface Figure {
  measure: string;
  result: string;
  comparison?: string;
  /** Syncanix's value divided by the compared one. */
  ratio?: number;
  target?: string;
  isTargetMet?: boolean;
  /** Bars for the chart, by product. */
  chart?: { title: string; values: Record<string, number> };
}

export const figures: Figure[] = [];

export const formatCells = ({ measure, result, comparison = '', ratio }: Figure) => [
  measure,
  result,
  comparison,
  ratio === undefined ? '' : ratio.toFixed(2),
];

export function reportFigure(figure: Figure) {
  figures.push(figure);
  const { target, isTargetMet } = figure;
  const verdict = isTargetMet === undefined ? target : `${target}: ${isTargetMet ? 'met' : 'MISSED'}`;
  console.log([...formatCells(figure), verdict].filter(Boolean).join('  |  '));
}

export const formatValues = (values: Record<string, number>, unit: string) =>
  Object.entries(values)
    .map(([name, value]) => `${name} ${formatNumber(value)} ${unit}`)
    .join(', ');

/** The median of 30 runs in ms, after 10 warm-up runs. */
export const measureWarmMedian = async (work: (index: number) => Promise<unknown>) =>
  getMedian((await runSequentially(40, (index) => measureMs(() => work(index)))).slice(10));

/** The same timings, in ms, on a small input and then a large one. */
export function reportGrowth(bySize: Record<string, Record<string, number>>) {
  const [[smallSize, small], [largeSize, large]] = Object.entries(bySize);
  for (const measure of Object.keys(large))
    reportFigure({
      measure: `${measure}, ${largeSize}`,
      result: `${formatNumber(large[measure])} ms`,
      comparison: `${smallSize} ${formatNumber(small[measure])} ms`,
      ratio: large[measure] / small[measure],
    });
}
