import { expect, test } from 'vitest';
import { listBaseSchemas, mergeSchemas, resolveReference } from '../../../protocol/json-schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';

const root = { $defs: { 'a/b~c': { type: 'string' } }, anyOf: [{ type: 'null' }] };

test.each([
  ['#', root],
  ['#/$defs/a~1b~0c', { type: 'string' }],
  ['#/anyOf/0', { type: 'null' }],
  ['#/$defs/missing/child', undefined],
  ['#/constructor', undefined],
  ['https://example.com/schema#/$defs', undefined],
])('resolveReference(%s) reads only own properties of the root', (reference, expected) => {
  expect(resolveReference(reference, root)).toEqual(expected);
});

test('listBaseSchemas lists the $ref target before the allOf members, and skips non-objects', () => {
  const schema = { $ref: '#/base', allOf: [{ title: 'member' }, true, null] };
  expect(listBaseSchemas(schema, (title) => ({ title }))).toEqual([{ title: '#/base' }, { title: 'member' }]);
  expect(listBaseSchemas({ $ref: 7, allOf: 'text' }, () => ({}))).toEqual([]);
});

test('mergeSchemas unites properties and required, and takes other keywords from the last member', () => {
  const merged = mergeSchemas<JsonObject>([
    { title: 'first', type: 'object', properties: { a: { type: 'string' }, b: {} }, required: ['a'] },
    { title: 'last', properties: { a: { minLength: 1 }, c: {} }, required: ['c', 'a'] },
  ]);
  // Compared as text, because the key order reaches the model.
  expect(JSON.stringify(merged)).toBe(
    '{"title":"last","type":"object","properties":{"a":{"minLength":1},"b":{},"c":{}},"required":["a","c"]}',
  );
});

test('mergeSchemas combines two definitions of a property with mergeProperty', () => {
  const members = [{ properties: { a: { type: 'string' } } }, { properties: { a: { minLength: 1 } } }];
  expect(mergeSchemas<JsonObject>(members, (earlier, later) => ({ ...earlier, ...later }))).toEqual({
    properties: { a: { type: 'string', minLength: 1 } },
  });
});

test('mergeSchemas ignores mistyped keywords, and keeps __proto__ as an own property', () => {
  const hostileSchema = JSON.parse('{"properties":{"__proto__":{"type":"string"}}}');
  const merged = mergeSchemas<JsonObject>([hostileSchema, { properties: 'text', required: true }]);
  expect(JSON.stringify(merged)).toBe('{"properties":{"__proto__":{"type":"string"}},"required":[]}');
});
