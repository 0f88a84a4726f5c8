import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createChatDriver, startSite } from '../../support/browser.ts';
import { getLaunchOptions } from '../../support/chromium.ts';
import { createToolCallReply } from '../../support/model.ts';
import { spawnServer } from '../../support/process.ts';
import { PASSWORD } from '../../support/team.ts';
import { waitUntil } from '../../support/wait.ts';
import { createConsoleDriver, expect, test } from './fixture.ts';
import { MODEL_TEST_REPLIES } from '../../support/model-test-replies.ts';

// Loopback origins are allowed by default, so the site needs another host name to be rejected at first.
test.use({
  launchOptions: getLaunchOptions('--host-resolver-rules=MAP shop.test 127.0.0.1'),
  permissions: ['clipboard-read', 'clipboard-write'],
});

test('first start: from the printed setup link to a configured assistant', async ({
  page,
  context,
  model,
}) => {
  const dataDir = mkdtempSync(join(tmpdir(), 'syncanix-'));
  const server = await spawnServer({ dataDir, env: { SYNCANIX_PRIVATE_HOSTS: model.host } });
  const site = await startSite(server.url);
  const origin = site.url.replace('127.0.0.1', 'shop.test');
  const ui = createConsoleDriver(page, server.url);
  const shop = await context.newPage();
  const chat = createChatDriver(shop);
  const copySnippet = async (noun: string) => {
    await ui.getButton(`Copy the ${noun}`).click();
    return page.evaluate(() => navigator.clipboard.readText());
  };

  try {
    await test.step('create the owner’s account', async () => {
      await page.bringToFront();
      await page.goto(await waitUntil(() => /http\S+#link=\S+/.exec(server.getOutput())?.[0]));
      await ui.getField('Email').fill('owner@example.com');
      await ui.getField('Password').fill(PASSWORD);
      await ui.getButton('Create account').click();
      await expect(page).toHaveURL(`${server.url}/setup`);
      await expect(page.getByText('Waiting for the widget…')).toBeVisible();
      await expect(page.getByRole('img', { name: 'Done' })).toHaveCount(0);
    });

    await test.step('paste the script tag and the example, and allow the site', async () => {
      const tag = await copySnippet('script tag');
      await page.getByText('Or register an ability in your page').click();
      site.serveHtml(
        '/',
        `<!doctype html><title>Shop</title><body style="height: 300vh">${tag}${await copySnippet('example')}`,
      );
      await shop.goto(origin);
      await chat.launcher.click();
      await ui.getButton(`Allow ${origin}`).click();
      await expect(ui.getButton(`Allow ${origin}`)).toBeHidden();
      await shop.reload();
      await expect(page.getByText('The widget has connected')).toBeVisible();
      await expect(page.getByRole('img', { name: 'Done' })).toHaveCount(3);
    });

    await test.step('choose a model and test it', async () => {
      await ui.getLink('Model settings').click();
      await ui.getField('Provider').selectOption('compatible');
      await ui.getField('Model name').fill('mock');
      await ui.getField('Base URL').fill(`${model.url}/v1`);
      await ui.getField('API key').fill('the-model-key');
      await ui.getButton('Save').click();
      model.enqueueReplies(...MODEL_TEST_REPLIES);
      await ui.getButton('Test the connection').click();
      await expect(page.getByText('compatible:mock answered.')).toBeVisible();
      expect(model.received[0].headers.authorization).toBe('Bearer the-model-key');
      await expect(ui.getField('API key')).toHaveValue('');
    });

    await test.step('the ability needs a confirmation until the owner removes it', async () => {
      const getScrollY = () => shop.evaluate(() => scrollY);
      await shop.evaluate(() => scrollTo(0, 500));
      model.enqueueReplies(
        createToolCallReply('scroll_to_top'),
        'There.',
        createToolCallReply('scroll_to_top'),
        'Again.',
      );
      await chat.say('Take me to the top');
      await expect(chat.dialog).toBeVisible();
      expect(await getScrollY()).toBe(500);
      await chat.confirm();
      await expect(chat.log).toContainText('There.');
      expect(await getScrollY()).toBe(0);

      await ui.getLink('Tools').click();
      await ui.getLink('Abilities').click();
      await expect(ui.getRow('scroll_to_top')).toContainText(origin.replace('http://', ''));
      await ui.getSwitch('Require confirmation: scroll_to_top').click();
      await expect(ui.getRow('scroll_to_top')).toContainText('Automatic');
      await shop.evaluate(() => scrollTo(0, 500));
      await chat.say('Once more');
      await expect(chat.log).toContainText('Again.');
      expect(await getScrollY()).toBe(0);
    });

    await test.step('the kill switch removes the ability from the model’s tools', async () => {
      await ui.getSwitch('Kill switch').click();
      await expect(page.getByText('The kill switch is on.')).toBeVisible();
      await chat.say('And again');
      await expect(chat.log).toContainText('Done.');
      expect(model.getToolNames()).toEqual([]);
    });

    await test.step('sign out, and back in', async () => {
      await ui.getButton('Sign out').click();
      await ui.getField('Email').fill('owner@example.com');
      await ui.getField('Password').fill('not the password');
      await ui.getButton('Sign in').click();
      await expect(page.getByRole('alert')).toBeVisible();
      await ui.getField('Password').fill(PASSWORD);
      await ui.getButton('Sign in').click();
      await expect(ui.getSwitch('Kill switch')).toBeChecked();
    });
  } finally {
    await site.close();
    await server.close();
    rmSync(dataDir, { recursive: true, force: true });
  }
});
