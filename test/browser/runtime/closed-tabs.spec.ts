import type { Page } from '@playwright/test';
import { createChatDriver, expect, test } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT, createLatch, getHandlerRuns } from './pages.ts';

const EXIT_ACTIONS: Record<string, (tab: Page) => Promise<unknown>> = {
  'is closed': (tab) => tab.close(),
  'leaves the site': (tab) => tab.goto('about:blank'),
};

for (const [name, exitTab] of Object.entries(EXIT_ACTIONS))
  test(`an unfocused window takes over the stream when the tab that asked ${name}`, async ({
    page,
    context,
    site,
    chat,
    model,
  }) => {
    const url = site.servePage({ script: ABILITIES_SCRIPT });
    await page.goto(url);
    await chat.open();
    const askingTab = await context.newPage();
    await askingTab.goto(url);
    await createChatDriver(askingTab).open();
    const reply = createLatch();
    model.enqueueReplies(() => reply.released.then(() => createToolCallReply('add_note', { text: 'milk' })));
    await createChatDriver(askingTab).say('Note milk');
    await expect(chat.log).toContainText('Working…');

    await exitTab(askingTab);
    reply.release();
    await expect(chat.getCard('Add note')).toBeVisible();
    await page.getByRole('button', { name: 'Continue here' }).click();
    await chat.confirm();
    await expect.poll(() => getHandlerRuns(page)).toEqual(['milk']);
  });
