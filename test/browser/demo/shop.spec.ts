import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { test } from './fixtures.ts';

test('the shop’s own buttons fill the cart and place an order', async ({ page, shop }) => {
  await shop.signIn('Customer');
  await shop.getButton('Add to cart: Milk jug').click();
  await expect(shop.cartCount).toHaveText('1');
  await expect(shop.getButton('Add to cart: Milk jug')).toBeFocused();
  await shop.getButton('Add to cart: Tall vase').click();
  await page.getByRole('link', { name: 'Cart 2' }).click();
  await shop.getButton('Remove Tall vase').click();
  await expect(shop.cartCount).toHaveText('1');
  await shop.getButton('Place order').click();
  await expect(page.getByRole('region', { name: 'Order 1045' })).toContainText('Total $24.00');
});

test('Undo removes only what the assistant added, and emptying the cart needs confirmation', async ({
  page,
  demo,
  shop,
}) => {
  await page.goto(demo.shop.url);
  await shop.getButton('Add to cart: Blue mug').click();
  await shop.getButton('“Two blue mugs”').click();
  await shop.confirm();
  await expect(shop.cartCount).toHaveText('3');
  await shop.getButton('Undo').click();
  await expect(shop.cartCount).toHaveText('1');

  await shop.say('empty my cart');
  await expect(shop.dialog).toContainText('Remove everything from your cart?');
  await shop.confirm();
  await expect(shop.cartCount).toHaveText('0');
});

test('the chat follows a navigation, checks out with the CSRF token, and the panel shows each path', async ({
  page,
  demo,
  shop,
}) => {
  await shop.signIn('Customer');
  await shop.getButton('Add to cart: Milk jug').click();
  await shop.open();
  await shop.say('go to the orders page');
  await page.waitForURL(`${demo.shop.url}/orders`);
  await expect(shop.getCard('Go to a page')).toContainText('Done');
  await shop.say('checkout');
  await shop.confirm();
  await expect(page.getByRole('region', { name: 'Order 1045' })).toContainText('Milk jug');

  await page.getByText('Call paths').click();
  await expect(page.locator('#calls li')).toHaveText([
    /^checkout.*with your cookie.*awaiting visitor.*succeeded$/,
    /^go_to_page.*page handler.*succeeded$/,
  ]);
});

test('a guest who asks for orders is asked to sign in', async ({ page, demo, shop }) => {
  await page.goto(demo.shop.url);
  await shop.getButton('“Where is order 1042?”').click();
  await expect(shop.getCard('Order status')).toContainText('Sign in first.');
  await expect(shop.getCard('Order status')).toContainText('Sign in to the shop first');
  await shop.say('show my orders');
  await expect(shop.log).toContainText('Sign in, then ask again.');
  await expect(shop.log).not.toContainText('401');
});

test('commands show defaults and unused words, and remove only what was asked', async ({
  page,
  demo,
  shop,
}) => {
  await page.goto(demo.shop.url);
  await shop.open();
  await shop.say('add a blue mug');
  await expect(shop.dialog.getByRole('definition')).toHaveText(['Blue mug', '1 (default)']);
  await shop.confirm();
  await expect(shop.cartCount).toHaveText('1');

  await shop.say('two blue mugs and a teapot');
  await expect(shop.log.getByRole('note')).toContainText('These words were not used: teapot');
  await shop.log.getByLabel('Quantity').fill('3');
  await page.reload();
  await expect(shop.log.getByLabel('Quantity')).toHaveValue('3');
  await shop.getButton('Continue').click();
  await shop.confirm();
  await expect(shop.cartCount).toHaveText('4');

  await shop.say('remove one blue mug');
  await shop.confirm();
  await expect(shop.cartCount).toHaveText('3');
});

test('a pause is reported in reply to a message and in the command list', async ({ page, demo, shop }) => {
  await demo.admin.patch('/settings', { paused: true });
  await page.goto(demo.shop.url);
  await shop.open();
  await shop.say('add a blue mug');
  await expect(shop.log).toContainText('The site has paused actions.');
  await expect(shop.getButton('Try again')).toBeHidden();
  await shop.input.fill('/');
  await expect(page.locator('.menu')).toHaveText('The site has paused actions.');
});

for (const colorScheme of ['light', 'dark'] as const)
  test(`each page is accessible and fits a small phone, in ${colorScheme}`, async ({ page, demo, shop }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 320, height: 640 });
    await shop.signIn('Pro customer');
    await shop.getButton('Add to cart: Blue mug').click();
    await expect(shop.cartCount).toHaveText('1');
    for (const path of ['/', '/products/blue-mug', '/cart', '/orders', '/account', '/missing']) {
      await page.goto(demo.shop.url + path);
      expect((await new AxeBuilder({ page }).analyze()).violations, path).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(320);
    }
  });
