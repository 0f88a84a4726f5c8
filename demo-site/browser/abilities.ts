import type { Syncanix } from '../../protocol/page-api.ts';
import type { LineItemsView } from '../store/catalog.ts';
import { MAX_QUANTITY, PRODUCT_NAMES } from '../store/products.ts';
import { addToCart, callShopApi, removeFromCart, type CartItem } from './shop-api.ts';

const PAGE_PATHS = { Home: '/', Cart: '/cart', Orders: '/orders', Account: '/account' };

const product = { type: 'string', title: 'Product', enum: PRODUCT_NAMES };
const quantity = { type: 'integer', title: 'Quantity', minimum: 1, maximum: MAX_QUANTITY };

export function registerAbilities(syncanix: Syncanix): void {
  syncanix.registerAction({
    name: 'view_cart',
    title: 'View cart',
    description: 'Show what is in the cart, and its total.',
    permission: 'read',
    execute: (_, { signal }) => callShopApi('GET', '/cart', undefined, signal),
  });

  syncanix.registerAction({
    name: 'add_to_cart',
    title: 'Add to cart',
    description: 'Put a product that you want to buy in your cart.',
    inputSchema: {
      type: 'object',
      properties: { product, quantity: { ...quantity, default: 1 } },
      required: ['product'],
    },
    execute: (item: CartItem, { signal }) => addToCart(item, signal),
    undo: (item: CartItem) => removeFromCart({ quantity: 1, ...item }),
  });

  syncanix.registerAction({
    name: 'remove_from_cart',
    title: 'Remove from cart',
    description: 'Take a product out of your cart: all of it, unless you give a quantity.',
    inputSchema: { type: 'object', properties: { product, quantity }, required: ['product'] },
    execute: (item: CartItem, { signal }) => removeFromCart(item, signal),
    undo: (item: CartItem, { removed }) => addToCart({ ...item, quantity: removed }),
  });

  syncanix.registerAction({
    name: 'empty_cart',
    title: 'Empty the cart',
    description: 'Clear everything out of your cart.',
    permission: 'delete',
    confirm: 'Remove everything from your cart?',
    async preview(_, { signal }) {
      const { items, total } = await callShopApi<LineItemsView>('GET', '/cart', undefined, signal);
      return { Items: items.map(({ name, quantity }) => `${quantity} × ${name}`), Total: total };
    },
    execute: (_, { signal }) => callShopApi('DELETE', '/cart', undefined, signal),
  });

  syncanix.registerAction({
    name: 'go_to_page',
    title: 'Go to a page',
    description: 'Open another page of the shop. Signing in and out is on the account page.',
    permission: 'read',
    inputSchema: {
      type: 'object',
      properties: { page: { type: 'string', title: 'Page', enum: Object.keys(PAGE_PATHS) } },
      required: ['page'],
    },
    execute({ page }: { page: keyof typeof PAGE_PATHS }) {
      location.assign(PAGE_PATHS[page]);
      return `Opened the ${page.toLowerCase()} page.`;
    },
  });
}
