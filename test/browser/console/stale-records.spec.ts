import { createVisitor } from '../../support/visitor.ts';
import { createConsoleDriver, expect, createHttpTool, test } from './fixture.ts';

test('the conflict notice mentions that the change may come from the member’s other tab', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools/edit/look');
  await ui.getField('Title').fill('First tab');
  const otherTab = createConsoleDriver(await page.context().newPage(), server.url);
  await otherTab.goto('/tools/edit/look');
  await otherTab.getField('Title').fill('Second tab');
  await otherTab.getButton('Save').click();
  await expect(page.getByRole('alert')).toContainText('or you in another tab');
});

test('saving a concurrently deleted tool reports that it was not found', async ({ ui, server, page }) => {
  await server.admin.put('/tools/look', createHttpTool());
  await ui.goto('/tools/edit/look');
  await ui.getField('Title').fill('Mine');
  await server.admin.delete('/tools/look');
  await ui.getButton('Save').click();
  await expect(page.locator('.form-foot')).toContainText('Tool "look" not found');
});

test('a dialog reports the concurrent deletion of its record', async ({ ui, server }) => {
  await server.admin.put('/connections/crm', { type: 'bearer', token: 'a-secret-token' });
  await ui.goto('/connections');
  await ui.getButton('Replace crm').click();
  await server.admin.delete('/connections/crm');
  await ui.getField('Token').fill('another-secret-token');
  await ui.getButton('Save').click();
  await expect(ui.dialog).toContainText('changed or deleted this meanwhile');
});

test('an approval that succeeds on the second attempt removes the first one’s error', async ({
  ui,
  server,
  page,
}) => {
  await server.admin.put('/tools/refund', createHttpTool({ mode: 'staff' }));
  const { id } = await createVisitor(server.url).run('refund');
  await page.route('**/approve', (route) => route.abort(), { times: 1 });
  await ui.goto(`/approvals/${id}`);
  await ui.getButton('Approve').click();
  await expect(ui.toast).toContainText('The server does not answer');
  await ui.getButton('Approve').click();
  await expect(ui.getRegion('Request')).toContainText('Approved, waits for the visitor');
  await expect(ui.toast).toBeHidden();
});

test('a mode that was chosen before another owner raised the permission needs a confirmation', async ({
  ui,
  server,
}) => {
  await server.admin.put('/tools/pay', createHttpTool());
  await ui.goto('/tools/edit/pay');
  await ui.getField('When it runs').selectOption('auto');
  await server.admin.patch('/tools/pay', { permission: 'financial' });
  await expect(ui.getField('Permission')).toHaveValue('financial');
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('The permission changed from write to financial');
  await ui.getButton('Cancel').click();
  expect((await server.admin.get('/tools/pay')).effectiveMode).toBe('staff');

  await ui.getButton('Save').click();
  await ui.getButton('Save anyway').click();
  await expect(ui.toast).toHaveText('Saved.');
  await expect(ui.getButton('Discard')).toBeHidden();
  expect((await server.admin.get('/tools/pay')).effectiveMode).toBe('auto');
});
