import { createAbility } from '../../support/assistant.ts';
import { signToken } from '../../support/server.ts';
import { createVisitor, createId } from '../../support/visitor.ts';
import { expect, test } from './fixture.ts';

const abilities = [
  createAbility('count', { permission: 'read' }),
  createAbility('refund', { permission: 'financial' }),
];

test('the audit log filters by the visitor ID and the member that a row shows', async ({
  ui,
  server,
  page,
}) => {
  const visitor = createVisitor(server.url, { abilities });
  await visitor.run('count');
  visitor.state.identity = await signToken({ sub: 'u1' });
  await ui.goto(`/approvals/${(await visitor.run('refund')).id}`);
  await ui.getButton('Reject').click();
  await createVisitor(server.url, { abilities }).run('count');

  await ui.getLink('u1').click();
  await ui.getLink('Their calls').click();
  const rows = page.getByRole('row').filter({ has: page.getByRole('rowheader') });
  await expect(rows).toHaveText([/Refund.*Rejected by owner@example.com/, /Count.*Before signing in/]);

  const shortId = await rows.last().getByRole('link', { name: 'Guest' }).locator('code').innerText();
  await ui.getLink('Clear the filters').click();
  await ui.getField('Visitor').fill(shortId);
  await expect(rows).toHaveText([/Refund/, /Count/]);
  await ui.getField('Team member').fill('Owner@Example.com');
  await expect(rows).toHaveText([/Refund/]);
  await ui.getField('Tool').fill('x'.repeat(301));
  await expect(page.getByRole('alert')).toContainText('300');
  await expect(rows).toHaveCount(0);
});

test('a rejected, unreachable or interrupted export shows an error and saves no file', async ({
  ui,
  server,
  page,
  context,
}) => {
  const filenames: string[] = [];
  page.on('download', (download) => filenames.push(download.suggestedFilename()));
  async function expectFailure(control: ReturnType<typeof ui.getLink>, cause: RegExp): Promise<void> {
    await control.click();
    await expect(ui.toast).toContainText(new RegExp(`^Nothing was exported. .*${cause.source}`));
    await ui.getButton('Dismiss').click();
  }
  await createVisitor(server.url, { abilities }).run('count');

  await ui.goto('/activity?from=yesterday');
  await expectFailure(ui.getLink('Export CSV'), /Expected a date/);
  await ui.getLink('Clear the filters').click();
  await context.setOffline(true);
  await expectFailure(ui.getLink('Export JSON Lines'), /does not answer/);
  await context.setOffline(false);

  // The server fails on the oldest row, after it has sent the first page.
  const { db } = server.services.store;
  const row = await db.selectFrom('calls').selectAll().executeTakeFirstOrThrow();
  const finishedRow = { ...row, state: 'succeeded' as const, expires_at: null };
  const copies = Array.from({ length: 300 }, () => ({ ...finishedRow, id: createId() }));
  await db
    .insertInto('calls')
    .values([...copies, { ...finishedRow, id: createId(), created_at: 1, data: '{' }])
    .execute();
  await expectFailure(ui.getLink('Export CSV'), /interrupted/);
  await ui.goto(`/activity/visitor?by=visitor&id=${row.visitor_id}`);
  await expectFailure(ui.getButton('Export'), /interrupted/);
  expect(filenames).toEqual([]);

  await ui.goto('/activity?type=change');
  await ui.getLink('Export CSV').click();
  await expect.poll(() => filenames).toEqual([expect.stringMatching(/^audit-[\d-]+\.csv$/)]);
});
