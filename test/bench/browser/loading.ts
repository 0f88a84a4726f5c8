import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { createToolCallReply } from '../../support/model.ts';
import { measureInterleaved, formatValues, options, reportFigure, formatNumber } from '../figures.ts';
import { startBrowserHarness, type BrowserHarness } from './harness.ts';
import { createReply } from './replies.ts';
import { openTab } from './tab.ts';

const WIDGET_NAMES = ['Syncanix', 'persona', 'nlux', 'deep-chat'];

/** Gzip kB fetched by the time of the launcher, of an open chat (main thread only), and of all that follows. */
async function measureGzipSizes(harness: BrowserHarness, name: string) {
  const tab = await openTab(harness, name);
  const [pageFiles, allFiles] = [new Set<string>(), new Set<string>()];
  const recordFile = (files: Set<string>, url: string) =>
    url.startsWith('http') && harness.getFilePath(url) && files.add(harness.getFilePath(url)!);
  await tab.cdp.send('Network.enable');
  // A prefetch is not waited for, so it is not counted.
  tab.cdp.on(
    'Network.requestWillBeSent',
    ({ request, type }) => type !== 'Prefetch' && type !== 'Other' && recordFile(pageFiles, request.url),
  );
  tab.context.on(
    'request',
    (request) => request.resourceType() !== 'other' && recordFile(allFiles, request.url()),
  );
  const sumGzipKilobytes = (files: Set<string>) =>
    [...files].reduce((sum, file) => sum + gzipSync(readFileSync(file), { level: 9 }).length, 0) / 1000;

  await tab.load();
  await tab.settle();
  const launcher = sumGzipKilobytes(pageFiles);
  await tab.open();
  await tab.input.click();
  await tab.settle();
  const open = sumGzipKilobytes(pageFiles);

  const { text } = createReply('mixed', 100);
  harness.replySource.createReply = (request) =>
    request?.messages.at(-1).role === 'user' ? createToolCallReply('note', { text: 'a' }) : { text: [text] };
  await tab.page.keyboard.type('Hi\n');
  if (name === 'Syncanix') {
    await tab.page.getByRole('button', { name: 'Confirm' }).click();
    await tab.page.locator('table').first().waitFor();
    assert(sumGzipKilobytes(allFiles) > sumGzipKilobytes(pageFiles), 'The worker’s files were not counted.');
  }
  await tab.settle();
  await tab.close();
  return { launcher, open, all: sumGzipKilobytes(new Set([...pageFiles, ...allFiles])) };
}

async function measureMainThreadMs(harness: BrowserHarness, name: string, stage: 'launcher' | 'open') {
  const tab = await openTab(harness, name, 4);
  await tab.load();
  let ms = await tab.settle();
  const { launcher, input } = harness.embeds[name];
  if (stage === 'open' && launcher) {
    await tab.open();
    ms = await tab.settle();
  }
  const shown = stage === 'open' ? input : launcher;
  assert(!shown || (await tab.page.locator(shown).first().isVisible()), `${name} did not show its ${stage}.`);
  await tab.close();
  return ms;
}

async function measureLayoutShift(harness: BrowserHarness) {
  const tab = await openTab(harness, 'Syncanix');
  await tab.load();
  await tab.settle();
  const shift = await tab.page.evaluate(`(() => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: 'layout-shift', buffered: true });
    return observer.takeRecords().reduce((sum, { value }) => sum + value, 0);
  })()`);
  await tab.close();
  return shift as number;
}

export async function runBenchmark() {
  const harness = await startBrowserHarness();
  const sizesByWidget = {};
  for (const name of WIDGET_NAMES) sizesByWidget[name] = await measureGzipSizes(harness, name);
  for (const [stage, measure, budget] of [
    ['launcher', 'Gzip to the launcher', 4],
    ['open', 'Gzip on the main thread to an open chat', 28],
    ['all', 'Gzip in all through a reply and, for us alone, a confirmed ability', 85],
  ] as const) {
    const values = Object.fromEntries(WIDGET_NAMES.map((name) => [name, sizesByWidget[name][stage]]));
    const { Syncanix, ...peers } = values;
    const chart = stage === 'open' ? { title: 'Gzip kB to an open chat', values } : undefined;
    reportFigure({
      measure,
      result: `${formatNumber(Syncanix)} kB`,
      comparison: formatValues(peers, 'kB'),
      ratio: Syncanix / Math.min(...Object.values(peers)),
      target: `${budget} kB`,
      isTargetMet: Syncanix <= budget,
      chart,
    });
  }

  for (const [stage, names, references, measure, divisor] of [
    ['launcher', ['Syncanix', 'persona'], [], 'Main thread to the launcher', 5],
    ['open', WIDGET_NAMES, ['Syncanix, opened at load', 'bare page'], 'Main thread to an open chat', 2],
  ] as const) {
    const measurements = Object.fromEntries(
      ['blank', ...names, ...references].map((name) => [
        name,
        () => measureMainThreadMs(harness, name, stage),
      ]),
    );
    const { blank, ...totals } = await measureInterleaved(measurements, 2 * options.runs - 1);
    const values = Object.fromEntries(names.map((name) => [name, totals[name] - blank]));
    const { Syncanix, ...peers } = values;
    const ratio = Syncanix / Math.min(...Object.values(peers));
    const chart = stage === 'open' ? { title: 'Main-thread ms to an open chat', values } : undefined;
    reportFigure({
      measure: `${measure}, above a blank page (${formatNumber(blank)} ms)`,
      result: `${formatNumber(Syncanix)} ms`,
      comparison: formatValues(peers, 'ms'),
      ratio,
      target: `1/${divisor}`,
      isTargetMet: ratio <= 1 / divisor,
      chart,
    });
    if (!references.length) continue;
    const [atLoad, bare] = references.map((name) => totals[name] - blank);
    reportFigure({
      measure: 'The same, opened at load with no click, as nlux and deep-chat are',
      result: `${formatNumber(atLoad)} ms`,
      comparison: `a click that only unhides a heading and a text box ${formatNumber(bare)} ms`,
      ratio: atLoad / Math.min(...Object.values(peers)),
    });
  }
  const shift = await measureLayoutShift(harness);
  reportFigure({ measure: 'Layout shift', result: `${shift}`, target: 'none', isTargetMet: shift === 0 });
  await harness.close();
}
