import { expect, test } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';

test('`idle` fires once a turn has ended, and never for an open dialog or for history', async ({
  page,
  site,
  model,
  chat,
}) => {
  const script = `
    window.events = [];
    syncanix.on('idle', () => events.push('idle'));
    syncanix.on('message', ({ text }) => events.push(text));
    syncanix.registerAction({ name: 'save', description: 'Saves.', execute: () => {} });
    syncanix.registerAction({ name: 'refund', description: 'Refunds.', permission: 'financial', execute: () => {} });`;
  const getEvents = () => page.evaluate('events');
  await page.goto(site.servePage({ script }));
  await chat.open();

  model.enqueueReplies({ text: 'Saving.', calls: [{ name: 'save' }] }, 'Saved.');
  await chat.say('Save');
  await chat.confirm();
  await expect.poll(getEvents).toEqual(['Save', 'Saving.', 'Saved.', 'idle']);

  await page.reload();
  await expect(chat.log).toContainText('Saved.');
  model.enqueueReplies(createToolCallReply('refund'), 'Staff will decide.');
  await chat.say('Refund');
  await expect.poll(getEvents).toEqual(['Refund', 'Staff will decide.', 'idle']);
});
