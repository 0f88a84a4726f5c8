import type { Page } from '@playwright/test';
import { expect, test } from '../../support/browser.ts';
import { createShopDriver } from '../../support/shop-driver.ts';

const listFetchedPaths = () =>
  performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname);

async function expectSentByWorker(page: Page, path: string) {
  await expect.poll(() => page.workers()[0].evaluate(listFetchedPaths)).toContain(path);
  expect(await page.evaluate(listFetchedPaths)).not.toContain(path);
}

/**
 * Runs the demo's end-to-end scenario. `expectResult` waits for the end of a turn whose result contains `text`.
 * `runExtraSteps` runs before the kill switch changes the tools.
 */
export async function runStory(
  page: Page,
  demo: { shop: { url: string }; createConsoleLink(): Promise<string> },
  expectResult: (text: string) => Promise<void>,
  runExtraSteps?: () => Promise<void>,
): Promise<void> {
  const shop = createShopDriver(page, demo.shop.url);
  const getCartItems = () => page.evaluate(async () => (await (await fetch('/api/cart')).json()).items);
  await shop.signIn('Customer');
  await shop.open();

  await test.step('a confirmed ability changes the cart once', async () => {
    await shop.say('two blue mugs');
    await expect(shop.dialog).toContainText('Add to cart');
    await expect(shop.dialog.getByRole('term')).toHaveText(['Product', 'Quantity']);
    await expect(shop.dialog.getByRole('definition')).toHaveText(['Blue mug', '2']);
    expect(await getCartItems()).toEqual([]);
    await shop.getButton('Confirm').dblclick();
    await expect(shop.cartCount).toHaveText('2');
    await expectResult('$36.00');
  });

  await test.step('the worker calls the shop’s API with the visitor’s cookie', async () => {
    await shop.say('where is order 1042');
    await expectResult('At the local depot');
    await expectSentByWorker(page, '/api/orders/1042');
  });

  await test.step('the worker calls the shop’s MCP server', async () => {
    await shop.say('is the blue mug in stock');
    await expectResult('24');
    await expectSentByWorker(page, '/mcp');
  });

  await runExtraSteps?.();

  await test.step('the kill switch closes the open dialog, and no ability runs', async () => {
    // The log renders only its last items after a navigation, so the counts are relative.
    const messages = shop.log.getByText('two blue mugs');
    const orderCards = shop.log.getByRole('group', { name: 'Order status' });
    const [messageCount, orderCardCount] = [await messages.count(), await orderCards.count()];
    await shop.say('two blue mugs');
    await expect(shop.dialog).toBeVisible();
    const owner = await page.context().newPage();
    await owner.goto(await demo.createConsoleLink());
    await owner.getByRole('switch', { name: /kill switch/i }).click();
    await expect(shop.dialog).toBeHidden();
    await expect(shop.getCard('Add to cart')).toContainText('Not allowed');
    await owner.close();

    await shop.say('two blue mugs');
    await expect(messages).toHaveCount(messageCount + 2);
    await expect(shop.getButton('Stop')).toBeHidden();
    await shop.say('where is order 1042');
    await expect(orderCards).toHaveCount(orderCardCount + 1);
    await expect(shop.getCard('Order status')).toContainText('Done');
    await expectResult('At the local depot');
    await expect(shop.dialog).toBeHidden();
  });

  expect(await getCartItems()).toEqual([{ name: 'Blue mug', quantity: 2 }]);
}

/** In command mode there is no model reply, so the card shows the result. */
export const expectCommandResult = (page: Page, text: string): Promise<void> =>
  expect(page.getByRole('log').getByRole('group', { name: 'Result' }).last()).toContainText(text);
