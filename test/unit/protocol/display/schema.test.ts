import { expect, test } from 'vitest';
import { flattenSchema, getFieldLabels } from '../../../../protocol/display/schema.ts';

test('flattenSchema merges $ref, allOf and a nullable variant, and own keywords take precedence', () => {
  const root = {
    $defs: { base: { title: 'Base', type: 'object', properties: { id: {} }, required: ['id'] } },
  };
  const source = {
    title: 'Own',
    properties: { name: {} },
    allOf: [{ properties: { size: {} }, required: ['size'] }],
    anyOf: [{ $ref: '#/$defs/base' }, { type: 'null' }],
  };
  const schema = flattenSchema(source, root);
  expect(schema).toMatchObject({ title: 'Own', type: 'object', required: ['size', 'id'] });
  expect(Object.keys(schema.properties as object)).toEqual(['name', 'size', 'id']);
});

test('flattenSchema resolves a bounded number of references in a schema that refers to itself 2,000 times', () => {
  let readCount = 0;
  const member = {
    get $ref() {
      readCount++;
      return '#';
    },
  };
  const root = { type: 'object', allOf: Array(2_000).fill(member) };
  expect(flattenSchema(root, root).type).toBe('object');
  expect(readCount).toBeLessThan(10_000);
});

test('getFieldLabels prefers titles, and returns keys whose labels collide verbatim', () => {
  const schema = { properties: { qty: { title: 'Quantity' } } };
  expect(getFieldLabels(['qty', 'order_id', 'userName', 'user_name'], schema, schema)).toEqual([
    'Quantity',
    'Order ID',
    'userName',
    'user_name',
  ]);
});
