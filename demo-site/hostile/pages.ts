import { html } from 'hono/html';

export interface HostilePage {
  title: string;
  description: string;
  body?: ReturnType<typeof html>;
  lang?: string;
  buildCsp?: (serverUrl: string, nonce: string) => string;
}

const buildStrictCsp = (serverUrl: string, scriptSources: string) =>
  `default-src 'none'; img-src 'self'; style-src 'self'; connect-src 'self' ${serverUrl}; script-src ${scriptSources}`;
const buildHostListCsp = (serverUrl: string) => buildStrictCsp(serverUrl, `'self' ${serverUrl}`);

const DIALOG_CONTENT = html`<h2 id="dialog-title">The site’s dialog</h2>
  <label>Coupon <input /></label>
  <button data-close>Close dialog</button>`;

export const HOSTILE_PAGES: Record<string, HostilePage> = {
  plain: { title: 'Plain', description: 'Nothing unusual, for comparison with the other pages.' },
  'loud-css': {
    title: 'Loud CSS',
    description: 'A 10 px root font, and !important rules for every button, div and custom element.',
    body: html`<div id="sample">A div</div>
      <button>A button</button>`,
  },
  'csp-hosts': {
    title: 'CSP by host list',
    description: 'Only this origin, the assistant’s origin and blob workers. No inline styles and no eval.',
    buildCsp: (serverUrl) => `${buildHostListCsp(serverUrl)}; worker-src blob:`,
  },
  'csp-nonce': {
    title: 'CSP by nonce',
    description: 'Only scripts that carry this response’s nonce.',
    buildCsp: (serverUrl, nonce) => `${buildStrictCsp(serverUrl, `'nonce-${nonce}'`)}; worker-src blob:`,
  },
  'csp-trusted-types': {
    title: 'CSP with Trusted Types',
    description: 'Trusted Types are required, and no policy may be created.',
    buildCsp: (serverUrl) =>
      `${buildHostListCsp(serverUrl)}; worker-src blob:; require-trusted-types-for 'script'; trusted-types 'none'`,
  },
  'csp-no-workers': {
    title: 'CSP without blob workers',
    description: 'Only this origin and the assistant’s origin, so a blob worker is refused.',
    buildCsp: buildHostListCsp,
  },
  'greedy-keys': {
    title: 'Greedy key handlers',
    description:
      'Every key that is not typed into one of the page’s own fields is a shortcut, and / jumps to search.',
    body: html`<label>Search <input id="search" type="search" /></label>`,
  },
  'focus-trap': {
    title: 'Scripted focus trap',
    description: 'The ability open_dialog opens a dialog whose script pulls focus back whenever it leaves.',
    body: html`<button data-open>Open dialog</button>
      <div id="dialog" class="backdrop" hidden>
        <div role="dialog" aria-modal="true" aria-labelledby="dialog-title">${DIALOG_CONTENT}</div>
      </div>`,
  },
  'native-modal': {
    title: 'Native modal',
    description: 'The ability open_dialog calls showModal(), which makes the rest of the page inert.',
    body: html`<button data-open>Open dialog</button>
      <dialog id="dialog" aria-labelledby="dialog-title">${DIALOG_CONTENT}</dialog>`,
  },
  router: {
    title: 'Single-page router',
    description: 'Routes change with pushState, and each route registers and removes its own abilities.',
    body: html`<nav>
        <a href="/hostile/router/inbox" data-route="inbox">Inbox</a>
        <a href="/hostile/router/settings" data-route="settings">Settings</a>
      </nav>
      <h2 id="route">Inbox</h2>`,
  },
  'body-swap': {
    title: 'Body swap',
    description: 'The body is replaced by a fresh copy, and its script tags run again.',
    body: html`<button data-swap>Swap the body</button>`,
  },
  hebrew: {
    title: 'עברית',
    description: 'דף מימין לשמאל. איפה ההזמנה AB-1042?',
    lang: 'he',
  },
};
