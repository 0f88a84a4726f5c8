import { DatabaseSync } from 'node:sqlite';
import { getSqlitePath } from '../../../server/platform/database/sqlite.ts';
import { signToken } from '../../support/server.ts';
import { createVisitor } from '../../support/visitor.ts';
import { createConsoleDriver, expect, test } from './fixture.ts';

test('an erasure during a backup reports the pending data, and empties an open inbox', async ({
  ui,
  server,
  page,
}) => {
  const abilities = [{ name: 'refund', title: 'Refund', description: 'Refunds.', permission: 'financial' }];
  const visitor = createVisitor(server.url, { abilities, identity: await signToken({ sub: 'customer-42' }) });
  await visitor.run('refund');
  const inbox = await page.context().newPage();
  await createConsoleDriver(inbox, server.url).goto('/approvals');
  await expect(inbox.getByRole('main')).toContainText('customer-42');
  const backup = new DatabaseSync(getSqlitePath(server.dataDir));
  backup.exec('begin; select count(*) from calls');

  await ui.goto('/activity/visitor?id=customer-42');
  await ui.getButton('Erase').click();
  await ui.alertDialog.getByRole('button', { name: 'Erase' }).click();
  await expect(page.getByText('the erased text is still in its files')).toBeVisible();
  await expect(inbox.getByRole('main')).not.toContainText('customer-42');
  backup.close();
});
