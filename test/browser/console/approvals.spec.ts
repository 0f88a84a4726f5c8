import { readFile } from 'node:fs/promises';
import { PASSWORD } from '../../support/team.ts';
import { createVisitor } from '../../support/visitor.ts';
import { createConsoleDriver, expect, test } from './fixture.ts';
import { requestRefund } from './demo-data.ts';

test('the inbox is live, and shows the arguments, the visitor and the conversation', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  await ui.goto('/approvals');
  await expect(page.getByText('Nothing is waiting')).toBeVisible();
  const first = await requestRefund(demo, model, 1041);
  await expect(ui.getLink('Approvals 1')).toBeVisible();
  await expect(ui.getRegion('Arguments')).toContainText(/Order number\s*1041\s*Reason\s*Damaged/);
  await expect(ui.getLink('customer')).toBeVisible();
  await expect(ui.getRegion('Conversation')).toContainText('Order 1041 came with a crack in it.');

  // A new request must not replace the one under review.
  const second = await requestRefund(demo, model, 1042);
  await expect(ui.getLink('Approvals 2')).toBeVisible();
  await expect(ui.getRegion('Arguments')).toContainText('1041');
  await ui.getButton('Approve').click();
  await expect(ui.getRegion('Result')).toContainText('refunded');
  expect(await demo.admin.get(`/calls/${first.call.id}`)).toMatchObject({
    state: 'succeeded',
    approvedBy: 'owner@example.com',
  });

  await ui.getLink('Next request').click();
  await expect(ui.getRegion('Arguments')).toContainText('1042');
  await demo.admin.post(`/calls/${second.call.id}/reject`, {});
  await expect(ui.getButton('Approve')).toBeHidden();
  await expect(ui.getRegion('History')).toContainText('Denied by admin token');
  await expect(ui.getLink('Approvals')).toBeVisible();
});

test('an invited approver can only decide requests, and is signed out on removal', async ({
  shopUi: ui,
  demo,
  model,
  browser,
}) => {
  const { call } = await requestRefund(demo, model);
  await ui.goto('/settings/team');
  await ui.getButton('Invite someone').click();
  await ui.getField('Email').fill('support@example.com');
  await ui.getButton('Make a link').click();
  const link = await ui.alertDialog.locator('code').innerText();
  await ui.getButton('Close').click();

  const page = await browser.newPage();
  const approverUi = createConsoleDriver(page, demo.server.url);
  const forbiddenUrls: string[] = [];
  page.on('response', (response) => response.status() === 403 && forbiddenUrls.push(response.url()));
  await page.goto(link);
  await approverUi.getField('Password').fill(PASSWORD);
  await approverUi.getButton('Create account').click();
  await expect(page.getByRole('navigation', { name: 'Console' }).getByRole('link')).toHaveText([/Approvals/]);
  await approverUi.goto('/settings');
  await expect(page).toHaveURL(new RegExp(`/approvals/${call.id}$`));
  await expect(approverUi.getRegion('Conversation')).toContainText('came with a crack');
  await approverUi.getField('Note to the visitor (optional)').fill('Please send a photo.');
  await approverUi.getButton('Reject').click();
  await expect(approverUi.getRegion('History')).toContainText('Denied by support@example.com');
  expect(await demo.admin.get(`/calls/${call.id}`)).toMatchObject({
    state: 'denied',
    note: 'Please send a photo.',
  });
  await demo.admin.patch('/settings', { paused: true });
  await expect(page.getByText('All tools are paused.')).toBeVisible();
  await expect(approverUi.getButton('Resume')).toBeHidden();
  expect(forbiddenUrls).toEqual([]);

  await ui.getButton('Make owner: support@example.com').click();
  await ui.getButton('Make owner').click();
  await expect(approverUi.getLink('Settings')).toBeVisible();
  await ui.getButton('Remove support@example.com').click();
  await ui.getButton('Remove').click();
  await expect(approverUi.getButton('Sign in')).toBeVisible();
  await page.close();
});

test('Activity charts, filters and exports calls, and shows the diff of a change', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  const { call } = await requestRefund(demo, model);
  await ui.goto('/activity');
  await expect(ui.getRegion('Calls by outcome')).toContainText(/Succeeded 0.*Open 1/);
  await demo.admin.post(`/calls/${call.id}/approve`, {});
  await expect(ui.getRegion('Calls by outcome')).toContainText(/Succeeded 1.*Open 0/);
  await expect(ui.getRegion('Calls by outcome').getByRole('img')).toHaveAccessibleName(/: Succeeded 1$/);
  await expect(ui.getRegion('Model tokens')).toContainText(/Input [1-9]00/);

  await demo.admin.patch('/tools/checkout', { mode: 'staff' });
  await ui.getRow('Changed').getByRole('button', { name: 'Tool checkout' }).click();
  await expect(ui.dialog).toContainText(/Changed by\s*admin token.*mode\s*Before\s*\(none\)\s*After\s*staff/);
  await ui.getButton('Close').click();

  await ui.getField('Outcome').selectOption('succeeded');
  await expect(page.getByRole('rowheader')).toHaveText([/Receipt.*Preview/, /Refund an order.*Total: \$42/]);
  const [download] = await Promise.all([page.waitForEvent('download'), ui.getLink('Export CSV').click()]);
  const lines = (await readFile(await download.path(), 'utf8')).trim().split('\n');
  expect(lines).toHaveLength(3);
  expect(lines).toContainEqual(expect.stringMatching(`${call.id}.*refund_order`));

  await ui.getLink('Refund an order').click();
  await ui.getLink('Read all of it').click();
  await expect(page.getByRole('listitem').first()).toContainText('Order 1041 came with a crack in it.');
});

test('a conversation with no call updates the token chart and the conversation list live', async ({
  ui,
  server,
  context,
}) => {
  await ui.goto('/activity');
  await expect(ui.getRegion('Model tokens')).toContainText('Input 0');
  const tab = await context.newPage();
  const listUi = createConsoleDriver(tab, server.url);
  await listUi.goto('/activity/conversations');
  await expect(tab.getByText('No conversations')).toBeVisible();

  await createVisitor(server.url).send('Hello there');
  await expect(listUi.getLink('Hello there')).toBeVisible();
  await expect(ui.getRegion('Model tokens')).toContainText('Input 100');
});

test('a visitor’s message renders as plain text, and their data can be exported and erased', async ({
  shopUi: ui,
  demo,
  model,
  page,
}) => {
  const { visitor } = await requestRefund(demo, model);
  await ui.goto('/activity/conversations');
  await ui.getLink('Order 1041 came with a crack in it.').click();
  await visitor.send('<img src=x> \u202etxt.exe');
  await expect(page.getByRole('listitem').filter({ hasText: '<img src=x>' })).toContainText('U+202E');

  await ui.getLink('customer').click();
  const [download] = await Promise.all([page.waitForEvent('download'), ui.getButton('Export').click()]);
  expect(await readFile(await download.path(), 'utf8')).toContain('came with a crack');
  await ui.getButton('Erase').click();
  await ui.alertDialog.getByRole('button', { name: 'Erase' }).click();
  await expect(ui.toast).toHaveText('Erased 1 conversation and 2 calls.');
  await expect(page.getByText('No conversations')).toBeVisible();
  await ui.getButton('Export').click();
  await expect(ui.toast).toContainText('No data is stored for this user');
});
