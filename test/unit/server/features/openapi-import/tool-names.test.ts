import { expect, test } from 'vitest';
import { assignToolNames } from '../../../../../server/features/openapi-import/tool-names.ts';

test('a name comes from the operation ID, or from the method and path if the ID has no letter', () => {
  const names = assignToolNames(
    'shop',
    [
      { operation: 'GET /orders', id: 'listOrders' },
      { operation: 'POST /orders', id: '7' },
    ],
    {},
  );
  expect([...names.values()]).toEqual(['shop_list_orders', 'shop_post_orders']);
});

test('a previously imported operation keeps its name, and a new operation cannot take it', () => {
  const names = assignToolNames(
    'shop',
    [
      { operation: 'GET /new', id: 'getItem' },
      { operation: 'GET /old', id: 'renamed' },
    ],
    { shop_get_item: { operation: 'GET /old', digest: '' } },
  );
  expect(names.get('GET /old')).toBe('shop_get_item');
  expect(names.get('GET /new')).toMatch(/^shop_get_item_[0-9a-f]{6}$/);
});

test.each([
  ['its path parameter and its ID', { operation: 'GET /vets/{vetId}', id: 'findVet' }, 'shop_first_name'],
  ['its path', { operation: 'GET /v2/doctors/{id}', id: 'getVet' }, 'shop_first_name'],
  ['its path and its ID', { operation: 'GET /doctors/{id}', id: 'getDoctor' }, 'shop_get_doctor'],
])('an operation that changes %s: %j is named %s', (_, key, name) => {
  const previousTools = {
    shop_first_name: { operation: 'GET /vets/{id}', operationId: 'getVet', digest: '' },
  };
  expect([...assignToolNames('shop', [key], previousTools).values()]).toEqual([name]);
});
