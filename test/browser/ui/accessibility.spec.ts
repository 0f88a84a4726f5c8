import AxeBuilder from '@axe-core/playwright';
import { createToolCallReply } from '../../support/model.ts';
import { expect, createManualReply, PHONE, test } from './fixture.ts';

const MARKDOWN = `# Order\nSee [the carrier](https://carrier.example) and \`code\`.\n1. One\n   - Two\n> Quote\n\n| | B |\n|-|-|\n| 1 | 2 |\n\n\`\`\`js\nrun();\n\`\`\`\n`;

async function expectAccessible(page, state) {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .options({ rules: { 'target-size': { enabled: true } }, resultTypes: ['violations'] })
      .include('syncanix-widget')
      .analyze();
    const violationTexts = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    expect.soft(violationTexts, `${state}, ${colorScheme}`).toEqual([]);
  }
}

const registerAbilities = (page) =>
  page.evaluate(() => {
    const properties = {
      colour: { enum: ['blue', 'red'] },
      tags: { type: 'array', items: { type: 'string' } },
    };
    const registerAbility = (name, permission, overrides) =>
      window.syncanix.registerAction({
        name,
        description: `${name} a mug`,
        permission,
        execute: () => ({ left: [1, 2], shelves: ['top', 'low'].map((shelf) => ({ shelf, mugs: 1 })) }),
        ...overrides,
      });
    registerAbility('erase', 'delete', {
      inputSchema: { type: 'object', properties },
      undo() {},
      preview: () => ({
        Made: '2027-03-01',
        Shelves: [
          { shelf: 'top', mugs: 1 },
          { shelf: 'low', mugs: 2 },
        ],
      }),
    });
    registerAbility('refund', 'financial', {});
    registerAbility('break', 'read', { execute: () => Promise.reject(new Error('Sold out')) });
  });

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE }))
  test.describe(`axe on a ${screen}`, () => {
    test.use(options);
    test.slow();

    test('reports no violation in a conversation', async ({ page, chat, model, server }) => {
      await server.admin.patch('/settings', { assistant: { suggestions: ['Hello'] } });
      const reply = createManualReply();
      model.enqueueReplies({ text: reply.text });
      await chat.open();
      await expectAccessible(page, 'welcome');
      await chat.getButton('Hello').click();
      reply.write(MARKDOWN);
      await expect(chat.log).toContainText('run();');
      await expectAccessible(page, 'streaming');
      await chat.getButton('Stop').click();
      await expect(chat.getButton('Try again')).toBeVisible();
      reply.end();
      await chat.input.fill('x'.repeat(16_001));
      await expectAccessible(page, 'stopped, with an error');
      await chat.getButton('Earlier conversations').click();
      await expect(chat.panel.getByRole('button', { name: /Hello/ })).toBeVisible();
      await expectAccessible(page, 'earlier conversations');
    });

    test('reports no violation in calls and confirmations', async ({ page, chat, model }) => {
      const erase = { name: 'erase', args: { colour: 'blue', tags: ['a\u202eb'] } };
      model.enqueueReplies({
        calls: [{ name: 'break' }, erase, { name: 'add_note', args: { text: 'A' } }, { name: 'refund' }],
      });
      await chat.open();
      await registerAbilities(page);
      await chat.say('Do it all');
      await expect(chat.dialogs).toHaveCount(2);
      await expect(chat.dialogs.getByRole('table')).toBeVisible();
      await expectAccessible(page, 'two confirmations');
      await chat.getButton('Cancel').last().click();
      await expect(chat.dialogs).toHaveCount(1);
      await chat.getButton('Edit').click();
      await expect(chat.dialogs.getByRole('form')).toBeVisible();
      await expectAccessible(page, 'editing');
      await chat.getButton('Confirm').click();
      await expect(chat.getButton('Undo')).toBeVisible();
      await chat.getButton('Details', chat.log.getByRole('group', { name: 'erase' })).click();
      await expect(chat.log).toContainText('Left');
      await expect(chat.getButton('Withdraw')).toBeVisible();
      await expectAccessible(page, 'cards');
    });
  });

test.describe('in command mode', () => {
  test.use({ commandMode: true });

  test('axe reports no violation in the command list, a choice or a form', async ({ page, chat }) => {
    await chat.open();
    await registerAbilities(page);
    await chat.getButton('Show all commands').click();
    await expect(chat.panel.getByRole('option')).toHaveCount(5);
    await expectAccessible(page, 'list');
    await chat.say('mug');
    await expect(chat.log).toContainText('Which one do you mean?');
    await expectAccessible(page, 'choice');
    await chat.log.getByRole('button', { name: /erase/i }).click();
    await expectAccessible(page, 'form');
  });

  test('the keyboard alone runs a command, and the focus returns', async ({ page, chat }) => {
    const pressKeys = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await chat.visit();
    const launcher = page.getByRole('button', { name: 'Open assistant' });
    await launcher.waitFor();
    await pressKeys('Tab', 'Tab', 'Enter');
    await expect(chat.input).toBeFocused();
    await page.keyboard.type('/note');
    await expect(chat.panel.getByRole('option').first()).toContainText('Add a note');
    await pressKeys('Enter');
    await expect(chat.panel.getByLabel('Text')).toBeFocused();
    await page.keyboard.type('By keys');
    await pressKeys('Enter');
    await expect(chat.dialogs).toBeFocused();
    await expect(chat.getButton('Confirm')).toBeEnabled();
    await pressKeys('Enter', 'Tab', 'Tab', 'Tab');
    await expect(chat.getButton('Confirm')).toBeFocused();
    expect((await chat.getPageLog()).ran).toEqual([]);
    await pressKeys('Space');
    await expect(chat.log).toContainText('The note was added.');
    await expect(chat.input).toBeFocused();
    await pressKeys('Escape');
    await expect(launcher).toBeFocused();
    expect((await chat.getPageLog()).ran).toEqual([{ name: 'add_note', args: { text: 'By keys' } }]);
  });
});

test('at 400% zoom nothing overflows horizontally, and a call can be confirmed', async ({
  page,
  chat,
  model,
}) => {
  await page.setViewportSize({ width: 320, height: 256 });
  await page.emulateMedia({ forcedColors: 'active', reducedMotion: 'reduce' });
  model.enqueueReplies(createToolCallReply('add_note', { text: 'x'.repeat(300) }), MARKDOWN);
  await chat.open();
  await chat.say('Add a note');
  const countOverflowingElements = () =>
    chat.panel
      .locator(':scope, .log, .dock')
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length);
  await expect(chat.dialogs).toBeVisible();
  expect(await countOverflowingElements()).toBe(0);
  await chat.getButton('Confirm').click();
  await expect(chat.log).toContainText('run();');
  expect(await countOverflowingElements()).toBe(0);
  await expect(chat.input).toBeInViewport({ ratio: 1 });
});
