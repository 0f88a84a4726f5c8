// The entry of tool-test.js, which the loader fetches only for a link from the console. It starts no chat.
import type { Embed } from '../protocol/embed.ts';
import { getSiteHeaders } from './bridge/relay-headers.ts';
import { createBridge } from './bridge/bridge.ts';
import type { PageRpc } from './bridge/contract.ts';
import { waitForPageLoad } from './platform/timeouts.ts';

const NOTICE_STYLE = `all:initial;position:fixed;z-index:2147483647;inset:16px 16px auto;margin:auto;width:fit-content;
  padding:12px 16px;border-radius:10px;background:#1c1b22;color:#fff;font:15px/1.4 system-ui,sans-serif;
  box-shadow:0 0 0 1px #fff3,0 8px 24px #0004`;

/** Runs the test that the URL's fragment names. Cached loaders call it by this name. */
export async function start({ site, options }: Omit<Embed, 'root'>): Promise<void> {
  const [, secret] = /^#syncanix-test=(\w+)$/.exec(location.hash) ?? [];
  if (!secret) return;
  history.replaceState(history.state, '', location.pathname + location.search);

  const notice = document.createElement('div');
  notice.role = 'status';
  notice.style.cssText = NOTICE_STYLE;
  notice.textContent = 'Sending the Syncanix test…';
  document.documentElement.append(notice);

  // A test asks for no confirmation, so a link that reached a visitor some other way must do nothing.
  const { origin } = new URL(options.server);
  if (!document.referrer.startsWith(`${origin}/`)) {
    notice.textContent = `Nothing was sent. A test runs only when it is opened from the Syncanix console at ${origin}.`;
    return;
  }

  const lifetime = new AbortController();
  // The site has set its headers provider by then.
  await waitForPageLoad(lifetime.signal);
  const pageRpc = {
    ready: () => ({ server: options.server, origin: location.origin, tab: '', widgetUrls: [] }),
    getHeaders: (request) => getSiteHeaders(site.headersProvider, request),
    setProblem() {},
  } satisfies Partial<PageRpc>;
  const bridge = createBridge(options, pageRpc as unknown as PageRpc, () => {}, lifetime.signal);
  const isReported = await bridge.call('test', secret);
  lifetime.abort();
  notice.textContent =
    isReported === true
      ? 'The test has run. Its result is in the Syncanix console, so you can close this tab.'
      : 'This test was used already, has expired, or could not finish. Start a new one in the Syncanix console.';
}
