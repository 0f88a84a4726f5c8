// Pages that interfere with the widget as real sites do. browser/page-log.ts has what a test can read from them.
import { randomBytes } from 'node:crypto';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { getOwnProperty } from '../../protocol/json.ts';
import type { Shop } from '../store/shop.ts';
import { HOSTILE_PAGES, type HostilePage } from './pages.ts';

const renderHead = (title: string) =>
  html`<meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>${title}</title>
    <link rel="icon" href="/icon.svg" />
    <link rel="stylesheet" href="/assets/hostile.css" />`;

const INDEX_PAGE = html`<!doctype html>
  <html lang="en">
    <head>
      ${renderHead('Hostile pages')}
    </head>
    <body>
      <main>
        <a href="/">Back to the shop</a>
        <h1>Hostile pages</h1>
        <p>Each page makes life hard for the widget in one way, and lists the abilities that ran on it.</p>
        <dl>
          ${Object.entries(HOSTILE_PAGES).map(
            ([name, page]) =>
              html`<dt><a href="/hostile/${name}" lang="${page.lang ?? 'en'}">${page.title}</a></dt>
                <dd dir="auto" lang="${page.lang ?? 'en'}">${page.description}</dd>`,
          )}
        </dl>
      </main>
    </body>
  </html>`;

const renderPage = (name: string, page: HostilePage, serverUrl: string, nonce: string) =>
  html`<!doctype html>
    <html lang="${page.lang ?? 'en'}" dir="${page.lang === 'he' ? 'rtl' : 'ltr'}" data-page="${name}">
      <head>
        ${renderHead(page.title)}
        <script src="/assets/hostile.js" nonce="${nonce}"></script>
      </head>
      <body>
        <main>
          <a href="/hostile/" lang="en">All hostile pages</a>
          <h1>${page.title}</h1>
          <p>${page.description}</p>
          ${page.body}
          <h2 lang="en">Abilities that ran</h2>
          <ol id="ran"></ol>
        </main>
        <script src="${serverUrl}/widget.js" nonce="${nonce}" async></script>
      </body>
    </html>`;

export const createHostileRoutes = (shop: Pick<Shop, 'serverUrl'>): Hono =>
  new Hono()
    .on('GET', ['/hostile', '/hostile/'], (c) => c.html(INDEX_PAGE))
    .get('/hostile/:name/:route?', (c, next) => {
      const name = c.req.param('name');
      const page = getOwnProperty(HOSTILE_PAGES, name);
      if (!page) return next();
      const nonce = randomBytes(16).toString('base64');
      c.header('Content-Security-Policy', page.buildCsp?.(shop.serverUrl, nonce));
      return c.html(renderPage(name, page, shop.serverUrl, nonce));
    });
