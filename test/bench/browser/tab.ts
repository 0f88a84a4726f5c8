import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserHarness } from './harness.ts';

const IDLE_MS = 300;
const VIEWPORT = { width: 1280, height: 800 };
const launcherPositions = new Map<string, [number, number]>();

export type Tab = Awaited<ReturnType<typeof openTab>>;

/**
 * A fresh context, not yet on the widget's page. Locators run script in the page, so none is used during a
 * measurement: input uses coordinates and keys, and the measurement ends when the main thread is idle.
 */
export async function openTab(harness: BrowserHarness, name: string, throttle = 1) {
  const { launcher, input } = harness.embeds[name];
  const url = `${harness.site.url}/page/${encodeURIComponent(name)}`;
  if (launcher && !launcherPositions.has(name)) {
    const probePage = await harness.browser.newPage({ viewport: VIEWPORT });
    await probePage.goto(url);
    await sleep(1_000);
    const { x, y, width, height } = (await probePage.locator(launcher).first().boundingBox())!;
    launcherPositions.set(name, [x + width / 2, y + height / 2]);
    await probePage.close();
  }

  const context = await harness.browser.newContext({ viewport: VIEWPORT });
  const page = await context.newPage();
  // So that the measured page is loaded by a renderer process that is running already.
  await page.goto(`${harness.site.url}/page/blank`);
  const cdp = await context.newCDPSession(page);
  await cdp.send('Performance.enable', { timeDomain: 'threadTicks' });
  await cdp.send('Emulation.setCPUThrottlingRate', { rate: throttle });
  const getMetric = async (metricName: string) =>
    (await cdp.send('Performance.getMetrics')).metrics.find((metric) => metric.name === metricName)!.value;
  const getTaskMs = async () => (await getMetric('TaskDuration')) * 1000;

  /** The main thread's time up to the start of the first idle period. */
  async function waitForIdle() {
    await sleep(IDLE_MS);
    for (let before = await getTaskMs(), attemptCount = 0; ; attemptCount++) {
      await sleep(IDLE_MS);
      const after = await getTaskMs();
      if (after - before < 2 * throttle || attemptCount > 100) return before;
      before = after;
    }
  }

  return {
    page,
    context,
    cdp,
    taskMs: getTaskMs,
    settle: waitForIdle,
    input: page.locator(input ?? 'none').first(),
    load: () => page.goto(url),
    open: async () => launcher && page.mouse.click(...launcherPositions.get(name)!),
    async measureHeap() {
      for (let round = 0; round < 3; round++) await cdp.send('HeapProfiler.collectGarbage');
      return {
        bytes: await getMetric('JSHeapUsedSize'),
        nodes: await getMetric('Nodes'),
        listeners: await getMetric('JSEventListeners'),
      };
    },
    close: () => context.close(),
  };
}

/** A tab with the chat open and idle. */
export async function openChat(harness: BrowserHarness, name: string) {
  const tab = await openTab(harness, name);
  await tab.load();
  await tab.settle();
  await tab.open();
  await tab.input.click();
  return tab;
}
