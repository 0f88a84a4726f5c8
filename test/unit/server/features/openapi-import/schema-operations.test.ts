import { expect, test } from 'vitest';
import {
  intersectSchemas,
  omitReadOnlyProperties,
} from '../../../../../server/features/openapi-import/schema-operations.ts';

test('intersectSchemas unites properties and required, and keeps the stricter bounds at every depth', () => {
  const merged = intersectSchemas(
    { properties: { count: { minimum: 5, maximum: 9 } }, required: ['count'] },
    { properties: { count: { minimum: 1, maximum: 20 }, note: {} }, required: ['note', 'count'] },
  );
  expect(merged).toEqual({
    properties: { count: { minimum: 5, maximum: 9 }, note: {} },
    required: ['count', 'note'],
  });
});

test('intersectSchemas keeps both unions', () => {
  const first = { anyOf: [{ type: 'string' }, { type: 'number' }] };
  const second = { anyOf: [{ type: 'number' }, { type: 'null' }] };
  expect(intersectSchemas(first, second)).toEqual({ ...second, allOf: [first] });
});

test('omitReadOnlyProperties also removes them from required and from nested schemas', () => {
  const item = { properties: { id: { readOnly: true }, name: {} }, required: ['id'] };
  expect(omitReadOnlyProperties({ items: item })).toEqual({ items: { properties: { name: {} } } });
});
