// The main story in Firefox, against the build. Playwright can't drive a stock Firefox, so this uses Puppeteer.
import assert from 'node:assert/strict';
import { expect as baseExpect } from '@playwright/test';
import { launch } from 'puppeteer-core';
import { findOnPath } from '../support/chromium.ts';
import { startDemo } from '../support/demo.ts';

const executablePath = findOnPath('firefox-esr', 'firefox');
assert(executablePath, 'Neither firefox-esr nor firefox is on PATH.');

const expect = baseExpect.configure({ timeout: 30_000 });
const DIALOG = '>>> [role=alertdialog]';
const LOG = '>>> [role=log]';

const demo = await startDemo();
const browser = await launch({
  browser: 'firefox',
  executablePath,
  defaultViewport: { width: 1280, height: 800 },
});
try {
  const page = await browser.newPage();
  const errors: unknown[] = [];
  page.on('pageerror', (error) => errors.push(error));
  const pollText = (selector: string) =>
    expect.poll(() =>
      page.$$eval(selector, (elements) => elements.map((element) => element.textContent).join()),
    );
  async function sendMessage(text: string) {
    await page.locator('>>> textarea').click();
    await page.keyboard.type(`${text}\n`);
  }

  await page.goto(`${demo.shop.url}/account`);
  await Promise.all([page.waitForNavigation(), page.click('button[value=customer]')]);
  await page.locator('>>> [part=launcher]').click();

  await sendMessage('two blue mugs');
  await pollText(`${DIALOG} dd`).toBe('Blue mug,2');
  await pollText('#cart-count').toBe('0');
  await page.locator('>>> [part=confirm][aria-disabled=false]').click({ count: 2 });
  await pollText('#cart-count').toBe('2');

  await sendMessage('where is order 1042');
  await pollText(LOG).toContain('At the local depot');
  await sendMessage('is the blue mug in stock');
  await pollText(LOG).toMatch(/Available\s*24/);
  // Had the page sent them, it would mean that the worker did not start.
  const pageRequestUrls = await page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => name),
  );
  expect(pageRequestUrls.join()).not.toMatch(/\/api\/orders|\/mcp\b(?!-)/);

  await sendMessage('two blue mugs');
  await pollText(DIALOG).toContain('Add to cart');
  const owner = await browser.newPage();
  await owner.goto(await demo.createConsoleLink());
  await owner.locator('::-p-aria([name="Kill switch"][role="switch"])').click();
  await pollText(DIALOG).toBe('');
  await pollText(LOG).toContain('Not allowed');

  await page.bringToFront();
  await page.reload();
  await pollText('#cart-count').toBe('2');
  await pollText(LOG).toContain('Not allowed');
  expect(errors).toEqual([]);
  console.log(`The story passes in ${await browser.version()}.`);
} finally {
  await browser.close();
  await demo.close();
}
