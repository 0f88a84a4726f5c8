import type { Page } from '@playwright/test';
import { createChatDriver, expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { createAccountSite, INTEGRATIONS, readBrowserStorage, readWidgetText } from './account-site.ts';
import { ABILITIES_SCRIPT, getLedger, getCallStates } from './pages.ts';
import { test } from './proxy.ts';

const STALE_NOTICE = 'Your sign-in has changed since this page was loaded.';
const OPEN_SCRIPT = 'syncanix.open()';

async function sendMessage(page: Page, text: string) {
  await createChatDriver(page).say(text);
  await expect(createChatDriver(page).log).toContainText(new RegExp(`${text}.*Done\\.`, 's'));
}

for (const [name, integration] of Object.entries(INTEGRATIONS))
  test.describe(`on a site with ${name}`, () => {
    /** A stale page whose token is in its markup can't act as the current user. */
    const expectedText = integration.token === 'embedded' ? STALE_NOTICE : 'Signed in';

    test('Back to a page from before the sign-in loses no data', async ({
      page,
      site,
      chat,
      model,
      server,
    }) => {
      const account = createAccountSite(site, integration);
      await page.goto(account.renderPage(OPEN_SCRIPT));
      await sendMessage(page, 'As a guest');
      await account.setUser('a');
      await page.goto(account.renderPage());
      model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
      await chat.say('Signed in');
      await expect(chat.dialog).toBeVisible();

      await page.goBack();
      await expect.poll(() => readWidgetText(page)).toContain(expectedText);
      await page.goForward();
      await expect(chat.log).toContainText(/As a guest.*Signed in/s);
      await expect(chat.dialog).toBeVisible();
      expect(await getCallStates(server)).toEqual(['awaiting_visitor']);
    });

    test('opening the chat in a tab from before the sign-in loses no data', async ({
      page,
      context,
      site,
      chat,
      wire,
    }) => {
      const account = createAccountSite(site, integration);
      const oldTab = await context.newPage();
      await oldTab.goto(account.renderPage());
      await account.setUser('a');
      await page.goto(account.renderPage(OPEN_SCRIPT));
      await sendMessage(page, 'Signed in');

      await createChatDriver(oldTab).launcher.click();
      await expect.poll(() => readWidgetText(oldTab)).toContain(expectedText);
      await page.reload();
      await sendMessage(page, 'Still here');
      await expect(chat.log).toContainText('Signed in');
      expect(wire.getCommandBodies('reset')).toEqual([]);
    });
  });

for (const name of ['data-user', 'data-user and an embedded token'])
  test(`with ${name}, a guest's fresh page signs the user out of every tab and of Back, with its chat closed`, async ({
    page,
    context,
    site,
    chat,
    model,
    server,
  }) => {
    const account = createAccountSite(site, INTEGRATIONS[name]!);
    await account.setUser('a');
    const otherTab = await context.newPage();
    await otherTab.goto(account.renderPage(OPEN_SCRIPT));
    model.enqueueReplies(createToolCallReply('add_note', { text: 'secret note' }));
    await createChatDriver(otherTab).say('secret message');
    await expect(createChatDriver(otherTab).dialog).toBeVisible();
    await createChatDriver(otherTab).input.fill('secret draft');
    await page.goto(account.renderPage());

    await account.setUser('');
    await page.goto(account.renderPage());
    await expect.poll(() => getLedger(server)).toMatchObject([{ state: 'cancelled', reason: 'signed_out' }]);
    await expect.poll(() => readWidgetText(otherTab)).not.toContain('secret');
    expect(await readBrowserStorage(otherTab)).not.toContain('secret');

    await page.goBack();
    await chat.launcher.click();
    await expect.poll(() => readWidgetText(page)).toMatch(/How can I help|sign-in has changed/);
    expect(await readWidgetText(page)).not.toContain('secret');
  });

test('Reload brings a stale page up to date', async ({ page, context, site, chat }) => {
  const account = createAccountSite(site, INTEGRATIONS['an embedded token']!);
  await page.goto(account.renderPage(OPEN_SCRIPT));
  await sendMessage(page, 'As a guest');
  await account.setUser('a');
  const newTab = await context.newPage();
  await newTab.goto(account.renderPage(OPEN_SCRIPT));
  await expect(page.getByRole('alert')).toContainText(STALE_NOTICE);
  await expect(chat.log).not.toContainText('As a guest');

  const html = await (await fetch(newTab.url())).text();
  site.serveHtml(new URL(page.url()).pathname, html);
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(chat.log).toContainText('As a guest');
});

test('Back to a sign-out page does not call reset for the next user', async ({ page, site, chat, wire }) => {
  const account = createAccountSite(site, INTEGRATIONS['data-user']!);
  await page.goto(account.renderPage('syncanix.reset()'));
  await account.setUser('b');
  await page.goto(account.renderPage(OPEN_SCRIPT));
  await sendMessage(page, 'I am B');
  await page.goBack();
  await expect(chat.log).toContainText('I am B');
  expect(wire.getCommandBodies('reset')).toEqual([]);
});

test('a guest’s page from the HTTP cache neither shows nor destroys a user’s chat', async ({
  page,
  site,
  chat,
}) => {
  const cachedUrl = site.servePage(
    { attributes: 'data-user=""', headers: { 'cache-control': 'max-age=600' } },
    '/cached',
  );
  const accountUrl = site.servePage({ attributes: 'data-user="a"', script: OPEN_SCRIPT });
  await page.goto(cachedUrl);
  await page.goto(accountUrl);
  await sendMessage(page, 'I am A');
  await page.goto(cachedUrl);
  await expect(page.getByRole('alert')).toContainText(STALE_NOTICE);
  await expect(chat.log).not.toContainText('I am A');
  await page.goto(accountUrl);
  await expect(chat.log).toContainText('I am A');
});

test('an old tab that learns late of one user’s sign-out does not sign out the next', async ({
  page,
  context,
  site,
  chat,
}) => {
  const account = createAccountSite(site, INTEGRATIONS['data-user']!);
  await account.setUser('a');
  const oldTab = await context.newPage();
  await oldTab.goto(account.renderPage(OPEN_SCRIPT));
  await sendMessage(oldTab, 'I am A');
  await account.setUser('b');
  await page.goto(account.renderPage(OPEN_SCRIPT));
  await sendMessage(page, 'I am B');

  await oldTab.evaluate('syncanix.setUser(null)');
  await expect(oldTab.getByRole('alert')).toContainText(STALE_NOTICE);
  await oldTab.evaluate('syncanix.setUser("b")');
  await expect(createChatDriver(oldTab).log).toContainText('I am B');
  await expect(chat.log).toContainText('I am B');
});

test('a script tag that a router restores for Back causes no sign-out', async ({
  page,
  site,
  chat,
  wire,
}) => {
  const swapTag = (user: string) =>
    page.evaluate(`new Promise((onload) => {
      const tag = Object.assign(document.createElement('script'), { src: '${wire.url}/widget.js', onload });
      tag.dataset.user = '${user}';
      document.body.append(tag);
    }).then(() => {})`);
  await page.goto(site.servePage({ attributes: 'data-user=""', script: OPEN_SCRIPT }));
  await page.evaluate('history.pushState(null, "", "/account")');
  await swapTag('a');
  await sendMessage(page, 'I am A');
  await page.goBack();
  await swapTag('');
  await expect(page.getByRole('alert')).toContainText(STALE_NOTICE);
  await page.goto(site.servePage({ attributes: 'data-user="a"' }));
  await expect(chat.log).toContainText('I am A');
});

for (const [name, attributes, script, lateScript] of [
  ['calls setUser(null) while it loads its session', '', 'syncanix.setUser(null);', 'syncanix.setUser("a");'],
  ['sets its token provider late', 'data-user="a"', '', ''],
] as const)
  test(`a page that ${name} keeps the user’s conversation`, async ({ page, context, site, chat }) => {
    const account = createAccountSite(site, INTEGRATIONS['data-user and a fetched token']!);
    await account.setUser('a');
    await page.goto(account.renderPage(OPEN_SCRIPT));
    await sendMessage(page, 'I am A');

    const newTab = await context.newPage();
    const workerStarted = newTab.waitForEvent('worker');
    await newTab.goto(site.servePage({ attributes, script: `${ABILITIES_SCRIPT} ${script} ${OPEN_SCRIPT}` }));
    await workerStarted;
    await newTab.evaluate(
      `${lateScript} syncanix.setTokenProvider(async () => (await fetch('/token')).text())`,
    );
    await expect(createChatDriver(newTab).log).toContainText('I am A');
    await expect(chat.log).toContainText('I am A');
  });

test('with the loader of 0.1.0, Back loses no data, and a guest’s fresh page signs out', async ({
  page,
  site,
  chat,
  wire,
}) => {
  // That loader gives the widget no times, and stores no user key.
  const renderPage = (user: string, path: string) =>
    site.servePage(
      {
        attributes: null,
        body: `<div id="host"></div><script type="module">
          import { start } from '${wire.url}/chat.js';
          start({
            site: { user: '${user}', open: true, actions: new Map(), position: 'bottom-right', context: {}, texts: {}, unsent: [], resets: 0 },
            options: { server: '${wire.url}/' },
            root: host.attachShadow({ mode: 'open' }),
            setOpen() {},
            emit() {},
          });</script>`,
      },
      path,
    );
  await page.goto(renderPage('', '/guest'));
  await sendMessage(page, 'As a guest');
  await page.goto(renderPage('a', '/account'));
  await sendMessage(page, 'Signed in');
  await page.goBack();
  await expect(chat.log).toContainText('Signed in');
  await page.goto(renderPage('', '/signed-out'));
  await expect(chat.log).toContainText('How can I help?');
  await expect.poll(() => wire.getCommandBodies('reset').length).toBe(1);
});
