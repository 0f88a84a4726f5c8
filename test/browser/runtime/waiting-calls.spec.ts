import type { Page } from '@playwright/test';
import { createChatDriver, expect, test as base } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT, createLatch, getHandlerRuns, getCallStates } from './pages.ts';

const getButton = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

const test = base.extend<{ url: string }>({
  url: [
    async ({ page, site, chat }, use) => {
      const url = site.servePage({ script: ABILITIES_SCRIPT, attributes: 'data-user="first"' });
      await page.goto(url);
      await chat.open();
      await use(url);
    },
    { auto: true },
  ],
});

test.describe('when the tab that asked is closed before its call starts', () => {
  let otherTab: Page;

  test.beforeEach(async ({ page, context, url, chat, model }) => {
    const replyLatch = createLatch();
    model.enqueueReplies(() => replyLatch.released.then(() => createToolCallReply('count')), 'Finished.');
    await chat.say('Count');
    await expect.poll(() => model.requests.length).toBe(1);
    await page.close();
    replyLatch.release();
    otherTab = await context.newPage();
    await otherTab.goto(url);
    await createChatDriver(otherTab).open();
    await expect(createChatDriver(otherTab).getCard('Count')).toContainText('Waiting for the tab that asked');
  });

  test('another tab can take the call over', async ({ server }) => {
    await getButton(otherTab, 'Continue here').click();
    await createChatDriver(otherTab).confirm();
    await expect(createChatDriver(otherTab).log).toContainText('Finished.');
    expect([await getHandlerRuns(otherTab), await getCallStates(server)]).toEqual([['count'], ['succeeded']]);
  });

  test('another tab can withdraw the call', async ({ server }) => {
    await getButton(otherTab, 'Withdraw').click();
    await expect(createChatDriver(otherTab).getCard('Count')).toContainText('You withdrew it.');
    expect([await getHandlerRuns(otherTab), await getCallStates(server)]).toEqual([[], ['cancelled']]);
  });
});

test.describe('an unconfirmed edit', () => {
  test.beforeEach(async ({ page, chat, model }) => {
    model.enqueueReplies(createToolCallReply('add_note', { text: 'proposed' }));
    await chat.say('Note');
    await getButton(page, 'Edit').click();
    await chat.dialog.getByLabel('Text').fill('edited');
  });

  test('survives a reload, and is executed', async ({ page, chat }) => {
    await page.reload();
    await expect(chat.dialog.getByLabel('Text')).toHaveValue('edited');
    await chat.confirm();
    await expect.poll(() => getHandlerRuns(page)).toEqual(['edited']);
  });

  test('stays discarded after a reload', async ({ page, chat }) => {
    await getButton(page, 'Discard changes').click();
    await page.reload();
    await expect(chat.dialog.getByRole('definition')).toHaveText(['proposed']);
  });

  test('is deleted when the user changes', async ({ page, site, chat }) => {
    await page.evaluate('syncanix.setUser("second")');
    await expect(chat.dialog).toBeHidden();
    await page.goto(site.serveHtml('/blank', ''));
    expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('edited');
  });
});

test('an Undo that policy rejects shows the reason, and works once policy allows it', async ({
  page,
  chat,
  model,
  server,
}) => {
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
  await chat.say('Note');
  await chat.confirm();
  await expect(getButton(page, 'Undo')).toBeVisible();
  await server.admin.patch('/settings', { killSwitch: true });
  await chat.input.fill('/');
  await expect(page.getByText('The site has paused actions.')).toBeVisible();
  await chat.input.clear();
  await getButton(page, 'Undo').click();
  await expect(chat.log.getByRole('alert')).toHaveText('It was not undone. The site has paused actions.');

  await server.admin.patch('/settings', { killSwitch: false });
  await expect(chat.log.getByRole('alert')).toBeHidden();
  await getButton(page, 'Undo').click();
  await expect.poll(() => getHandlerRuns(page)).toEqual(['milk', 'undo milk milk']);
  await expect(getButton(page, 'Undo')).toBeHidden();
});

test('an Undo that is denied before it starts can be pressed again', async ({
  page,
  context,
  chat,
  model,
  server,
}) => {
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
  await chat.say('Note');
  await chat.confirm();
  await context.route(
    '**/v1/claim',
    async (route) => {
      await server.admin.patch('/settings', { killSwitch: true });
      await route.continue();
    },
    { times: 1 },
  );
  await getButton(page, 'Undo').click();
  await expect(chat.getCard('Undo: Add note')).toContainText('The site has paused actions.');

  await server.admin.patch('/settings', { killSwitch: false });
  await getButton(page, 'Undo').click();
  await expect.poll(() => getHandlerRuns(page)).toEqual(['milk', 'undo milk milk']);
});

test('a held call shows its status and no dialog, resumes, and can be withdrawn', async ({
  page,
  chat,
  model,
  server,
}) => {
  const setPaused = (paused: boolean) => server.admin.patch('/settings', { paused });
  const card = chat.getCard('Add note');
  await server.admin.put('/tools/add_note', { kind: 'ability', mode: 'staff' });
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }));
  await chat.say('Note');
  await expect(card).toContainText('Waiting for a team member');
  await setPaused(true);
  await expect(card).toContainText('On hold');
  await setPaused(false);
  await expect(card).toContainText('Waiting for a team member');

  const [{ id }] = (await server.admin.get('/calls')).items;
  await server.admin.post(`/calls/${id}/approve`, {});
  await expect(chat.dialog).toBeVisible();
  await setPaused(true);
  await expect(card).toContainText('On hold');
  await expect(chat.dialog).toBeHidden();
  await getButton(page, 'Withdraw').click();
  await expect(card).toContainText('You withdrew it.');
  expect(await getHandlerRuns(page)).toEqual([]);
});

test('an integer above 2^53 is edited without rounding', async ({ page, site, chat, model, server }) => {
  const bodies: string[] = [];
  site.addRoute('/transfer', ({ body }, response) => {
    bodies.push(body);
    response.writeHead(204).end();
  });
  await server.admin.put('/tools/transfer', {
    kind: 'http',
    description: 'Moves an item.',
    inputSchema: { type: 'object', properties: { from: { type: 'integer' }, to: { type: 'integer' } } },
    request: { method: 'POST', url: '/transfer' },
  });
  model.enqueueReplies(createToolCallReply('transfer', '{"from":9007199254740993,"to":9007199254740995}'));
  await chat.say('Move it');
  await getButton(page, 'Edit').click();
  await expect(chat.dialog.getByLabel('From')).toHaveValue('9007199254740993');
  await chat.dialog.getByLabel('To').fill('12345678901234567891');
  await chat.confirm();
  await expect.poll(() => bodies).toEqual(['{"from":9007199254740993,"to":12345678901234567891}']);
});
