import { createToolCallReply } from '../../support/model.ts';
import { expect, test } from './fixture.ts';

const createNoteCall = (text) => ({ name: 'add_note', args: { text } });

test('a message is answered while a confirmation is pending, and a double click then runs the call once', async ({
  page,
  chat,
  model,
}) => {
  model.enqueueReplies(createToolCallReply('add_note', { text: 'Refund' }), 'We close at six.', 'Noted.');
  await chat.open();
  await chat.say('Add a note');
  await expect(chat.dialogs).toBeFocused();
  await page.keyboard.type('When do you close?');
  await expect(chat.input).toHaveValue('When do you close?');
  await page.keyboard.press('Enter');
  await expect(chat.log).toContainText('We close at six.');
  expect((await chat.getPageLog()).ran).toEqual([]);
  await chat.getButton('Confirm').dblclick();
  await expect(chat.log).toContainText('Noted.');
  expect((await chat.getPageLog()).ran).toEqual([createNoteCall('Refund')]);
});

test('a confirmation does not take the focus while the visitor types', async ({ chat, model }) => {
  const typingStarted = Promise.withResolvers<void>();
  model.enqueueReplies(() =>
    typingStarted.promise.then(() => createToolCallReply('add_note', { text: 'A' })),
  );
  await chat.open();
  await chat.say('Add a note');
  await chat.input.pressSequentially('And th');
  typingStarted.resolve();
  await expect(chat.getButton('Confirm')).toBeEnabled();
  await expect(chat.input).toBeFocused();
});

for (const [confirmed, cancelled] of ['AB', 'BA'])
  test(`of two calls, ${cancelled} can be cancelled and then ${confirmed} confirmed`, async ({
    chat,
    model,
  }) => {
    model.enqueueReplies({ calls: [createNoteCall('Note A'), createNoteCall('Note B')] }, 'Finished.');
    await chat.open();
    await chat.say('Add two notes');
    await expect(chat.dialogs).toHaveCount(2);
    await chat.getButton('Cancel', chat.dialogs.filter({ hasText: `Note ${cancelled}` })).click();
    await expect(chat.dialogs).toHaveCount(1);
    expect((await chat.getPageLog()).ran).toEqual([]);
    await chat.getButton('Confirm').click();
    await expect(chat.log).toContainText('Finished.');
    expect((await chat.getPageLog()).ran).toEqual([createNoteCall(`Note ${confirmed}`)]);
  });

test('Confirm is disarmed when it moves under the pointer', async ({ page, chat, model }) => {
  model.enqueueReplies(createToolCallReply('add_note', { text: 'A' }));
  await page.clock.install();
  await chat.open();
  await chat.say('Add a note');
  const confirmButton = chat.getButton('Confirm');
  await expect(confirmButton).toBeEnabled();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));
  await chat.input.fill('Three\nlines\nhigh');
  await expect(confirmButton).toBeDisabled();

  // A press that began while disarmed does not confirm, even if it is released after arming.
  await confirmButton.hover({ force: true });
  await page.mouse.down();
  await page.clock.resume();
  await expect(confirmButton).toBeEnabled();
  await page.mouse.up();
  await chat.getButton('Cancel').click();
  await expect(chat.log).toContainText('Cancelled');
  expect((await chat.getPageLog()).ran).toEqual([]);
});

test('edited arguments are validated, executed and reported to the model', async ({ page, chat, model }) => {
  model.enqueueReplies(createToolCallReply('order', { code: 'AB', lines: [{ quantity: 2 }] }), 'Ordered.');
  await chat.open();
  await page.evaluate(() => {
    const line = {
      type: 'object',
      properties: { quantity: { type: 'integer', maximum: 9 } },
      required: ['quantity'],
    };
    const properties = {
      code: { type: 'string', pattern: '^[A-Z]+$' },
      lines: { type: 'array', items: line },
    };
    window.syncanix.registerAction({
      name: 'order',
      description: 'Order goods.',
      inputSchema: { type: 'object', properties, required: ['code', 'lines'] },
      execute(args) {
        window.ordered = args;
      },
    });
  });
  await chat.say('Order two');
  await chat.getButton('Edit').click();
  const [code, quantity] = ['Code', 'Quantity'].map((name) => chat.dialogs.getByLabel(name));
  await quantity.fill('10');
  await chat.getButton('Confirm').click();
  await expect(quantity).toBeFocused();

  await quantity.fill('7');
  await code.fill('lower');
  await chat.getButton('Confirm').click();
  await expect(chat.dialogs.getByRole('alert')).toContainText('not accepted');
  await expect(quantity).toHaveValue('7');

  await code.fill('XYZ');
  await chat.getButton('Confirm').click();
  await expect(chat.log).toContainText('Ordered.');
  expect(await page.evaluate('window.ordered')).toEqual({ code: 'XYZ', lines: [{ quantity: 7 }] });
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('XYZ');
});

test('a confirmation survives a failed import of the dialog’s chunk', async ({ page, chat, model }) => {
  model.enqueueReplies(createToolCallReply('add_note', { text: 'A' }), 'Noted.');
  await page.route('**/assets/calls-*.js', (route) => route.abort());
  await chat.open();
  await chat.say('Add a note');
  await expect(chat.panel.getByText('This could not be loaded.')).toHaveCount(2);
  await page.unrouteAll();
  await chat.getButton('Try again').last().click();
  await chat.getButton('Confirm').click();
  await expect(chat.log).toContainText('Noted.');
  expect((await chat.getPageLog()).ran).toEqual([createNoteCall('A')]);
});

for (const host of ['native-modal', 'focus-trap'])
  test(`a confirmation is reached by keyboard over the host’s ${host}`, async ({ page, chat, model }) => {
    model.enqueueReplies(
      createToolCallReply('open_dialog'),
      createToolCallReply('add_note', { text: 'A' }),
      'Noted.',
    );
    await chat.open(host);
    await chat.say('Open the dialog, then add a note');
    await expect(chat.dialogs).toBeFocused();
    await expect(chat.getButton('Confirm')).toBeEnabled();
    for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    await expect(chat.log).toContainText('Noted.');
    await page.getByRole('button', { name: 'Close dialog' }).click();
    const { ran, focusGrabs } = await chat.getPageLog();
    expect([ran.at(-1), focusGrabs]).toEqual([createNoteCall('A'), 0]);
    await expect(chat.panel).toBeVisible();
  });
