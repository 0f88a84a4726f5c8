import { expect } from '@playwright/test';
import { signIn } from '../../support/team.ts';
import { test } from './fixtures.ts';

test('Checkout shows the items and the total before the customer confirms', async ({ page, shop }) => {
  await shop.signIn('Customer');
  await shop.open();
  await shop.say('add two blue mugs to my cart');
  await shop.confirm();
  await expect(shop.cartCount).toHaveText('2');

  await shop.say('checkout');
  const dialog = page.getByRole('alertdialog');
  await expect(dialog).toContainText('Place this order for $36.00?');
  await expect(dialog).toContainText(/Blue mug.*2.*Total\s*\$36\.00/s);
  await shop.confirm();
  await expect(shop.getCard('Checkout')).toContainText('Being packed');
  await expect(shop.log).not.toContainText('Price quote');
});

test('a small refund runs on the customer’s word, and a large one or one too many goes to staff', async ({
  page,
  context,
  demo,
  shop,
}) => {
  const requestRefund = (amount: number) => shop.say(`refund order 1042, it came damaged, amount ${amount}`);
  await shop.signIn('Customer');
  await shop.open();
  for (const amount of [16, 12]) {
    await requestRefund(amount);
    await expect(page.getByRole('alertdialog')).toContainText(`Refund $${amount} of order 1042?`);
    await expect(page.getByRole('alertdialog')).toContainText('Green teapot');
    await shop.confirm();
    await expect(shop.getCard('Refund an order')).toContainText(`$${amount}.00`);
  }
  await requestRefund(40);
  await shop.getButton('Continue').click();
  await expect(shop.log.getByText('Waiting for a team member')).toHaveCount(1);
  await requestRefund(5);
  await expect(shop.log.getByText('Waiting for a team member')).toHaveCount(2);

  const consolePage = await context.newPage();
  await signIn(context, demo.server);
  const [{ id }] = (await demo.admin.get('/calls?state=awaiting_staff')).items;
  await consolePage.goto(`${demo.server.url}/approvals/${id}`);
  const getRegion = (name: string) => consolePage.getByRole('region', { name, exact: true });
  await expect(getRegion('Request')).toContainText('customer@example.com');
  await expect(getRegion('Request')).toContainText('28 of 30 had been used');
  await expect(getRegion('Record')).toContainText(/Total\s*\$86\.00\s*Refunded\s*\$28\.00/);
  await expect(getRegion('Record')).not.toContainText('from the browser');
  await expect(getRegion('Other calls of this tool').getByRole('listitem')).toHaveText([
    /Waits for staff.*40/,
    /Succeeded.*12/,
    /Succeeded.*16/,
  ]);
  await consolePage.getByRole('button', { name: 'Approve' }).click();
  await expect(getRegion('Result')).toContainText('$5.00');
});
