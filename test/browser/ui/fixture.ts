import { startShop } from '../../../demo-site/start.ts';
import { expect, test as base } from '../../support/browser.ts';

export const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };

/** A streamed model reply whose deltas the test writes. */
export function createManualReply() {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  // Not awaited: these resolve only once the mock model reads the stream.
  return { text: readable, write: (delta) => void writer.write(delta), end: () => void writer.close() };
}

/** Drives the widget on one of the demo's hostile pages. It locates by CSS parts, which are language-independent. */
export const test = base.extend<any>({
  async chat({ page, server }, use) {
    const shop = await startShop({ serverUrl: server.url });
    const panel = page.locator('[part=panel]');
    const input = panel.locator('[part=composer] textarea');
    const visit = (name = 'plain') => page.goto(`${shop.url}/hostile/${name}`);
    await use({
      panel,
      input,
      visit,
      log: panel.getByRole('log'),
      dialogs: panel.getByRole('alertdialog'),
      getButton: (name, within = panel) => within.getByRole('button', { name, exact: true }),
      async open(name?) {
        await visit(name);
        await page.locator('[part=launcher]').click();
        await expect(panel.locator('.greeting')).toBeVisible();
      },
      async say(text) {
        await input.fill(text);
        await input.press('Enter');
      },
      getPageLog: () => page.evaluate('window.hostile'),
    });
    await page.close();
    await shop.close();
  },
});

export { expect };
