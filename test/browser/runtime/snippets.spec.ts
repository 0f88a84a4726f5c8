import { readFileSync } from 'node:fs';
import { expect, test } from '../../support/browser.ts';

test.use({ commandMode: true });

const SERVER_ORIGIN = /https:\/\/assistant\.example\.com|http:\/\/127\.0\.0\.1:8787/;

for (const { path, message, expression, expected } of [
  { path: 'README.md', message: 'add a mug', expression: 'cart', expected: ['mug'] },
  { path: 'docs/abilities.md', message: 'add sku A12', expression: 'cart', expected: ['A12'] },
  {
    path: 'docs/quick-start.md',
    message: 'a gold background',
    expression: 'document.body.style.background',
    expected: 'gold',
  },
])
  test(`the first snippet of ${path} runs as pasted`, async ({ page, site, server, chat }) => {
    const snippet = readFileSync(path, 'utf8').match(/```html\n(.*?)```/s)![1];
    await page.goto(site.serveHtml('/', snippet.replace(SERVER_ORIGIN, server.url)));
    await chat.open();
    await chat.say(message);
    await chat.confirm();
    await expect(chat.log).toContainText('Done');
    expect(await page.evaluate(expression)).toEqual(expected);
    if (!snippet.includes('undo:')) return;
    await chat.log.getByRole('button', { name: 'Undo' }).click();
    await expect.poll(() => page.evaluate(expression)).toEqual([]);
  });
