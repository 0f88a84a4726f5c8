import type { Page } from '@playwright/test';
import { expect, test } from '../../support/browser.ts';
import type { Demo } from '../../support/demo.ts';
import type { MockModel } from '../../support/model.ts';
import { createShopDriver } from '../../support/shop-driver.ts';

/** Waits for the end of a turn in which the shop model echoed a result that contains `text`. */
export async function expectModelResult(page: Page, text: string): Promise<void> {
  await expect(page.getByRole('log').getByText('The shop answered').last()).toContainText(text);
  await expect(page.getByRole('button', { name: 'Stop', exact: true })).toBeHidden();
}

/** Runs the events that are hardest to keep in an append-only history. The cart must hold two blue mugs. */
export async function runHistoryStory(page: Page, demo: Demo, model: MockModel): Promise<void> {
  const shop = createShopDriver(page, demo.shop.url);
  const getLastMessage = (index: number) => model.getPrompt(index).messages.at(-1)!.text;

  await test.step('after a link is followed, the next message has the new page', async () => {
    await page.getByRole('link', { name: 'Orders' }).click();
    await page.waitForURL(`${demo.shop.url}/orders`);
    await shop.say('show my cart');
    await expectModelResult(page, '$36.00');
    expect(getLastMessage(-2)).toContain(`${demo.shop.url}/orders`);
  });

  await test.step('a turn continues after an ability navigates', async () => {
    await shop.say('go to the cart page');
    await page.waitForURL(`${demo.shop.url}/cart`);
    await expectModelResult(page, 'Opened the cart page.');
  });

  await test.step('a message that is typed during a dialog is answered before the call ends', async () => {
    await shop.say('empty my cart');
    await expect(shop.dialog).toBeVisible();
    await shop.say('what do you sell');
    await expectModelResult(page, 'Milk jug');
    await shop.cancel();
    await expectModelResult(page, 'empty_cart');
    await expect(shop.cartCount).toHaveText('2');
  });

  await test.step('a failed turn is followed by another message, and by Try again', async () => {
    model.enqueueReplies({ status: 400 }, { status: 400 });
    await shop.say('hello');
    await expect(shop.getButton('Try again')).toBeVisible();
    await shop.say('show my orders');
    await expect(shop.log.getByText('could not answer')).toHaveCount(2);
    await shop.getButton('Try again').click();
    await expectModelResult(page, 'Delivered');
  });

  await test.step('a staff decision reaches the model after later turns', async () => {
    await shop.say('refund order 1041');
    await expect(shop.getCard('Refund an order')).toContainText('Waiting for a team member');
    await expectModelResult(page, 'staff');
    await shop.say('show my cart');
    await expectModelResult(page, '$36.00');
    const { items } = await demo.admin.get('/calls?state=awaiting_staff');
    await demo.admin.post(`/calls/${items[0].id}/approve`);
    await expectModelResult(page, '$42.00');
  });
}
