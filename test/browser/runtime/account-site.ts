// A site with a sign-in, and what tests read back from its tabs.
import type { Page } from '@playwright/test';
import type { Site } from '../../support/browser.ts';
import { signToken } from '../../support/server.ts';
import { ABILITIES_SCRIPT } from './pages.ts';

/** How a site tells the widget about its user. `embedded` puts the JWT into the markup, so it goes stale with the page. */
export interface Integration {
  userKey: boolean;
  token?: 'fetched' | 'embedded';
}

export const INTEGRATIONS: Record<string, Integration> = {
  'data-user': { userKey: true },
  'data-user and a fetched token': { userKey: true, token: 'fetched' },
  'data-user and an embedded token': { userKey: true, token: 'embedded' },
  'a fetched token': { userKey: false, token: 'fetched' },
  'an embedded token': { userKey: false, token: 'embedded' },
};

export interface AccountSite {
  /** The signed-in user, empty for a guest. */
  user: string;
  setUser(user: string): Promise<void>;
  /** Renders a page for the current user, and returns its URL. */
  renderPage(script?: string): string;
}

/** Each page has its own URL, so Back finds it in the HTTP cache as it was rendered. */
export function createAccountSite(site: Site, { userKey, token }: Integration): AccountSite {
  let jwt = '';
  let pageCount = 0;
  site.addRoute('/token', (_, response) => response.writeHead(200, { 'cache-control': 'no-store' }).end(jwt));

  const account = {
    user: '',
    async setUser(user: string) {
      account.user = user;
      jwt = user && (await signToken({ sub: user }));
    },
    renderPage(script = '') {
      const provider = token === 'fetched' ? `(await fetch('/token')).text()` : `'${jwt}'`;
      return site.servePage(
        {
          attributes: userKey ? `data-user="${account.user}"` : '',
          script: `${ABILITIES_SCRIPT} ${token ? `syncanix.setTokenProvider(async () => ${provider});` : ''} ${script}`,
          headers: { 'cache-control': 'private, no-cache' },
        },
        `/page-${++pageCount}`,
      );
    },
  };
  return account;
}

/** An expression for all the text in the widget, hidden elements and the input included. */
export const WIDGET_TEXT = `((root) => root ? root.textContent + ' ' + (root.querySelector('textarea')?.value ?? '') : '')(
  document.querySelector('syncanix-widget')?.shadowRoot)`;

export const readWidgetText = (page: Page): Promise<string> => page.evaluate(WIDGET_TEXT);

/** Runs `request` on the widget's IndexedDB object store, which it has as `store`. */
export const queryVisitorStore = (page: Page, request: string): Promise<any> =>
  page.evaluate(`new Promise((resolve) => {
    const opening = indexedDB.open('syncanix');
    opening.onupgradeneeded = () => opening.result.createObjectStore('visitors');
    opening.onsuccess = () => {
      const store = opening.result.transaction('visitors', 'readwrite').objectStore('visitors');
      const request = ${request};
      store.transaction.oncomplete = () => resolve(request.result);
      opening.result.close();
    };
  })`);

/** Everything that this tab can read from IndexedDB, localStorage and sessionStorage, as JSON. */
export const readBrowserStorage = async (page: Page): Promise<string> =>
  JSON.stringify([
    await queryVisitorStore(page, 'store.getAll()'),
    await page.evaluate('[{ ...localStorage }, { ...sessionStorage }]'),
  ]);
