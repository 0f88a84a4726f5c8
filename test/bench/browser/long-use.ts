import { createToolCallReply } from '../../support/model.ts';
import { measureInterleaved, getMedian, runSequentially, reportFigure, formatNumber } from '../figures.ts';
import { startBrowserHarness, type BrowserHarness } from './harness.ts';
import { openChat, type Tab } from './tab.ts';

const createReplyText = (turn: number) =>
  `Your **order** is on its way.\n\n- It left today\n- It arrives on Friday\n\nReply ${turn}.`;

async function runTurns(harness: BrowserHarness, { page }: Tab, from: number, to: number) {
  for (let turn = from; turn <= to; turn++) {
    harness.replySource.createReply = () => createReplyText(turn);
    await page.evaluate(
      `new Promise((done) => {
        const off = syncanix.on('message', ({ role }) => role === 'assistant' && (off(), done()));
        syncanix.send('Question ${turn}');
      })`,
    );
  }
}

const formatHeapGrowth = (before, after) =>
  `${formatNumber((after.bytes - before.bytes) / 1000)} kB, ${after.nodes - before.nodes} nodes, ${after.listeners - before.listeners} listeners`;

/** A reload restores the open chat, with its conversation. */
const createReloadMeasurement = (tab: Tab, lastTurn: number) => async () => {
  await tab.page.reload();
  const ms = await tab.settle();
  await tab.page.getByText(`Reply ${lastTurn}.`).first().waitFor();
  return ms;
};

async function measureLongConversation(harness: BrowserHarness) {
  const [short, long] = [await openChat(harness, 'Syncanix'), await openChat(harness, 'Syncanix')];
  await runTurns(harness, short, 1, 5);
  const heaps = [];
  for (const [from, to] of [
    [1, 1],
    [2, 250],
    [251, 500],
  ]) {
    await runTurns(harness, long, from, to);
    await long.settle();
    heaps.push(await long.measureHeap());
  }
  reportFigure({
    measure: 'Heap growth from turn 1 to turn 250',
    result: formatHeapGrowth(heaps[0], heaps[1]),
  });
  reportFigure({
    measure: 'Heap growth from turn 250 to turn 500',
    result: formatHeapGrowth(heaps[1], heaps[2]),
    target: 'only the transcript shown',
  });

  const ms = await measureInterleaved({
    short: createReloadMeasurement(short, 5),
    long: createReloadMeasurement(long, 500),
  });
  reportFigure({
    measure: 'Main thread to open 1,000 messages',
    result: `${formatNumber(ms.long)} ms`,
    comparison: `our own 10 messages ${formatNumber(ms.short)} ms`,
    ratio: ms.long / ms.short,
    target: '2x',
    isTargetMet: ms.long <= 2 * ms.short,
  });
  await Promise.all([short.close(), long.close()]);
}

async function measureMounts(harness: BrowserHarness) {
  const tab = await openChat(harness, 'Syncanix');
  const runMountCycles = (count: number) =>
    tab.page.evaluate(`(async () => {
      const hasInput = () => [...document.querySelectorAll('*')].some((node) => node.shadowRoot?.querySelector('textarea'));
      for (let left = ${count}; left--; ) {
        syncanix.open();
        do await new Promise((done) => setTimeout(done, 30)); while (!hasInput());
        syncanix.unmount();
      }
    })()`);
  const heaps = await runSequentially(3, async (index) => {
    await runMountCycles([1, 100, 100][index]);
    await tab.settle();
    return tab.measureHeap();
  });
  reportFigure({
    measure: 'Heap growth over 100 mounts and unmounts',
    result: formatHeapGrowth(heaps[0], heaps[1]),
    comparison: `the next 100: ${formatHeapGrowth(heaps[1], heaps[2])}`,
    target: 'none',
  });
  await tab.close();
}

async function measureConfirmations(harness: BrowserHarness) {
  const tab = await openChat(harness, 'Syncanix');
  const { page } = tab;
  await page.evaluate(`addEventListener('click', (event) => (window.clickedAt = event.timeStamp), true)`);
  const delays = await runSequentially(31, async (turn) => {
    harness.replySource.createReply = ({ messages }) =>
      messages.at(-1).role === 'user' ? createToolCallReply('note', { text: 'a' }) : createReplyText(turn);
    await page.evaluate(`syncanix.send('Note it')`);
    await page.getByRole('button', { name: 'Confirm' }).click();
    await tab.settle();
    await page.getByText(`Reply ${turn}.`).first().waitFor();
    return (await page.evaluate('ranAt - clickedAt')) as number;
  });
  const ms = getMedian(delays);
  reportFigure({
    measure: 'Confirm click to handler start, p50',
    result: `${formatNumber(ms)} ms`,
    target: 'under 20 ms',
    isTargetMet: ms < 20,
  });
  await tab.close();
}

export async function runBenchmark() {
  const harness = await startBrowserHarness();
  for (const measure of [measureConfirmations, measureLongConversation, measureMounts])
    await measure(harness);
  await harness.close();
}
