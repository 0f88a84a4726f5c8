import { chromium, type Locator, type Page } from '@playwright/test';
import { getLaunchOptions } from '../support/chromium.ts';
import { signIn } from '../support/team.ts';
import { getMedian, options, getPercentile, runSequentially, reportFigure, formatNumber } from './figures.ts';
import { importTools, getLargeDocument, startBenchServer } from './bench-server.ts';

const TOOL_COUNT = 1_124;
const TARGET_MS = 100;
const SEARCHES = ['device', 'rack', 'list cable', 'site', 'tenant', ''];
const IDLE_MS = 500;

/** Timed in the page: from the input event to the end of the first frame in which `isShown` holds. */
async function measureResponseTime(
  page: Page,
  event: string,
  isShown: string,
  performInput: () => Promise<unknown>,
) {
  await page.evaluate(`void (window.answered = new Promise((resolve) =>
    addEventListener('${event}', ({ timeStamp, target }) => {
      const poll = () => requestAnimationFrame(() => (${isShown}) ? setTimeout(() => resolve(performance.now() - timeStamp)) : poll());
      poll();
    }, { once: true, capture: true })))`);
  await performInput();
  const ms = (await page.evaluate('answered')) as number;
  await page.waitForTimeout(IDLE_MS);
  return ms;
}

/** Measures until the server's response is rendered. The switch itself moves before the request is sent. */
async function measureToggle(page: Page, toggle: Locator) {
  await toggle.scrollIntoViewIfNeeded();
  const { x, y } = (await toggle.boundingBox())!;
  await toggle.evaluate(
    (node) => (window['rowBefore'] = node.closest('tr')!.className + node.closest('tr')!.textContent),
  );
  const isShown = `target.closest('tr').className + target.closest('tr').textContent !== rowBefore`;
  return measureResponseTime(page, 'click', isShown, () => page.mouse.click(x + 10, y + 10));
}

function reportLatency(measure: string, samples: number[]) {
  const p95 = getPercentile(samples, 0.95);
  reportFigure({
    measure,
    result: `p50 ${formatNumber(getMedian(samples))} ms, p95 ${formatNumber(p95)} ms`,
    target: `p95 within ${TARGET_MS} ms`,
    isTargetMet: p95 <= TARGET_MS,
  });
}

export async function runBenchmark() {
  const server = await startBenchServer();
  const browser = await chromium.launch(getLaunchOptions());
  try {
    const names = await importTools(server, TOOL_COUNT);
    const catalogLabel = `${names.length.toLocaleString('en')} tools (${getLargeDocument().label})`;
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await signIn(page.context(), server);
    await page.goto(`${server.url}/tools`);
    await page.getByRole('table').waitFor();
    const samples = options.runs * SEARCHES.length;

    const searches = await runSequentially(samples, async (index) => {
      const query = SEARCHES[index % SEARCHES.length];
      const { items, total } = await server.admin.get(`/tools?brief=true&limit=1&q=${query}`);
      const isShown = `document.querySelector('tbody code')?.textContent === '${items[0].name}' &&
        document.querySelector('.more span').textContent.endsWith('of ${total.toLocaleString('en')}')`;
      return measureResponseTime(page, 'input', isShown, () =>
        page.locator('input[type=search]').fill(query),
      );
    });
    reportLatency(`Search among ${catalogLabel}, from input to rows`, searches);

    for (const rows of ['the first page', 'every row']) {
      if (rows === 'every row') {
        await page.getByRole('button', { name: 'Load all' }).click();
        await page
          .locator('tbody tr')
          .nth(names.length - 1)
          .waitFor();
      }
      for (const label of ['Enabled', 'Require confirmation']) {
        const toggles = page.locator(`[aria-label^="${label}:"]`);
        reportLatency(
          `${label} switch, from click to saved, with ${rows} loaded`,
          await runSequentially(samples, (index) => measureToggle(page, toggles.nth(index % 10))),
        );
      }
    }
  } finally {
    await browser.close();
    await server.close();
  }
}
