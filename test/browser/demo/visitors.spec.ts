import { expect } from '@playwright/test';
import { test } from './fixtures.ts';

const GUEST_TOOL_TITLES = [
  'Add to cart',
  'View cart',
  'Remove from cart',
  'Empty the cart',
  'Go to a page',
  'List products',
  'Product details',
  'Order status',
  'Check stock',
];
const CUSTOMER_TOOL_TITLES = [
  ...GUEST_TOOL_TITLES,
  'My orders',
  'Price quote',
  'Checkout',
  'Receipt',
  'Refund an order',
];

for (const [account, titles] of [
  [undefined, GUEST_TOOL_TITLES],
  ['Customer', CUSTOMER_TOOL_TITLES],
  ['Pro customer', [...CUSTOMER_TOOL_TITLES, 'Upgrade to express shipping']],
] as const)
  test(`a ${account?.toLowerCase() ?? 'guest'} is offered ${titles.length} tools`, async ({
    page,
    demo,
    shop,
  }) => {
    await (account ? shop.signIn(account) : page.goto(demo.shop.url));
    await shop.open();
    await shop.input.fill('/');
    const options = page.getByRole('listbox').getByRole('option');
    await expect(options).toHaveCount(titles.length);
    for (const title of titles) await expect(options.getByText(title, { exact: true })).toBeVisible();
  });

test('a refund waits for staff, and its outcome reaches a customer who left meanwhile', async ({
  page,
  demo,
  shop,
}) => {
  await shop.signIn('Customer');
  await shop.open();
  await shop.say('refund order 1041, it came damaged');
  await shop.getButton('Continue').click();
  await expect(shop.getCard('Refund an order')).toContainText('Waiting for a team member');
  await shop.say('where is order 1041');
  await expect(shop.getCard('Order status')).toContainText('Delivered');

  await page.goto('about:blank');
  const { items } = await demo.admin.get('/calls?state=awaiting_staff');
  expect(items).toMatchObject([{ user: 'customer', args: { order_id: 1041, reason: 'Damaged' } }]);
  await demo.admin.post(`/calls/${items[0].id}/approve`, { note: 'Sorry about the vase.' });
  await expect.poll(async () => (await demo.admin.get(`/calls/${items[0].id}`)).state).toBe('succeeded');

  await page.goto(`${demo.shop.url}/orders`);
  await expect(page.getByRole('region', { name: 'Order 1041' })).toContainText('Refunded');
  await expect(shop.getCard('Refund an order')).toContainText('$42.00');
  await expect(shop.getCard('Refund an order')).toContainText('Sorry about the vase.');
});

test('a pro customer’s own token upgrades an order, and the page shows it', async ({ page, demo, shop }) => {
  await shop.signIn('Pro customer');
  await page.goto(`${demo.shop.url}/orders`);
  await shop.open();
  await shop.say('express shipping for order 1044');
  await shop.confirm();
  await expect(page.getByRole('region', { name: 'Order 1044' })).toContainText('Express shipping');
});

test('signing in keeps a guest’s conversation, and signing out clears it', async ({ page, demo, shop }) => {
  await page.goto(demo.shop.url);
  await shop.open();
  await shop.say('where is order 1042');
  await expect(shop.getCard('Order status')).toContainText('Sign in to the shop first');
  await shop.getButton('Close assistant').click();

  await shop.signIn('Customer');
  await shop.open();
  await shop.say('track order 1042');
  await expect(shop.getCard('Order status')).toContainText('At the local depot');
  await expect(shop.log).toContainText('where is order 1042');
  await shop.getButton('Close assistant').click();

  await page.goto(`${demo.shop.url}/account`);
  await shop.getButton('Sign out').click();
  await page.waitForURL(`${demo.shop.url}/`);
  await shop.open();
  await shop.say('show my cart');
  await expect(shop.getCard('View cart')).toContainText('Done');
  await expect(shop.log).not.toContainText('order 1042');
  await expect(page.locator('#calls li')).toHaveCount(1);
});

test('the call panel drops a customer’s calls in every tab, and on Back, when they sign out', async ({
  page,
  context,
  demo,
  shop,
}) => {
  await shop.signIn('Customer');
  await shop.open();
  await shop.say('track order 1042');
  await expect(page.locator('#calls')).toContainText('succeeded');
  await page.goto(`${demo.shop.url}/orders`);
  await expect(page.locator('#calls li')).toHaveCount(1);

  const otherTab = await context.newPage();
  await otherTab.goto(`${demo.shop.url}/account`);
  await otherTab.getByRole('button', { name: 'Sign out' }).click();
  await expect(page.locator('#calls li')).toHaveCount(0);
  await page.goBack();
  await expect(page.locator('#calls .count')).toHaveText('0');
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain('order_status');
});
