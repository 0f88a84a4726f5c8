// Random sequences of page loads, tabs, Back and changes of user. SEQUENCE_SEED and SEQUENCE_RUNS set the seed and the number of runs.
import * as fc from 'fast-check';
import { decodeJwt } from 'jose';
import type { BrowserContext, Page } from 'puppeteer-core';
import { expect, type Site } from '../../support/browser.ts';
import { createAccountSite, INTEGRATIONS, WIDGET_TEXT, type Integration } from './account-site.ts';
import { test, type Proxy } from './proxy.ts';
import { launchPuppeteer } from './puppeteer.ts';

const SEED = Number(process.env.SEQUENCE_SEED ?? 500);
const RUN_COUNT = Number(process.env.SEQUENCE_RUNS ?? 1);
const TAB_COUNT = 2;
const POLL_OPTIONS = { intervals: [50] };

/** Collects every marker that the widget renders, however briefly. A marker is `marker-<epoch>-<step>`. */
const RECORD_MARKERS_SCRIPT = `
  window.seenMarkers = new Set();
  const recordMarkers = () => (${WIDGET_TEXT}).match(/marker-\\d+-\\d+/g)?.forEach((marker) => seenMarkers.add(marker));
  const observer = new MutationObserver(recordMarkers);
  observer.observe(document.querySelector('syncanix-widget').shadowRoot, { subtree: true, childList: true, attributes: true });
  addEventListener('pagehide', () => seenMarkers.clear());`;
/** A page that holds a lock stays out of the back/forward cache, so Back loads it from the HTTP cache. */
const HOLD_LOCK_SCRIPT = `navigator.locks.request('page', { mode: 'shared' }, () => new Promise(() => {}));`;

const tabIndex = fc.nat(TAB_COUNT - 1);
/** A page load that may change the user, then actions on the pages that it has left stale. */
const roundArbitrary = fc.tuple(
  fc.record({
    type: fc.constant('load'),
    tabIndex,
    user: fc.constantFrom('', 'a', 'b'),
    isChatOpen: fc.boolean(),
    usesBackForwardCache: fc.boolean(),
  }),
  fc.array(fc.record({ type: fc.constantFrom('chat', 'back'), tabIndex }), { minLength: 2, maxLength: 3 }),
);
const stepsArbitrary = fc
  .array(roundArbitrary, { minLength: 4, maxLength: 4 })
  .map((rounds) => rounds.flatMap(([load, actions]): Step[] => [load, ...actions]));

interface Step {
  type: string;
  tabIndex: number;
  /** Signs this user in, or with '' signs out, before the page is loaded. */
  user?: string;
  isChatOpen?: boolean;
  usesBackForwardCache?: boolean;
}

const readText = async (tab: Page) => `${await tab.evaluate(WIDGET_TEXT)}`;

async function runSequence(
  steps: Step[],
  context: BrowserContext,
  site: Site,
  wire: Proxy,
  integration: Integration,
) {
  const account = createAccountSite(site, integration);
  const tabs: { page: Page; historyIndex: number }[] = [];
  /** Incremented when a signed-in user leaves. Data of an earlier epoch is another person's. */
  let epoch = 0;
  let markerCount = 0;
  /** The last message of this epoch, and the conversation that it went to. */
  let lastSent: { text: string; conversation: string } | undefined;

  const findForeignMarkers = (text: string) =>
    text.match(/marker-\d+-\d+/g)?.filter((marker) => !marker.startsWith(`marker-${epoch}-`)) ?? [];

  async function loadPage({ tabIndex, user = account.user, isChatOpen, usesBackForwardCache }: Step) {
    const isSignOut = !!account.user && user !== account.user;
    await account.setUser(user);
    const script = [
      RECORD_MARKERS_SCRIPT,
      usesBackForwardCache ? '' : HOLD_LOCK_SCRIPT,
      // Without a user key, only `reset` tells a closed chat of a sign-out.
      isSignOut && !integration.userKey ? 'syncanix.reset();' : '',
      isChatOpen ? 'syncanix.open();' : 'syncanix.close();',
    ];
    const tab = (tabs[tabIndex] ??= { page: await context.newPage(), historyIndex: -1 });
    if (!isChatOpen && tab.historyIndex >= 0) await tab.page.evaluate('syncanix.close()');
    await tab.page.bringToFront();
    await tab.page.goto(account.renderPage(script.join('\n')));
    tab.historyIndex++;
    if (!isSignOut) return;

    epoch++;
    lastSent = undefined;
    for (const { page } of tabs.filter((other) => other !== tab)) {
      await expect.poll(async () => findForeignMarkers(await readText(page)), POLL_OPTIONS).toEqual([]);
      await page.evaluate('seenMarkers.clear()');
    }
  }

  /** Sends a message and leaves a draft. Returns false if the page asks for a reload instead. */
  async function sendMessage(page: Page) {
    await page.bringToFront();
    await page.evaluate('syncanix.open()');
    const text = `marker-${epoch}-${++markerCount}`;
    await page.evaluate(`syncanix.send('${text}')`);
    // A page can also become stale in mid-message, when another tab's sign-in is applied.
    const outcome = new RegExp(`${text}\\D*Done\\.|sign-in has changed`, 's');
    await expect.poll(() => readText(page), POLL_OPTIONS).toMatch(outcome);
    const previousMessage = new RegExp(`${lastSent?.text ?? ''}|sign-in has changed`);
    await expect.poll(() => readText(page), POLL_OPTIONS).toMatch(previousMessage);
    if ((await readText(page)).includes('sign-in has changed')) return false;

    const { conversation, identity } = wire.getCommandBodies('send').at(-1);
    expect(identity ? decodeJwt(identity).sub : account.user, 'the user that the message was sent as').toBe(
      account.user,
    );
    expect(conversation, 'the conversation').toBe(lastSent?.conversation ?? conversation);
    lastSent = { text, conversation };
    await page.evaluate(`((input) => {
      input.value = 'marker-${epoch}-0';
      input.dispatchEvent(new Event('input', { bubbles: true }));
    })(document.querySelector('syncanix-widget').shadowRoot.querySelector('textarea'))`);
    return true;
  }

  async function expectNoForeignData() {
    for (const { page } of tabs) {
      const seenText = await page.evaluate(`[...seenMarkers].join() + ' ' + ${WIDGET_TEXT}`);
      expect(findForeignMarkers(`${seenText}`), `what ${page.url()} has shown`).toEqual([]);
    }
  }

  for (let index = 0; index < TAB_COUNT; index++)
    await loadPage({ type: 'load', tabIndex: index, usesBackForwardCache: !index });
  await sendMessage(tabs[0]!.page);

  for (const step of steps) {
    const tab = tabs[step.tabIndex]!;
    if (step.type === 'load') await loadPage(step);
    if (step.type === 'chat') await sendMessage(tab.page);
    if (step.type === 'back' && tab.historyIndex > 0) {
      await tab.page.bringToFront();
      await tab.page.goBack();
      tab.historyIndex--;
      await sendMessage(tab.page);
    }
    await expectNoForeignData();
  }

  await loadPage({ type: 'load', tabIndex: 0, isChatOpen: true });
  expect(await sendMessage(tabs[0]!.page), 'a fresh page can chat').toBe(true);
  await expectNoForeignData();
}

for (const [index, [name, integration]] of Object.entries(INTEGRATIONS).entries())
  test(`with ${name}, no user sees another’s data, and only a sign-out ends a conversation`, async ({
    site,
    wire,
    server,
  }) => {
    test.setTimeout(RUN_COUNT * 60_000);
    const limits = { messagesPerAddressMinute: 10_000, requestsPerAddressMinute: 100_000 };
    await server.admin.patch('/settings', { limits });
    const browser = await launchPuppeteer();
    try {
      const property = fc.asyncProperty(stepsArbitrary, async (steps) => {
        const context = await browser.createBrowserContext();
        await runSequence(steps, context, site, wire, integration).finally(() => context.close());
      });
      await fc.assert(property, {
        seed: SEED + index,
        numRuns: RUN_COUNT,
        endOnFailure: true,
        unbiased: true,
      });
    } finally {
      await browser.close();
    }
  });
