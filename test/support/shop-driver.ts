import type { Page } from '@playwright/test';
import { createChatDriver } from './browser.ts';

/** Locators and actions for the demo shop and its widget. */
export function createShopDriver(page: Page, shopUrl: string) {
  const chat = createChatDriver(page);
  const getButton = (name: string) => page.getByRole('button', { name, exact: true });
  return {
    ...chat,
    getButton,
    cartCount: page.locator('#cart-count'),
    /** Locates the last call card with `title`. */
    getCard: (title: string) => chat.getCard(title).last(),
    async signIn(account: 'Customer' | 'Pro customer') {
      await page.goto(`${shopUrl}/account`);
      await getButton(`Sign in as ${account}`).click();
      await page.waitForURL(`${shopUrl}/`);
    },
  };
}
