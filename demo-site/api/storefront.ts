// The API that the shop's own pages use. The assistant's browser-run tools call it with the same cookie.
import { Hono } from 'hono';
import { requireAccount, type SessionEnv } from '../sessions/sessions.ts';
import { toLineItemsView, formatPrice } from '../store/catalog.ts';
import { toOrderView } from '../store/orders.ts';
import type { Shop } from '../store/shop.ts';
import { CartItem, OrderId, parseInput, parseBody, Quantity } from './input.ts';
import { signVisitorToken } from './tokens.ts';

export const createStorefrontRoutes = ({ catalog, orders, secrets }: Shop): Hono<SessionEnv> =>
  new Hono<SessionEnv>()
    .get('/token', async (c) => {
      const { account } = c.var.session;
      return c.json({ token: account ? await signVisitorToken(account, secrets.identity) : null });
    })
    .get('/products', (c) =>
      c.json(catalog.products.map(({ name, priceCents }) => ({ name, price: formatPrice(priceCents) }))),
    )
    .get('/products/:product', (c) => {
      const { name, priceCents, description } = catalog.getProduct(c.req.param('product'));
      return c.json({ name, price: formatPrice(priceCents), description });
    })
    .get('/cart', (c) => c.json(toLineItemsView(c.var.session.cart.lines)))
    .delete('/cart', (c) => {
      c.var.session.cart.clear();
      return c.json(toLineItemsView([]));
    })
    .post('/cart/items', async (c) => {
      const { product, quantity } = await parseBody(CartItem, c.req);
      c.var.session.cart.add(catalog.getProduct(product), quantity);
      return c.json(toLineItemsView(c.var.session.cart.lines));
    })
    .delete('/cart/items/:product', (c) => {
      const { cart } = c.var.session;
      const quantity = c.req.query('quantity');
      const maxQuantity = quantity === undefined ? undefined : parseInput(Quantity, Number(quantity));
      const removed = cart.remove(catalog.getProduct(c.req.param('product')), maxQuantity);
      return c.json({ removed, ...toLineItemsView(cart.lines) });
    })
    .get('/orders', (c) => c.json(orders.listByAccount(requireAccount(c).id).map(toOrderView)))
    .get('/orders/:id', (c) =>
      c.json(
        toOrderView(orders.getOrder(requireAccount(c).id, parseInput(OrderId, Number(c.req.param('id'))))),
      ),
    )
    .post('/orders', (c) => {
      const { cart } = c.var.session;
      const order = orders.placeOrder(requireAccount(c).id, cart.lines);
      cart.clear();
      return c.json(toOrderView(order), 201);
    });
