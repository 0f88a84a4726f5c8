import { expectAccessible } from './expect-accessible.ts';
import { expect, createHttpTool, test } from './fixture.ts';

const REFUND_TOOL = createHttpTool({
  permission: 'financial',
  request: { method: 'POST', url: '/api/invoices/{invoice_id}/refund' },
  parameters: [
    { name: 'invoice_id', required: true },
    { name: 'amount', type: 'number', required: true },
  ],
});
const READ_TOOL = createHttpTool({
  permission: 'read',
  request: { method: 'GET', url: '/api/invoices/{id}' },
  parameters: [{ name: 'id', required: true }],
  output: ['number', 'total'],
});
const SMALL_AMOUNT_RULE = { when: { arg: 'amount', op: 'lt', value: 50 }, mode: 'visitor' };
const DISJUNCTION_RULE = {
  when: { or: [{ arg: 'amount', op: 'gt', value: 900 }, { signedIn: false }] },
  mode: 'never',
};
const QUOTA = { scope: 'user', windowMinutes: 1_440, sumArgument: 'amount', max: 100, onExceeded: 'staff' };
const PREVIEW = { tool: 'get_invoice', args: { id: '{{invoice_id}}' }, fields: ['total'] };

test('the forms build rules, a quota and a preview, and View as explains a call', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/get_invoice', READ_TOOL);
  await server.admin.put('/tools/refund', { ...REFUND_TOOL, modeRules: [DISJUNCTION_RULE] });
  await ui.goto('/tools/edit/refund');
  await ui.getButton('Add rule').click();
  await ui.getField('Value of condition 1').fill('50');
  await ui.getButton('Move rule 2 up').click();
  await expect(page.locator('summary:focus')).toHaveText('If amount is less than 50, the visitor confirms.');
  await expect(page.getByText('Otherwise, staff approve.')).toBeVisible();
  await expect(page.getByText('no quota limits it')).toBeVisible();
  await ui.getButton('Add quota').click();
  await ui.getField('Counts').selectOption('sum');
  await ui.getField('Limit').fill('-1');
  await expect(page.getByText('no quota limits it')).toBeHidden();
  await ui.getField('Require a recent sign-in').check();

  await page.getByRole('heading', { name: 'Confirmation' }).click();
  await ui.getButton('Add preview').click();
  await ui.dialog.getByRole('button', { name: 'get_invoice' }).click();
  await expect(ui.getField('id')).toHaveValue('{{invoice_id}}');
  await ui.getField('total').check();
  await ui.getField('Question').fill('Refund {{amount}}?');
  await ui.getField('id').fill('{{invoice}}');

  // The reload collapses the quota, which the server's issue must expand again.
  await page.reload();
  await ui.getButton('Save').click();
  await expect(page.getByRole('alert')).toHaveText('“Limit” must be at least 0.');
  await expect(ui.getField('Limit')).toBeFocused();
  await ui.getField('Limit').fill('100');
  await ui.getButton('Save').click();
  await expect(ui.getField('id')).toHaveAccessibleDescription(/names no argument/);
  await ui.getField('id').fill('{{invoice_id}}');
  await expectAccessible(page, 'editor');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  await expect(page.getByText('Unsaved changes')).toBeHidden();
  expect(await server.admin.get('/tools/refund')).toMatchObject({
    modeRules: [SMALL_AMOUNT_RULE, DISJUNCTION_RULE],
    quotas: [QUOTA],
    maxAuthAgeSeconds: 300,
    preview: PREVIEW,
    confirm: 'Refund {{amount}}?',
  });

  await ui.getLink('Try a call in View as').click();
  await ui.getField('Sign-in').selectOption('Signed in');
  const outcome = ui.getRegion('One call').getByRole('status');
  await ui.getField('amount').fill('40');
  await expect(outcome).toContainText(/Visitor confirms.*Rule 1: If amount is less than 50.*may total 100/);
  await ui.getField('amount').fill('50');
  await expect(outcome).toContainText(/^Staff approve No mode rule matches/);
  await ui.getField('amount').fill('901');
  await expect(outcome).toContainText(/^Denied.*Rule 2/);
  await expectAccessible(page, 'View as');
});

test('other saves keep the fields, and concurrent changes are reported', async ({ ui, server, page }) => {
  const fields = { modeRules: [SMALL_AMOUNT_RULE], quotas: [QUOTA], preview: PREVIEW, confirm: 'Refund?' };
  await server.admin.put('/tools/get_invoice', READ_TOOL);
  await server.admin.put('/tools/refund', { ...REFUND_TOOL, ...fields });
  await ui.goto('/tools');
  await expect(ui.getRow('refund')).toContainText(/Staff approve.*Depends on arguments.*1 quota/);
  await ui.getSwitch('Enabled: refund').click();
  await expect.poll(async () => (await server.admin.get('/tools/refund')).enabled).toBe(false);

  await ui.getLink('Refund').click();
  await expect(ui.getField('total')).toBeChecked();
  await server.admin.delete('/tools/get_invoice');
  await expect(page.getByText('The read tool no longer exists')).toBeVisible();
  // The raised permission changes the rule to staff, and the owner selects the saved mode again.
  await ui.getField('Permission').selectOption('admin');
  await page.getByText('If amount is less than 50, staff approve.').click();
  await ui.getField('Then').selectOption('visitor');
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect(await server.admin.get('/tools/refund')).toMatchObject(fields);

  await ui.getButton('Remove quota 1').click();
  await ui.getButton('Remove preview').click();
  await server.admin.patch('/tools/refund', { quotas: [{ ...QUOTA, max: 200 }] });
  await expect(page.getByRole('alert')).toContainText('For each user, amount may total 200 in 1 day.');
  await ui.getButton('Use theirs').click();
  await ui.getButton('Save').click();
  await expect
    .poll(() => server.admin.get('/tools/refund'))
    .toMatchObject({ ...fields, quotas: [{ max: 200 }], preview: null });
});

test('an ability’s rule takes any argument name, and follows a raised permission', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/addToCart', { kind: 'ability' });
  await page.setViewportSize({ width: 360, height: 740 });
  await ui.goto('/tools/edit/addToCart');
  await page.getByRole('heading', { name: 'Rules and quotas' }).click();
  await ui.getButton('Add rule').click();
  await ui.getField('Name of condition 1').fill('quantity');
  await ui.getField('Operator of condition 1').selectOption('gt');
  await page.getByText('If …, staff approve.').click();
  await ui.getButton('Save').click();
  await expect(ui.getField('Value of condition 1')).toBeFocused();
  await ui.getField('Value of condition 1').fill('10');
  await expectAccessible(page, 'ability');

  await ui.getField('Then').selectOption('auto');
  await server.admin.patch('/tools/addToCart', { permission: 'delete' });
  await expect(ui.getField('Permission')).toHaveValue('delete');
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('Keep “Automatic”?');
  await ui.alertDialog.getByRole('button', { name: 'Cancel' }).click();
  await ui.getField('Permission').selectOption('financial');
  await expect(page.getByText('If quantity is more than 10, staff approve.')).toBeVisible();
  await ui.getButton('Save').click();
  await expect(ui.toast).toHaveText('Saved.');
  expect((await server.admin.get('/tools/addToCart')).modeRules).toEqual([
    { when: { arg: 'quantity', op: 'gt', value: 10 }, mode: 'staff' },
  ]);
});

test('Run test takes the claims that the request uses', async ({ shopUi: ui, demo }) => {
  await demo.admin.put(
    '/tools/list_orders',
    createHttpTool({
      permission: 'read',
      request: { method: 'GET', url: `${demo.shop.url}/{{user.claims.org}}/orders` },
    }),
  );
  await ui.goto('/tools/edit/list_orders');
  await ui.getField('org').fill('acme');
  await ui.getButton('Run test').click();
  await expect(ui.getRegion('Request sent')).toContainText(`${demo.shop.url}/acme/orders`);
});
