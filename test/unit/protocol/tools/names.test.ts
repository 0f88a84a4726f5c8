import { expect, test } from 'vitest';
import { getToolLabel, toSnakeCase } from '../../../../protocol/tools/names.ts';

test.each([
  [{ name: 'add_to_cart', title: 'Buy' }, 'Buy'],
  [{ name: 'add_to_cart', title: '' }, 'Add to cart'],
  [{ name: 'cart.addItem' }, 'Cart add item'],
  [{ name: '__' }, '__'],
])('getToolLabel(%j) is %s', (tool, expected) => {
  expect(getToolLabel(tool)).toBe(expected);
});

test.each([
  ['getHTTPStatus', 'get_http_status'],
  ['café.menu', 'cafe_menu'],
  ['???', ''],
])('toSnakeCase(%s) is "%s"', (text, expected) => {
  expect(toSnakeCase(text)).toBe(expected);
});
