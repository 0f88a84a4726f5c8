// `npm run bench -- [NAME...] [--runs 5] [--only TEXT] [--documents DIR] [--restbench DIR] [--xquad DIR]
// [--tuning] [--cli FILE] [--write]`. With --write, the figures go into the docs.
import { figures, options } from './figures.ts';
import { installPeers } from './peers.ts';
import { writeChart, writeTable } from './write.ts';

const BENCHMARKS = {
  loading: () => import('./browser/loading.ts'),
  streaming: () => import('./browser/streaming.ts'),
  'long-use': () => import('./browser/long-use.ts'),
  'first-token': () => import('./server/first-token.ts'),
  prefix: () => import('./server/prefix.ts'),
  turns: () => import('./server/turns.ts'),
  previews: () => import('./server/previews.ts'),
  oauth: () => import('./server/oauth.ts'),
  openapi: () => import('./openapi.ts'),
  selection: () => import('./selection/selection.ts'),
  console: () => import('./console.ts'),
  streams: () => import('./server/streams.ts'),
  catalog: () => import('./server/catalog.ts'),
  'catalog-file': () => import('./server/catalog-file.ts'),
  audit: () => import('./server/audit.ts'),
  quotas: () => import('./server/quotas.ts'),
};

const PEER_BENCHMARKS = new Set(['loading', 'streaming', 'long-use', 'turns']);

const unknownName = options.names.find((name) => !(name in BENCHMARKS));
if (unknownName)
  throw new Error(
    `Unknown benchmark "${unknownName}". Expected one of: ${Object.keys(BENCHMARKS).join(', ')}.`,
  );

const selectedNames = options.names.length ? options.names : Object.keys(BENCHMARKS);
for (const name of selectedNames) {
  if (PEER_BENCHMARKS.has(name)) installPeers();
  const firstFigureIndex = figures.length;
  await (await BENCHMARKS[name]()).runBenchmark();
  if (options.write) await writeTable(name, figures.slice(firstFigureIndex));
}
if (options.write && selectedNames.includes('loading') && selectedNames.includes('streaming'))
  writeChart(figures);
process.exit();
