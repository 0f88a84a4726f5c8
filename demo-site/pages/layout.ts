import { html } from 'hono/html';
import type { Session } from '../sessions/sessions.ts';

export type Markup = ReturnType<typeof html>;

export interface View {
  title: string;
  content: Markup;
}

/** A POST form with the session's CSRF token. */
export const renderForm = (session: Session, action: string, content: Markup): Markup =>
  html`<form method="post" action="${action}">
    <input type="hidden" name="csrf" value="${session.csrfToken}" />${content}
  </form>`;

function renderHeader(session: Session, path: string) {
  const { account, cart } = session;
  const renderLink = (href: string, label: string | Markup) =>
    html`<a href="${href}" aria-current="${href === path ? 'page' : 'false'}">${label}</a>`;
  return html`<header>
    <a class="brand" href="/">Kiln &amp; Kettle</a>
    <nav aria-label="Main">
      ${renderLink('/', 'Shop')} ${renderLink('/orders', 'Orders')}
      ${renderLink('/cart', html`Cart <span id="cart-count" class="count">${cart.itemCount}</span>`)}
      ${renderLink('/account', account?.name ?? 'Sign in')}
    </nav>
  </header>`;
}

const CALL_PANEL = html`<details id="calls">
  <summary>Call paths <span class="count">0</span></summary>
  <p>Each call that the assistant makes shows up here, with the way that it travels and its states.</p>
  <ol></ol>
</details>`;

/** The whole page. Its `widget.js` script tag is all that embeds the assistant. */
export const renderLayout = (
  { title, content }: View,
  session: Session,
  path: string,
  serverUrl: string,
): Markup =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="csrf-token" content="${session.csrfToken}" />
        <title>${title} · Kiln &amp; Kettle</title>
        <link rel="icon" href="/icon.svg" />
        <link rel="stylesheet" href="/assets/shop.css" />
        <script src="/assets/shop.js" defer></script>
        <script src="${serverUrl}/widget.js" data-user="${session.account?.id}" async></script>
      </head>
      <body>
        ${renderHeader(session, path)}
        <main>${content}</main>
        <footer>
          <p id="notice" role="status"></p>
          <p>A demo shop for Syncanix. Nothing is really sold.</p>
          <a href="${serverUrl}/tools">Owner’s console</a>
          <a href="/api/openapi.json">OpenAPI document</a>
          <a href="/hostile/">Hostile pages</a>
          ${CALL_PANEL}
        </footer>
      </body>
    </html>`;

export const renderEmptyState = (text: string, href: string, action: string): Markup =>
  html`<div class="empty">
    <p>${text}</p>
    <a class="button primary" href="${href}">${action}</a>
  </div>`;
