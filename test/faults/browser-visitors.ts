import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type BrowserContext } from '@playwright/test';
import { isOpenState } from '../../protocol/calls.ts';
import { createChatDriver, startSite } from '../support/browser.ts';
import { getLaunchOptions } from '../support/chromium.ts';
import { createMarkAbility } from './abilities.ts';
import { createSeededRandom } from './seeded-random.ts';
import { retryRequest, type FaultEnvironment } from './environment.ts';

const TOOLS = ['page_auto', 'page_visitor', 'browser_auto', 'browser_visitor'];
const VISITOR_COUNT = 3;
const TURN_TIMEOUT_MS = 45_000;
const SHORT_TIMEOUT = { timeout: 1_500 };

/** The real widget in Chromium, with reloads and closed tabs at any moment of a call. */
export async function runBrowserVisitors(
  { seed, record, proxy, admin }: FaultEnvironment,
  targetCallCount: number,
) {
  const site = await startSite(proxy.url);
  site.addRoute('/mark', ({ body }, response) => {
    record.runs.push({ mark: JSON.parse(body).mark, at: performance.now() });
    // Slow enough for a reload to fall inside it.
    setTimeout(() => response.end(), 100);
  });
  for (const mode of ['auto', 'visitor'])
    await retryRequest(() =>
      admin.put(`/tools/browser_${mode}`, {
        kind: 'http',
        description: 'Posts.',
        mode,
        inputSchema: createMarkAbility('page_auto').inputSchema,
        timeoutMs: 5_000,
        request: { method: 'POST', url: '/mark' },
      }),
    );
  const url = site.servePage({
    script: `for (const ability of ${JSON.stringify([createMarkAbility('page_auto'), createMarkAbility('page_visitor')])})
      syncanix.registerAction({ ...ability, execute: async (args) => void (await fetch('/mark', { method: 'POST', body: JSON.stringify(args) }).catch(() => new Promise(() => {}))) });`,
  });
  const browser = await chromium.launch(getLaunchOptions());
  const interruptions = { reloads: 0, closedTabs: 0 };
  let [turnCount, callCount] = [0, 0];

  async function openTab(context: BrowserContext) {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  /** Returns whether the turn made a call. It makes none if the page unloaded before the message was sent. */
  async function runTurn(context: BrowserContext, turnIndex: number) {
    const random = createSeededRandom(seed, `browser ${turnIndex}`);
    const [tool, mark] = [random.pickItem(TOOLS), `b${turnIndex}`];
    let page = context.pages()[0] ?? (await openTab(context));
    const getChat = () => createChatDriver(page);
    const findCall = async () =>
      (await retryRequest(() => admin.get(`/calls?tool=${tool}&limit=20`))).items.find(
        ({ args }) => args.mark === mark,
      );

    async function simulateInterruption() {
      await sleep(random.drawNumber(0, 250));
      if (random.drawBoolean(0.3)) {
        interruptions.reloads++;
        await page.reload();
      } else if (random.drawBoolean(0.2)) {
        interruptions.closedTabs++;
        await page.close();
        page = await openTab(context);
      }
    }

    record.requestTimes.set(mark, performance.now());
    await page.evaluate(`(window.syncanix ||= []).push((syncanix) => syncanix.send('${tool}:${mark}'))`);
    await simulateInterruption();
    for (const startedAt = Date.now(); Date.now() - startedAt < TURN_TIMEOUT_MS; await sleep(150)) {
      const call = await findCall();
      if (call ? !isOpenState(call.state) : Date.now() - startedAt > 5_000) return !!call;
      if (await getChat().launcher.isVisible())
        await getChat()
          .launcher.click(SHORT_TIMEOUT)
          .catch(() => {});
      const takeOver = page.getByRole('button', { name: 'Continue here' }).first();
      if (await takeOver.isVisible()) await takeOver.click(SHORT_TIMEOUT).catch(() => {});
      const dialog = getChat().dialog.first();
      const shownMark =
        (await dialog.isVisible()) && /b\d+/.exec(await dialog.innerText(SHORT_TIMEOUT).catch(() => ''))?.[0];
      if (!shownMark) continue;
      if (!record.answers.has(shownMark))
        record.answers.set(shownMark, random.drawBoolean(0.85) ? 'confirm' : 'decline');
      const name = record.answers.get(shownMark) === 'confirm' ? 'Confirm' : 'Cancel';
      await getChat()
        .dialog.filter({ has: page.getByText(shownMark, { exact: true }) })
        .getByRole('button', { name })
        .click(SHORT_TIMEOUT)
        .catch(() => {});
      await simulateInterruption();
    }
    return true;
  }

  async function runVisitor() {
    const context = await browser.newContext();
    while (callCount < targetCallCount && turnCount < 3 * targetCallCount)
      if (await runTurn(context, turnCount++)) callCount++;
    await context.close();
  }

  await Promise.all(Array.from({ length: VISITOR_COUNT }, runVisitor)).finally(() =>
    Promise.all([browser.close(), site.close()]),
  );
  Object.assign(record.faults, interruptions);
}
