// Makes docs/images/NAME.png from each scripts/screenshots/NAME.ts, against the build. Name some to make only those.
import { readdir } from 'node:fs/promises';
import { chromium, type Page } from '@playwright/test';
import { getLaunchOptions } from '../test/support/chromium.ts';

/** A file's default export. It prepares the page, calls `takeScreenshot`, and stops what it started. */
export type ScreenshotScript = (page: Page, takeScreenshot: () => Promise<unknown>) => Promise<void>;

const selectedNames = process.argv.slice(2);
const allNames = (await readdir('scripts/screenshots')).map((file) => file.replace(/\.ts$/, ''));
const browser = await chromium.launch(getLaunchOptions());
try {
  for (const name of selectedNames.length ? selectedNames : allNames) {
    const { default: runScript } = (await import(`./screenshots/${name}.ts`)) as {
      default: ScreenshotScript;
    };
    const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, deviceScaleFactor: 2 });
    const path = `docs/images/${name}.png`;
    await runScript(page, () => page.screenshot({ path, animations: 'disabled' }));
    await page.close();
    console.log(path);
  }
} finally {
  await browser.close();
}
