import { Hono, type Context } from 'hono';
import { html } from 'hono/html';
import type { SessionEnv } from '../sessions/sessions.ts';
import { ACCOUNTS } from '../store/accounts.ts';
import { throwHttpError } from '../store/http-error.ts';
import type { Shop } from '../store/shop.ts';
import { renderAccountPage } from './account.ts';
import { renderEmptyState, renderLayout, type View } from './layout.ts';
import { renderHomePage, renderProductPage } from './products.ts';
import { renderCartPage, renderOrdersPage } from './purchases.ts';

const sendPage = (c: Context<SessionEnv>, shop: Shop, view: View) =>
  c.html(renderLayout(view, c.var.session, c.req.path, shop.serverUrl));

export const sendErrorPage = (
  c: Context<SessionEnv>,
  shop: Shop,
  message: string,
): Response | Promise<Response> =>
  sendPage(c, shop, {
    title: 'Sorry',
    content: html`<h1>Sorry</h1>
      ${renderEmptyState(message, '/', 'Back to the shop')}`,
  });

export const createPageRoutes = (shop: Shop): Hono<SessionEnv> =>
  new Hono<SessionEnv>()
    .get('/', (c) => sendPage(c, shop, renderHomePage(shop.catalog.products)))
    .get('/products/:id', (c) =>
      sendPage(c, shop, renderProductPage(shop.catalog.getProduct(c.req.param('id')))),
    )
    .get('/cart', (c) => sendPage(c, shop, renderCartPage(c.var.session)))
    .get('/orders', (c) => {
      const { account } = c.var.session;
      return sendPage(c, shop, renderOrdersPage(account && shop.orders.listByAccount(account.id)));
    })
    .get('/account', (c) => sendPage(c, shop, renderAccountPage(c.var.session)))
    .post('/sign-in', async (c) => {
      const accountId = (await c.req.parseBody()).account;
      const account =
        ACCOUNTS.find(({ id }) => id === accountId) ?? throwHttpError(400, 'There is no such account.');
      c.var.renewSession({ account, cart: c.var.session.cart });
      return c.redirect('/', 303);
    })
    .post('/sign-out', (c) => {
      c.var.renewSession();
      return c.redirect('/', 303);
    });
