import { gzipSync } from 'node:zlib';
import { expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import { ABILITIES_SCRIPT } from './pages.ts';
import { test } from './proxy.ts';

test('the files that the browser fetches stay within the gzip budgets', async ({
  page,
  site,
  chat,
  model,
  wire,
}) => {
  async function expectWithinBudget(budget: number, stage: string, excludedPattern?: RegExp) {
    const files = [...new Set(wire.received.map(({ url }) => url))].filter(
      (url) => !url.startsWith('/v1/') && !excludedPattern?.test(url),
    );
    const sizes = await Promise.all(
      files.map(async (url) => gzipSync(await (await fetch(wire.target + url)).arrayBuffer()).length),
    );
    const total = sizes.reduce((sum, size) => sum + size);
    console.log(`${stage}: ${total} of ${budget} bytes; files: ${files.length}`);
    expect
      .soft(total, files.map((url, index) => `${url} ${sizes[index]}`).join('\n'))
      .toBeLessThanOrEqual(budget);
  }

  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await expect(chat.launcher).toBeVisible();
  await expectWithinBudget(4_000, 'To the launcher');

  await chat.open();
  await expect.poll(() => wire.getCommandBodies('page').length).toBe(1);
  expect(page.workers()).toHaveLength(1);
  await expectWithinBudget(28_000, 'On the main thread, to an open chat', /worker-/);

  model.enqueueReplies(
    createToolCallReply('add_note', { text: 'milk' }),
    '# Noted\n\n| Note |\n|---|\n| **milk** |\n\n```\nmilk\n```',
  );
  await chat.say('Note milk');
  await chat.confirm();
  await expect(chat.log.getByRole('table')).toBeVisible();
  await expect(chat.getCard('Add note')).toContainText('Done');
  await expectWithinBudget(85_000, 'In all, through a confirmed ability and a Markdown reply');
});
