import type { TestServer } from '../../support/server.ts';
import { createVisitor } from '../../support/visitor.ts';
import { expect, createHttpTool, test } from './fixture.ts';

/** Opens one call that waits for its visitor, and one that waits for staff and is only ever held. */
async function openCalls({ admin, url }: TestServer) {
  await admin.put('/tools/order', createHttpTool());
  await admin.put('/tools/refund', createHttpTool({ mode: 'staff' }));
  const { id } = await createVisitor(url).run('order');
  await createVisitor(url).run('refund');
  return { getOrderState: async () => (await admin.get(`/calls/${id}`)).state };
}

test('disabling a tool needs a confirmation if it ends a waiting call, but not if it only holds one', async ({
  ui,
  server,
}) => {
  const { getOrderState } = await openCalls(server);
  await ui.goto('/tools');
  await ui.getSwitch('Enabled: refund').click();
  await expect.poll(async () => (await server.admin.get('/tools/refund')).enabled).toBe(false);

  await ui.getSwitch('Enabled: order').click();
  await expect(ui.alertDialog).toContainText('This change cancels 1 waiting call');
  await ui.getButton('Cancel').click();
  await expect(ui.getSwitch('Enabled: order')).toBeChecked();
  expect(await getOrderState()).toBe('awaiting_visitor');

  await ui.getSwitch('Enabled: order').click();
  await ui.getButton('Save anyway').click();
  await expect.poll(getOrderState).toBe('denied');
  await expect(ui.toast).toBeHidden();
});

test('Disable all shows the number of calls that it ends', async ({ ui, server }) => {
  const { getOrderState } = await openCalls(server);
  await ui.goto('/tools');
  await ui.getButton('Disable all').click();
  await expect(ui.alertDialog).toContainText('1 call that is waiting');
  expect(await getOrderState()).toBe('awaiting_visitor');
  await ui.getButton('Change 2 tools').click();
  await expect.poll(getOrderState).toBe('denied');
});

test('a rule that ends a waiting call needs a confirmation', async ({ ui, server }) => {
  await openCalls(server);
  await ui.goto('/tools/availability/rule/order');
  await ui.getField('Sign-in required').check();
  await ui.getButton('Save').click();
  await expect(ui.alertDialog).toContainText('This change cancels 1 waiting call');
});
