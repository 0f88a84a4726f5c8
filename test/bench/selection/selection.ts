// The share of requests whose needed tools are all in the model's first request.
import { formatNumber, getMedian, options, reportFigure, runSequentially } from '../figures.ts';
import { EMBEDDING_MODEL, startEmbeddingServer, type EmbeddingServer } from './embedding-server.ts';
import { measureSet, type SetResult } from './measure-set.ts';
import { measurePassageSearch } from './passages.ts';
import { loadRequestSets, type RequestSet } from './request-sets.ts';
import { measureVectorSearch } from './vector-search.ts';

const KEYWORDS = { method: 'keywords', targetPercent: 85 };
const EMBEDDINGS = { method: `keywords and ${EMBEDDING_MODEL}`, targetPercent: 92 };
const MAX_PROVIDER_TOOLS = 128;

const formatCount = (count: number) => count.toLocaleString('en');
const countHits = (samples: SetResult['samples']) => samples.filter((sample) => sample.hasNeededTools).length;

function reportSize(label: string, { catalog, samples }: SetResult) {
  const lengths = samples.map(({ characters }) => characters);
  const toolCount = getMedian(samples.map((sample) => sample.toolCount));
  const limitNote =
    catalog.toolCount > MAX_PROVIDER_TOOLS ? `, over OpenAI's limit of ${MAX_PROVIDER_TOOLS}` : '';
  reportFigure({
    measure: `Characters of tools in the first request, ${label}`,
    result: `${formatCount(getMedian(lengths))} in ${toolCount} tools, at most ${formatCount(Math.max(...lengths))}`,
    comparison: `Every tool: ${formatCount(catalog.characters)} in ${formatCount(catalog.toolCount)}${limitNote}`,
    ratio: getMedian(lengths) / catalog.characters,
  });
}

async function measureSets(sets: RequestSet[], embeddings?: EmbeddingServer) {
  const { method, targetPercent } = embeddings ? EMBEDDINGS : KEYWORDS;
  const results = await runSequentially(sets.length, (index) => measureSet(sets[index], embeddings));
  const samples = results.flatMap((result) => result.samples);
  const percent = (100 * countHits(samples)) / samples.length;
  const counts = results.map((result) => `${countHits(result.samples)} of ${result.samples.length}`);
  reportFigure({
    measure: `Every needed tool in the first request, ${sets.map(({ label }) => label).join(' and ')}, ${method}`,
    result: `${formatNumber(percent)}% (${counts.join(' and ')})`,
    target: `at least ${targetPercent}%`,
    isTargetMet: percent >= targetPercent,
  });
  for (const [index, result] of results.entries()) reportSize(`${sets[index].label}, ${method}`, result);
}

/** `--only keywords` or `--only embeddings` measures one method. The first needs no download. */
export async function runBenchmark() {
  const groups = await loadRequestSets();
  const embeddings = groups.length && options.only !== 'keywords' ? await startEmbeddingServer() : undefined;
  for (const sets of groups) {
    if (options.only !== 'embeddings') await measureSets(sets);
    if (embeddings) await measureSets(sets, embeddings);
  }
  await embeddings?.close();
  if (options.only) return;
  measurePassageSearch();
  await measureVectorSearch(1_536);
}
