import { expect, test } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT } from '../runtime/pages.ts';

const NARROW_VIEWPORT = { width: 320, height: 640 };

test.beforeEach(async ({ page, site, chat, model }) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies({
    ...createToolCallReply('add_note', { text: 'milk' }),
    text: 'A line.\n\n'.repeat(30),
  });
  await chat.say('Note milk');
  await expect(chat.getCard('Add note')).toBeInViewport();
});

test('the transcript stays at its end through Edit and a change to the full-screen layout', async ({
  page,
  chat,
}) => {
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await expect(chat.dialog.getByRole('textbox')).toBeVisible();
  await expect(chat.getCard('Add note')).toBeInViewport({ ratio: 1 });

  await page.setViewportSize(NARROW_VIEWPORT);
  await expect(page.locator('dialog:modal')).toBeVisible();
  await expect(chat.getCard('Add note')).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole('button', { name: 'Go to the latest message' })).toBeHidden();
});

test('Cancel and Confirm share a row in a narrow panel', async ({ page, chat }) => {
  await page.setViewportSize(NARROW_VIEWPORT);
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await expect(chat.dialog.getByRole('textbox')).toBeVisible();
  const getTop = async (name: string) => (await chat.dialog.getByRole('button', { name }).boundingBox())!.y;
  expect(await getTop('Confirm')).toBe(await getTop('Cancel'));
});
