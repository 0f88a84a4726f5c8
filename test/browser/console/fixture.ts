import type { Locator, Page } from '@playwright/test';
import { test as base } from '../../support/browser.ts';
import { startDemo, type Demo } from '../../support/demo.ts';
import { signIn } from '../../support/team.ts';

export { expect } from '../../support/browser.ts';

type LocatorFactory = (name: string | RegExp) => Locator;

/** Locators for the console in one tab, by ARIA role and exact accessible name. */
export interface ConsoleDriver {
  goto: (path: string) => Promise<unknown>;
  getButton: LocatorFactory;
  getLink: LocatorFactory;
  getSwitch: LocatorFactory;
  getRegion: LocatorFactory;
  getField: (label: string) => Locator;
  /** The table row that contains an element with exactly this text. */
  getRow: (text: string) => Locator;
  alertDialog: Locator;
  dialog: Locator;
  toast: Locator;
}

export function createConsoleDriver(page: Page, url: string): ConsoleDriver {
  const createRoleLocator = (role: Parameters<Page['getByRole']>[0]) => (name: string | RegExp) =>
    page.getByRole(role, { name, exact: true });
  return {
    goto: (path: string) => page.goto(url + path),
    getButton: createRoleLocator('button'),
    getLink: createRoleLocator('link'),
    getSwitch: createRoleLocator('switch'),
    getRegion: createRoleLocator('region'),
    getField: (label: string) =>
      page.getByLabel(label, { exact: true }).and(page.locator('input, select, textarea')),
    getRow: (text: string) => page.getByRole('row').filter({ has: page.getByText(text, { exact: true }) }),
    alertDialog: page.getByRole('alertdialog'),
    dialog: page.getByRole('dialog'),
    toast: page.locator('.toast'),
  };
}

/** `ui` is an owner's console on the empty `server`, and `shopUi` one on the `demo`. */
export const test = base.extend<{ ui: ConsoleDriver; demo: Demo; shopUi: ConsoleDriver }>({
  async ui({ page, server }, use) {
    await signIn(page.context(), server);
    await use(createConsoleDriver(page, server.url));
  },
  async demo({ model, commandMode }, use) {
    const demo = await startDemo({ env: commandMode ? {} : model.env });
    await use(demo);
    await demo.close();
  },
  async shopUi({ page, demo }, use) {
    await signIn(page.context(), demo.server);
    await use(createConsoleDriver(page, demo.server.url));
  },
});

export const createHttpTool = (overrides: object = {}): Record<string, unknown> => ({
  kind: 'http',
  description: 'A tool.',
  request: { method: 'GET', url: '/api/thing' },
  ...overrides,
});
