import { startDemo } from '../../test/support/demo.ts';
import type { ScreenshotScript } from '../screenshots.ts';

/** The tool editor, after a real test against the demo shop. */
export default (async (page, takeScreenshot) => {
  const demo = await startDemo();
  try {
    await demo.admin.put('/tools/price_check', {
      kind: 'http',
      title: 'Price check',
      description: 'What one product costs.',
      parameters: [{ name: 'product', description: 'Its name', required: true }],
      request: { method: 'GET', url: `${demo.shop.url}/api/products/{product}` },
      connection: 'shop',
      permission: 'read',
      rule: { signedIn: true },
      output: ['name', 'price'],
    });
    await page.setViewportSize({ width: 1280, height: 820 });
    await page.goto(await demo.createConsoleLink());
    await page.getByRole('link', { name: 'Price check' }).click();
    await page.getByLabel('product', { exact: true }).fill('Blue mug');
    await page.getByRole('button', { name: 'Run test' }).click();
    await page.getByRole('region', { name: 'What the model sees' }).waitFor();
    await page.setViewportSize({
      width: 1280,
      height: await page.evaluate(() => document.body.scrollHeight),
    });
    await page.mouse.move(0, 0);
    await takeScreenshot();
  } finally {
    await demo.close();
  }
}) satisfies ScreenshotScript;
