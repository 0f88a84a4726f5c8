import type { BrowserContext, Page } from '@playwright/test';
import { createChatDriver, expect, type Site } from '../../support/browser.ts';
import { createAccountSite, INTEGRATIONS, readBrowserStorage, readWidgetText } from './account-site.ts';
import { test } from './proxy.ts';

const OPEN_SCRIPT = 'syncanix.open()';

/** Leaves `page` on a guest's stale page with text in its input, while user "a" chats in another tab. */
async function typeOnStalePage(page: Page, context: BrowserContext, site: Site) {
  const account = createAccountSite(site, INTEGRATIONS['an embedded token']!);
  await page.goto(account.renderPage());
  await account.setUser('a');
  const currentTab = await context.newPage();
  await currentTab.goto(account.renderPage(OPEN_SCRIPT));
  await createChatDriver(currentTab).say('I am A');
  await expect(createChatDriver(currentTab).log).toContainText('Done.');

  await createChatDriver(page).launcher.click();
  await expect(page.getByRole('button', { name: 'Reload' })).toBeVisible();
  await createChatDriver(page).say('secret question');
  await expect(createChatDriver(page).input).toHaveValue('secret question');
  return { account, currentTab };
}

test('text typed on a stale page survives Reload', async ({ page, context, site, chat }) => {
  const { currentTab } = await typeOnStalePage(page, context, site);
  site.serveHtml(new URL(page.url()).pathname, await (await fetch(currentTab.url())).text());
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(chat.log).toContainText('I am A');
  await expect(chat.input).toHaveValue('secret question');

  await page.reload();
  await expect(chat.input).toHaveValue('secret question');
});

for (const isPageKept of [true, false])
  test(`text typed on a stale page never reaches the next user, if the tab ${isPageKept ? 'stays open' : 'is on another site'}`, async ({
    page,
    context,
    site,
    chat,
  }) => {
    const { account, currentTab } = await typeOnStalePage(page, context, site);
    if (!isPageKept) await page.goto('about:blank');
    await account.setUser('b');
    await currentTab.goto(account.renderPage(OPEN_SCRIPT));
    await createChatDriver(currentTab).say('I am B');
    await expect(createChatDriver(currentTab).log).toContainText('Done.');
    await expect.poll(() => readWidgetText(page)).not.toContain('secret');

    await page.goto(account.renderPage(OPEN_SCRIPT));
    await expect(chat.log).toContainText('I am B');
    await expect(chat.input).toHaveValue('');
    expect(await readBrowserStorage(page)).not.toContain('secret');
  });

test('text typed while the token provider is down survives a reload', async ({ page, site, chat }) => {
  await page.goto(
    site.servePage({ script: `syncanix.setTokenProvider(() => { throw new Error('Down'); })` }),
  );
  await chat.launcher.click();
  await expect(page.getByRole('alert')).toContainText('could not be checked');
  await chat.say('My question');
  site.servePage();
  await page.reload();
  await expect(chat.input).toHaveValue('My question');
});

test('typing during an outage does not overwrite the unsent text of an earlier page', async ({
  page,
  site,
  chat,
  wire,
}) => {
  async function reloadDuringOutage(storedText: string) {
    await expect.poll(() => readBrowserStorage(page)).toContain(storedText);
    await page.reload();
    await expect(page.getByRole('alert')).toContainText('No connection');
  }

  await page.goto(site.servePage());
  await chat.open();
  wire.intercept = ({ url }, response) => url.startsWith('/v1/') && response.destroy();
  await chat.say('First');
  await reloadDuringOutage('First');
  await chat.input.fill('Second');
  await reloadDuringOutage('Second');
  await chat.input.fill('Third');

  wire.intercept = undefined;
  await expect(chat.input).toHaveValue('First\nSecond\nThird');
});
