import type { Page } from '@playwright/test';
import { createAbility } from '../../support/assistant.ts';
import { createVisitor, createId } from '../../support/visitor.ts';
import { expect, test } from './fixture.ts';
import { requestRefund } from './demo-data.ts';

const NOTE_LABEL = 'Note to the visitor (optional)';
const abilities = [createAbility('refund', { permission: 'financial' })];
const getRequestLinks = (page: Page) =>
  page.getByRole('navigation', { name: 'Waiting requests' }).getByRole('link');

test('a held request shows its reason, can be rejected but not approved, and resumes automatically', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  const [first, second] = [await requestRefund(demo, model, 1041), await requestRefund(demo, model, 1042)];
  await ui.goto(`/approvals/${second.call.id}`);
  await expect(ui.getButton('Approve')).toBeEnabled();

  await demo.admin.patch('/settings', { paused: true });
  await expect(ui.getRegion('Request')).toContainText('On hold. All tools are paused.');
  await expect(ui.getButton('Approve')).toBeDisabled();
  await expect(getRequestLinks(page)).toHaveText([/On hold/, /On hold/]);
  await ui.getButton('Reject').click();
  await expect(ui.getRegion('Request')).toContainText(/Rejected by\s*owner@example.com/);
  await expect(ui.getRegion('Request')).not.toContainText('On hold');

  await ui.getLink('Next request').click();
  await demo.admin.patch('/tools/refund_order', { enabled: false });
  await ui.getButton('Resume').click();
  await expect(ui.getRegion('Request')).toContainText('On hold. The tool is switched off.');
  await demo.admin.patch('/tools/refund_order', { enabled: true });
  await expect(page.getByText('On hold')).toHaveCount(0);
  await ui.getButton('Approve').click();
  await expect(ui.getRegion('Result')).toContainText('refunded');
  expect((await demo.admin.get(`/calls/${first.call.id}`)).state).toBe('succeeded');
});

test('browser-supplied text is marked, and a catalog tool’s is not', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  const catalogRequest = await requestRefund(demo, model);
  const inputSchema = { type: 'object', properties: { amount: { type: 'number', title: 'Order number' } } };
  const guest = createVisitor(demo.server.url, {
    abilities: [
      createAbility('refund_order_', { title: 'Refund an order', permission: 'financial', inputSchema }),
    ],
  });
  const forgedCall = await guest.run('refund_order_', { amount: 1041 });

  await ui.goto(`/approvals/${catalogRequest.call.id}`);
  await expect(ui.getRegion('Conversation')).toContainText('came with a crack');
  await expect(ui.getRegion('Request')).not.toContainText(/browser|declared/);
  await getRequestLinks(page).filter({ hasText: 'Undeclared ability' }).click();
  await expect(page).toHaveURL(new RegExp(forgedCall.id));
  await expect(ui.getRegion('Request')).toContainText('No owner has declared this ability.');
  await expect(ui.getRegion('Request')).toContainText('financial Permission from the browser');
  await expect(ui.getRegion('Arguments')).toContainText(
    /Labels and values from the browser\s*Order number \(amount\)\s*1041/,
  );
  await expect(ui.getRegion('Conversation')).toContainText('Ability from the browser');

  await demo.admin.put('/tools/refund_order_', { kind: 'ability', permission: 'financial' });
  await expect(ui.getRegion('Request')).toContainText('This ability is in the site’s catalog.');
  await expect(ui.getRegion('Request')).not.toContainText('Permission from the browser');
  await expect(page.getByText('Title from the browser')).toHaveCount(2);

  const commandCall = await catalogRequest.visitor.run('refund_order', { order_id: 1042, reason: 'Damaged' });
  await ui.goto(`/approvals/${commandCall.id}`);
  await expect(ui.getRegion('Arguments')).toContainText('Values from the browser');
});

test('300 large requests load in pages of 25, with bounded response and DOM sizes', async ({
  ui,
  server,
  page,
}) => {
  const { db } = server.services.store;
  const rows = Array.from({ length: 20_000 }, () => ({}));
  await createVisitor(server.url, { abilities }).run('refund', { rows, last: 'shown' });
  const row = await db.selectFrom('calls').selectAll().executeTakeFirstOrThrow();
  const copies = Array.from({ length: 299 }, (_, index) => ({
    ...row,
    id: createId(),
    seq: row.seq + 50 * (index + 1),
    created_at: row.created_at - index - 1,
  }));
  await db.insertInto('calls').values(copies).execute();

  const listResponse = page.waitForResponse(/\/api\/calls\?/);
  await ui.goto('/approvals');
  expect((await (await listResponse).body()).length).toBeLessThan(25_000);
  await expect(page.getByText('300 requests wait for a decision.')).toBeVisible();
  await expect(ui.getRegion('Arguments')).toContainText('"last":"shown"');
  expect(await page.locator('*').count()).toBeLessThan(2_000);

  await ui.getLink('Older requests').click();
  await expect(getRequestLinks(page).first()).toHaveAttribute('href', new RegExp(copies[24].id));
  await expect(getRequestLinks(page)).toHaveCount(25);
  await expect(page).toHaveURL(new RegExp(copies[48].id));
  await expect(getRequestLinks(page).last()).toBeInViewport();
  await expect(ui.getRegion('Arguments')).toBeInViewport();
  await ui.getButton('Reject').click();
  await expect(page.getByText('299 requests wait for a decision.')).toBeVisible();
  await ui.getLink('Newest').click();
  await expect(getRequestLinks(page).first()).toHaveAttribute('href', new RegExp(row.id));
});

test('a note draft is kept per request until the request is decided', async ({ ui, server, page }) => {
  const guest = createVisitor(server.url, { abilities });
  const [first, second] = [await guest.run('refund'), await guest.run('refund')];
  const openRequest = (id: string) =>
    getRequestLinks(page)
      .and(page.locator(`[href*="${id}"]`))
      .click();
  await ui.goto(`/approvals/${first.id}`);
  await ui.getField(NOTE_LABEL).fill('Please send a photo.');
  await openRequest(second.id);
  await expect(ui.getField(NOTE_LABEL)).toHaveValue('');
  await expect(page.getByText('Unsent note')).toBeVisible();
  await page.reload();
  await openRequest(first.id);
  await expect(ui.getField(NOTE_LABEL)).toHaveValue('Please send a photo.');

  await ui.getButton('Reject').click();
  await expect(ui.getRegion('Request')).toContainText(/Staff note\s*Please send a photo./);
  await expect.poll(() => page.evaluate(() => sessionStorage.length)).toBe(0);
});

test('an approved call that needs its visitor is labelled as waiting for them', async ({
  ui,
  server,
  page,
}) => {
  const guest = createVisitor(server.url, { abilities });
  await ui.goto(`/approvals/${(await guest.run('refund')).id}`);
  await ui.getButton('Approve').click();
  await expect(ui.getRegion('Request')).toContainText('Approved, waits for the visitor');
  await expect(ui.getRegion('History')).toContainText('Approved by owner@example.com');
  await expect(page.getByText('Ready to run')).toHaveCount(0);
  await ui.goto('/activity?state=ready');
  await expect(page.getByRole('table')).toContainText('Approved, waits for the visitor');
});

test('deciding an already decided request shows a readable error', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  const { call } = await requestRefund(demo, model);
  await page.route('**/api/events', (route) => route.abort());
  await ui.goto(`/approvals/${call.id}`);
  await page.route('**/reject', async (route) => {
    await demo.admin.post(`/calls/${call.id}/approve`, {});
    await expect.poll(async () => (await demo.admin.get(`/calls/${call.id}`)).state).toBe('succeeded');
    await route.continue();
  });
  await ui.getButton('Reject').click();
  await expect(ui.toast).toContainText(/already|no longer/);
  await expect(ui.toast).not.toContainText('is succeeded');
  await expect(ui.getRegion('Request')).toContainText(/Approved by\s*admin token/);
});

test('an erased visitor’s request is removed from the open page', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  const { call } = await requestRefund(demo, model);
  await ui.goto(`/approvals/${call.id}`);
  await expect(ui.getRegion('Conversation')).toContainText('came with a crack');
  await demo.admin.delete('/visitor-data?user=customer');
  await expect(page.getByText('This request was not found')).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText(/crack|1041|customer/);
});
