import type { Page } from '@playwright/test';
import { startShop } from '../../../demo-site/start.ts';
import { createChatDriver, expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { collectWarnings, createLatch } from './pages.ts';
import { test as base } from './proxy.ts';

const test = base.extend<{ getHostileUrl: (name: string) => string }>({
  async getHostileUrl({ wire }, use) {
    const shop = await startShop({ serverUrl: wire.url });
    await use((name) => `${shop.url}/hostile/${name}`);
    await shop.close();
  },
});

const getPageRecord = (page: Page) => page.evaluate('window.hostile') as Promise<any>;
const getExecutedNames = async (page: Page) => (await getPageRecord(page)).ran.map(({ name }: any) => name);
const ADD_NOTE_REPLY = createToolCallReply('add_note', { text: 'milk' });

for (const [name, workerCount, violations] of [
  ['csp-hosts', 1, []],
  // A worker has no nonce to import its code with.
  ['csp-nonce', 0, []],
  ['csp-trusted-types', 0, [expect.stringContaining('require-trusted-types-for')]],
  ['csp-no-workers', 0, [expect.stringContaining('worker-src')]],
] as const)
  test(`under ${name} the widget is styled and acts, ${workerCount ? 'in a worker' : 'in the page'}`, async ({
    page,
    chat,
    model,
    getHostileUrl,
  }) => {
    const warnings = collectWarnings(page);
    await page.goto(getHostileUrl(name));
    await expect(chat.launcher).toHaveCSS('border-radius', '50%');
    await chat.open();
    model.enqueueReplies(ADD_NOTE_REPLY, '**Noted.**');
    await chat.say('Note');
    await chat.confirm();
    await expect(chat.log.locator('strong', { hasText: 'Noted.' })).toBeVisible();
    await expect(page.getByRole('dialog', { name: 'Assistant' })).toHaveCSS('position', 'fixed');
    expect(await getPageRecord(page)).toMatchObject({ ran: [{ name: 'add_note' }], violations });
    expect([page.workers().length, warnings.length]).toEqual([workerCount, 1 - workerCount]);
  });

test('the smallest documented policy sees no violation, even with Trusted Types', async ({
  page,
  site,
  chat,
  wire,
}) => {
  const policy = `default-src 'none'; script-src ${wire.url}; connect-src ${wire.url}; require-trusted-types-for 'script'`;
  await page.addInitScript(
    'window.violations = []; document.addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective))',
  );
  await page.goto(
    site.servePage({ attributes: 'data-worker="none"', headers: { 'content-security-policy': policy } }),
  );
  await chat.open();
  await chat.say('Hello');
  await expect(chat.log).toContainText('Done.');
  expect(await page.evaluate('violations')).toEqual([]);
});

for (const name of ['focus-trap', 'native-modal'])
  test(`a confirmation behind a ${name} waits intact, without a focus loop`, async ({
    page,
    chat,
    model,
    getHostileUrl,
  }) => {
    await page.goto(getHostileUrl(name));
    await chat.open();
    model.enqueueReplies(createToolCallReply('open_dialog'), ADD_NOTE_REPLY, 'Noted.');
    await chat.say('Coupon, then note');
    await expect(page.locator('[role=alertdialog]')).toBeAttached();
    await page.locator('#dialog [data-close]').press('Enter');
    await chat.confirm();
    await expect(chat.log).toContainText('Noted.');
    expect(await getExecutedNames(page)).toEqual(['open_dialog', 'add_note']);
    expect((await getPageRecord(page)).focusGrabs).toBeLessThan(3);
  });

test('a body swap in mid-reply leaves one widget, with its conversation, draft and styles', async ({
  page,
  chat,
  model,
  getHostileUrl,
  wire,
}) => {
  const swapLatch = createLatch();
  model.enqueueReplies(
    {
      text: (async function* () {
        yield 'Before ';
        await swapLatch.released;
        yield 'and after.';
      })(),
      calls: [{ name: 'count' }],
    },
    'Counted.',
  );
  await page.goto(getHostileUrl('body-swap'));
  await chat.open();
  await page.evaluate(
    'window.replies = 0; void syncanix.on("message", ({ role }) => (replies += role === "assistant"))',
  );
  await chat.say('Talk');
  await expect(chat.log).toContainText('Before');
  await chat.input.fill('My draft');
  await page.evaluate(
    'document.addEventListener("load", ({ target }) => (window.ranAgain ||= target.src.endsWith("/widget.js")), true)',
  );
  await page.getByRole('button', { name: 'Swap the body' }).click();
  await expect.poll(() => page.evaluate('window.ranAgain')).toBe(true);
  swapLatch.release();
  await expect(chat.log).toContainText(/Before and after\..*Counted\./s);
  await expect(page.locator('syncanix-widget')).toHaveCount(1);
  await expect(chat.input).toHaveValue('My draft');
  await expect(page.getByRole('dialog', { name: 'Assistant' })).toHaveCSS('position', 'fixed');
  expect([await page.evaluate('replies'), await getExecutedNames(page), wire.streams.size]).toEqual([
    2,
    ['count'],
    1,
  ]);
});

test('the widget is restored when a framework empties or replaces the whole document', async ({
  page,
  chat,
  getHostileUrl,
}) => {
  await page.goto(getHostileUrl('plain'));
  await chat.open();
  await chat.input.fill('My draft');
  await page.evaluate('document.documentElement.innerHTML = "<head></head><body>New</body>"');
  await expect(chat.input).toHaveValue('My draft');
  await page.evaluate(
    'document.documentElement.replaceWith(new DOMParser().parseFromString("Newer", "text/html").documentElement)',
  );
  await chat.input.press('Enter');
  await expect(chat.log).toContainText('Done.');
});

test('after a router changes the route, the model has the new route’s abilities at once', async ({
  page,
  chat,
  model,
  getHostileUrl,
  wire,
}) => {
  await page.goto(getHostileUrl('router/inbox'));
  await chat.open();
  model.enqueueReplies(
    createToolCallReply('go_to', { route: 'settings' }),
    createToolCallReply('reset_settings'),
    'Reset.',
  );
  await chat.say('Reset my settings');
  await chat.confirm();
  await expect(chat.log).toContainText('Reset.');
  expect(model.getToolNames(1)).not.toContain('archive_all');
  expect(await getExecutedNames(page)).toEqual(['go_to', 'reset_settings']);
  expect(wire.getCommandBodies('settle')[0].leaving).toBe(false);
});

test('behind a proxy that buffers, the widget polls and the turn ends', async ({
  page,
  chat,
  model,
  getHostileUrl,
  wire,
}) => {
  wire.isBuffering = true;
  await page.goto(getHostileUrl('plain'));
  await chat.launcher.click();
  model.enqueueReplies(createToolCallReply('count'), ADD_NOTE_REPLY, 'Both done.');
  await chat.say('Go');
  await chat.confirm();
  await expect(chat.log).toContainText('Both done.');
  expect(await getExecutedNames(page)).toEqual(['count', 'add_note']);
  expect(wire.getCommandBodies('events').at(-1).poll).toBe(true);
});

test('eight tabs share one stream and one transcript, and an ability runs only in the tab that asked', async ({
  context,
  model,
  getHostileUrl,
  wire,
}) => {
  test.slow();
  const tabs: Page[] = [];
  for (let index = 0; index < 8; index++) {
    const tab = await context.newPage();
    await tab.goto(getHostileUrl('plain'));
    await createChatDriver(tab).open();
    tabs.push(tab);
  }
  await expect.poll(() => wire.streams.size).toBe(1);

  for (const [tabIndex, reply] of [
    [7, 'From the last.'],
    [0, 'From the first.'],
  ] as const) {
    const chat = createChatDriver(tabs[tabIndex]);
    model.enqueueReplies(ADD_NOTE_REPLY, reply);
    await chat.say('Note');
    await expect(createChatDriver(tabs[3]).log).toContainText('Waiting for your confirmation');
    await expect(createChatDriver(tabs[3]).dialog).toHaveCount(0);
    await chat.confirm();
    for (const tab of tabs) await expect(createChatDriver(tab).log).toContainText(reply);
  }
  expect((await Promise.all(tabs.map(getExecutedNames))).map((names) => names.length)).toEqual([
    1, 0, 0, 0, 0, 0, 0, 1,
  ]);
  await expect.poll(() => wire.streams.size).toBe(1);
});
