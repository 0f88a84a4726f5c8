// Playwright fixtures. They serve dist/, so run `npm run build` first.
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { test as base, expect, type Browser, type BrowserContext, type Page } from '@playwright/test';
import { startBackend, type ReceivedRequest } from './http.ts';
import { startModel, type MockModel } from './model.ts';
import { startTestServer, type TestServer } from './server.ts';

export { expect };

export interface HostPage {
  /** Runs once the widget's API has loaded, with `syncanix` in scope. */
  script?: string;
  /** Attributes for the widget's script tag, such as `data-user="a"`. Null omits the tag. */
  attributes?: string | null;
  head?: string;
  body?: string;
  lang?: string;
  headers?: OutgoingHttpHeaders;
}

type RouteHandler = (request: ReceivedRequest, response: ServerResponse) => unknown;

const renderHostPage = (
  serverUrl: string,
  { script, attributes = '', head = '', body = '', lang = 'en' }: HostPage,
) =>
  `<!doctype html><html lang="${lang}"><head><meta charset="utf-8"><title>Host</title>
  <meta name="viewport" content="width=device-width, initial-scale=1">${head}</head>
  <body><main><h1>Host</h1>${body}</main>
  ${attributes === null ? '' : `<script src="${serverUrl}/widget.js" ${attributes} async></script>`}
  ${script ? `<script>(window.syncanix ||= []).push((syncanix) => {${script}\n});</script>` : ''}</body></html>`;

/** Starts a host site on its own loopback origin. Its pages load the widget from `serverUrl`. */
export async function startSite(serverUrl: string) {
  const routes = new Map<string, RouteHandler>();
  const backend = await startBackend((request, response) => {
    const handler = routes.get(request.url.split('?')[0]!);
    return handler ? handler(request, response) : response.writeHead(204).end();
  });
  function addRoute(path: string, handler: RouteHandler): string {
    routes.set(path, handler);
    return backend.url + path;
  }
  const serveHtml = (path: string, text: string, headers: OutgoingHttpHeaders = {}) =>
    addRoute(path, (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(text),
    );
  return {
    ...backend,
    /** These three methods return the URL that they serve. */
    addRoute,
    serveHtml,
    servePage: (page: HostPage = {}, path = '/') =>
      serveHtml(path, renderHostPage(serverUrl, page), page.headers),
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/** Locators and actions for the widget in one tab. */
export function createChatDriver(page: Page) {
  const launcher = page.getByRole('button', { name: 'Open assistant' });
  const input = page.getByRole('textbox', { name: 'Message' });
  const dialog = page.getByRole('alertdialog');
  return {
    launcher,
    input,
    dialog,
    log: page.getByRole('log', { name: 'Conversation' }),
    getCard: (title: string) => page.getByRole('group', { name: title }),
    /** Resolves once the server's setup has arrived. */
    async open() {
      await launcher.click();
      await expect(page.getByText(/^(AI assistant|Command mode)/).first()).toBeVisible();
      await expect(page.getByText('Connecting…')).toHaveCount(0);
    },
    async say(text: string) {
      await input.fill(text);
      await input.press('Enter');
    },
    confirm: () => dialog.getByRole('button', { name: 'Confirm' }).click(),
    cancel: () => dialog.getByRole('button', { name: 'Cancel' }).click(),
  };
}

interface Fixtures {
  /** `test.use({ commandMode: true })` starts the server without a model. */
  commandMode: boolean;
  model: MockModel;
  server: TestServer;
  site: Site;
  chat: ReturnType<typeof createChatDriver>;
  /** Uncaught errors in any tab. A test fails unless this is empty at its end. */
  pageErrors: Error[];
}

const useResource = async <T extends { close(): unknown }>(
  starting: Promise<T>,
  use: (resource: T) => Promise<void>,
) => {
  const resource = await starting;
  await use(resource);
  await resource.close();
};

/** Chromium ignores the close of a tab whose navigation is committing, and closing its context then hangs. */
async function closeTabs(browser: Browser, context: BrowserContext) {
  const devtools = await browser.newBrowserCDPSession();
  await expect
    .poll(
      async () => {
        const { targetInfos } = await devtools.send('Target.getTargets', { filter: [{ type: 'page' }] });
        // A tab may have closed since it was listed.
        await Promise.allSettled(
          targetInfos.map(({ targetId }) => devtools.send('Target.closeTarget', { targetId })),
        );
        return context.pages().length;
      },
      { intervals: [25] },
    )
    .toBe(0);
  await devtools.detach();
}

export const test = base.extend<Fixtures>({
  async context({ browser, context }, use) {
    await use(context);
    await closeTabs(browser, context);
  },
  commandMode: [false, { option: true }],
  model: ({}, use) => useResource(startModel(), use),
  server: ({ model, commandMode }, use) =>
    useResource(startTestServer({ env: commandMode ? {} : model.env }), use),
  site: ({ server }, use) => useResource(startSite(server.url), use),
  chat: ({ page }, use) => use(createChatDriver(page)),
  pageErrors: [
    async ({ context }, use) => {
      const errors: Error[] = [];
      context.on('weberror', (error) => errors.push(error.error()));
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
});
