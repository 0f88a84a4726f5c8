import { startDemo } from '../../test/support/demo.ts';
import type { ScreenshotScript } from '../screenshots.ts';

/** /tools, with the demo shop's tools. */
export default (async (page, takeScreenshot) => {
  const demo = await startDemo();
  try {
    await page.setViewportSize({ width: 1280, height: 820 });
    await page.goto(await demo.createConsoleLink());
    await page.getByRole('switch', { name: 'Kill switch' }).waitFor();
    await page.getByRole('table').waitFor();
    await takeScreenshot();
  } finally {
    await demo.close();
  }
}) satisfies ScreenshotScript;
