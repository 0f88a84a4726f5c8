import { expect, test } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { getHandlerRuns, getLedger } from './pages.ts';

const REFUND_SCRIPT = `
  window.ran = [];
  syncanix.registerAction({
    name: 'refund',
    description: 'Refunds an amount.',
    inputSchema: { type: 'object', properties: { amount: { type: 'number' } }, required: ['amount'] },
    execute: ({ amount }) => void ran.push(amount),
  });`;

test('a small amount runs unasked, a denied edit keeps the dialog, and a large edit goes to staff', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await server.admin.put('/tools/refund', {
    kind: 'ability',
    permission: 'financial',
    modeRules: [
      { when: { arg: 'amount', op: 'gt', value: 1_000 }, mode: 'never' },
      { when: { arg: 'amount', op: 'lt', value: 10 }, mode: 'auto' },
      { when: { arg: 'amount', op: 'lt', value: 50 }, mode: 'visitor' },
    ],
  });
  model.enqueueReplies(
    createToolCallReply('refund', { amount: 5 }),
    createToolCallReply('refund', { amount: 40 }),
    'The team will decide.',
    'Refunded.',
  );
  await page.goto(site.servePage({ script: REFUND_SCRIPT }));
  await chat.open();
  await chat.say('Refund both');

  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  const amount = chat.dialog.getByLabel('Amount');
  await amount.fill('5000');
  await chat.confirm();
  await expect(chat.dialog.getByRole('alert')).toContainText('does not allow these values');
  await expect(amount).toHaveValue('5000');

  await amount.fill('900');
  await chat.confirm();
  await expect(chat.log).toContainText('The team will decide.');
  await expect(chat.getCard('Refund').last()).toContainText('Waiting for a team member');
  await expect(chat.dialog).toHaveCount(0);
  expect(await getHandlerRuns(page)).toEqual([5]);

  await server.admin.post(`/calls/${(await getLedger(server)).at(-1).id}/approve`);
  await expect(chat.dialog).toContainText('900');
  await expect(chat.dialog.getByRole('button', { name: 'Edit' })).toHaveCount(0);
  await chat.confirm();
  await expect(chat.log).toContainText('Refunded.');
  expect(await getHandlerRuns(page)).toEqual([5, 900]);
});
