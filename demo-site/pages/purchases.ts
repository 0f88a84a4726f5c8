import { html } from 'hono/html';
import type { Session } from '../sessions/sessions.ts';
import { formatPrice, formatTotal, type LineItem } from '../store/catalog.ts';
import type { Order } from '../store/orders.ts';
import { renderEmptyState, type Markup, type View } from './layout.ts';
import { renderProductImage } from './product-images.ts';

const renderLineItems = (lines: LineItem[], renderAction?: (name: string) => Markup) =>
  html`<ul class="lines">
      ${lines.map(
        ({ product, quantity }) =>
          html`<li>
            ${renderProductImage(product.id)}
            <div>
              <a href="/products/${product.id}">${product.name}</a>
              <span class="muted">${quantity} × ${formatPrice(product.priceCents)}</span>
            </div>
            ${renderAction?.(product.name)}
          </li>`,
      )}
    </ul>
    <p class="total">Total <strong>${formatTotal(lines)}</strong></p>`;

const renderRemoveButton = (name: string) =>
  html`<button data-remove="${name}" aria-label="Remove ${name}">Remove</button>`;

export const renderCartPage = ({ cart, account }: Session): View => ({
  title: 'Cart',
  content: html`<h1>Your cart</h1>
    ${
      cart.itemCount
        ? html`<section class="sheet">
            ${renderLineItems(cart.lines, renderRemoveButton)}
            ${
              account
                ? html`<button class="primary" data-order>Place order</button>`
                : html`<a class="button primary" href="/account">Sign in to order</a>`
            }
          </section>`
        : renderEmptyState('Your cart is empty.', '/', 'Browse the shop')
    }`,
});

const renderOrder = ({ id, status, location, shipping, lines, refundedCents }: Order) =>
  html`<section class="sheet" aria-labelledby="order-${id}">
    <span class="status" data-status="${status}">${status}</span>
    <h2 id="order-${id}">Order ${id}</h2>
    <p class="muted">
      ${location} · ${shipping} shipping${refundedCents ? ` · ${formatPrice(refundedCents)} refunded` : ''}
    </p>
    ${renderLineItems(lines)}
  </section>`;

export const renderOrdersPage = (orders: Order[] | undefined): View => ({
  title: 'Orders',
  content: html`<h1>Your orders</h1>
    ${orders?.map(renderOrder) ?? renderEmptyState('Sign in to see your orders.', '/account', 'Choose an account')}`,
});
