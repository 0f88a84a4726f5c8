import { expect, test } from 'vitest';
import { Cart } from '../../../demo-site/store/cart.ts';
import { createCatalog } from '../../../demo-site/store/catalog.ts';
import { createOrderStore } from '../../../demo-site/store/orders.ts';

test('a cart checks the stock against its total quantity of a product', () => {
  const teapot = createCatalog().getProduct('green teapot');
  const cart = new Cart();
  cart.add(teapot, 2);
  expect(() => cart.add(teapot, 2)).toThrow('only 3 in stock');
  expect(cart.itemCount).toBe(2);
});

test('a cart returns the quantity that it removed, which Undo adds back', () => {
  const mug = createCatalog().getProduct('blue-mug');
  const cart = new Cart();
  cart.add(mug, 3);
  expect([cart.remove(mug, 1), cart.remove(mug, 5)]).toEqual([1, 2]);
  expect(cart.lines).toEqual([]);
});

test('an order changes the stock only if all of its lines are in stock', () => {
  const catalog = createCatalog();
  const orders = createOrderStore(catalog);
  const mugs = { product: catalog.getProduct('blue-mug'), quantity: 2 };
  const plates = { product: catalog.getProduct('dinner-plate'), quantity: 1 };
  expect(() => orders.placeOrder('customer', [mugs, plates])).toThrow('sold out');
  expect(mugs.product.stock).toBe(24);
  orders.placeOrder('customer', [mugs]);
  expect(mugs.product.stock).toBe(22);
});

test('only an order that is being packed can be expedited', () => {
  const orders = createOrderStore(createCatalog());
  expect(orders.expediteOrder('pro', 1044).shipping).toBe('Express');
  expect(() => orders.expediteOrder('pro', 1043)).toThrow('no longer being packed');
});
