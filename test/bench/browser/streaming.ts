import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { measureInterleaved, formatValues, options, reportFigure, formatNumber } from '../figures.ts';
import { startBrowserHarness, type BrowserHarness } from './harness.ts';
import { LAST_WORD, streamAtRate, createReply } from './replies.ts';
import { openChat } from './tab.ts';

type Input = [shape: Parameters<typeof createReply>[0], deltas: number, perSecond: number];

const TRACE_CATEGORIES = ['devtools.timeline', 'disabled-by-default-devtools.timeline'];

/** The longest task, and the frames that were painted, on the page's main thread. */
function readTrace(trace: Buffer) {
  if (process.env.BENCH_TRACE) writeFileSync(process.env.BENCH_TRACE, trace);
  const events = JSON.parse(trace.toString()).traceEvents;
  const paints = events.filter(({ name }) => name === 'Paint');
  const { pid, tid } = paints.at(-1);
  const tasks = events.filter(
    (event) => event.name === 'RunTask' && event.pid === pid && event.tid === tid && event.tdur,
  );
  const frames = tasks.filter(
    ({ ts, dur }) => dur > 100 && paints.some((paint) => paint.ts >= ts && paint.ts <= ts + dur),
  ).length;
  return { frames, longestMs: tasks.reduce((longest, { tdur }) => Math.max(longest, tdur), 0) / 1000 };
}

async function measureStream(
  harness: BrowserHarness,
  name: string,
  [shape, deltas, perSecond]: Input,
  isTraced = false,
) {
  const { text, rows, blocks } = createReply(shape, deltas);
  const tab = await openChat(harness, name);
  await tab.page.keyboard.type('Go');
  const sent = new Promise<void>(
    (resolve) => (harness.replySource.createReply = () => ({ text: streamAtRate(text, perSecond, resolve) })),
  );
  await tab.settle();
  if (isTraced) await harness.browser.startTracing(tab.page, { categories: TRACE_CATEGORIES });
  const before = await tab.taskMs();
  await tab.page.keyboard.press('Enter');
  await sent;
  const ms = (await tab.settle()) - before;
  const trace = isTraced ? readTrace(await harness.browser.stopTracing()) : undefined;

  const ended = (await tab.page.getByText(LAST_WORD).count()) > 0;
  const rendered = {
    rows: await tab.page.locator('tr').count(),
    blocks: await tab.page.locator('pre').count(),
  };
  const isCorrect = ended && rendered.rows === rows && rendered.blocks === blocks;
  assert(
    isCorrect || name !== 'Syncanix',
    `Rendered ${JSON.stringify({ ...rendered, ended })}, not ${JSON.stringify({ rows, blocks })}.`,
  );
  await tab.close();
  return {
    ms,
    right: isCorrect,
    longestMs: trace?.longestMs,
    paintsPerSecond: trace && trace.frames / (text.length / 4 / perSecond),
  };
}

const INPUTS: Input[] = [
  ['mixed', 2_000, 500],
  ['one table', 2_000, 500],
  ['one code block', 2_000, 500],
  ['right-to-left', 2_000, 500],
  ['mixed', 1_000, 100],
];

export async function runBenchmark() {
  const harness = await startBrowserHarness();
  for (const input of INPUTS.filter(
    (candidate) => !options.only || candidate.join(' ').includes(options.only),
  )) {
    const [shape, deltas, perSecond] = input;
    const incorrectWidgets = new Set<string>();
    const createMeasurement = (name: string) => async () => {
      const { ms, right: isCorrect } = await measureStream(harness, name, input);
      if (!isCorrect) incorrectWidgets.add(name);
      return ms;
    };
    const values = await measureInterleaved(
      Object.fromEntries(['Syncanix', 'persona', 'deep-chat'].map((name) => [name, createMeasurement(name)])),
      Math.ceil(options.runs / 2),
    );
    const { Syncanix, ...peers } = values;
    const { paintsPerSecond } = await measureStream(harness, 'Syncanix', input, true);
    // A peer that renders wrongly is still the baseline if it is the fastest.
    const ratio = Syncanix / Math.min(...Object.values(peers));
    reportFigure({
      measure: `Main thread for ${deltas.toLocaleString('en')} deltas at ${perSecond} a second: ${shape}`,
      result: `${formatNumber(Syncanix)} ms, ${formatNumber(paintsPerSecond)} paints a second`,
      comparison:
        formatValues(peers, 'ms') +
        (incorrectWidgets.size ? ` (rendered wrongly: ${[...incorrectWidgets].join(', ')})` : ''),
      ratio,
      target: '1/5, and 20 paints',
      isTargetMet: ratio <= 0.2 && paintsPerSecond >= 20,
      chart: input === INPUTS[0] ? { title: 'Main-thread ms for a 2,000-delta reply', values } : undefined,
    });
    if (perSecond < 500 || shape === 'right-to-left') continue;

    const long: Input = [shape, 20_000, perSecond];
    const { ms } = await measureStream(harness, 'Syncanix', long);
    const { longestMs } = await measureStream(harness, 'Syncanix', long, true);
    reportFigure({
      measure: `Main thread for 20,000 deltas: ${shape}`,
      result: `${formatNumber(ms)} ms, longest task ${formatNumber(longestMs)} ms`,
      comparison: 'our own 2,000',
      ratio: ms / Syncanix,
      target: '12x, and 16 ms',
      isTargetMet: ms / Syncanix <= 12 && longestMs <= 16,
    });
  }
  await harness.close();
}
