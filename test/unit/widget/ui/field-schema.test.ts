import { expect, test } from 'vitest';
import {
  createInitialValue,
  getChoices,
  getFieldType,
  matchesVariant,
  sortFieldKeys,
} from '../../../../widget/ui/forms/field-schema.ts';

test.each([
  [{ type: ['null', 'integer'] }, undefined, 'integer'],
  [{ type: ['string', 'number'] }, 5, 'number'],
  [{ type: 'string' }, 5, 'string'],
  [{}, [], 'array'],
  [{ properties: { a: {} } }, undefined, 'object'],
  [{ items: {} }, undefined, 'array'],
  [{}, undefined, 'string'],
])('getFieldType of %j with the value %j is %s', (schema, value, expected) => {
  expect(getFieldType(schema, value)).toBe(expected);
});

test('getChoices returns undefined for a union with a variant that is not a const', () => {
  expect(getChoices({ oneOf: [{ const: 1, title: 'One' }] })).toEqual([{ value: 1, title: 'One' }]);
  expect(getChoices({ oneOf: [{ const: 1 }, { type: 'string' }] })).toBeUndefined();
});

test('matchesVariant checks the type, the required properties and their consts', () => {
  const variant = { properties: { kind: { const: 'card' } }, required: ['kind'] };
  const values = [{ kind: 'card' }, { kind: 'bank' }, {}];
  expect(values.map((value) => matchesVariant(variant, value))).toEqual([true, false, false]);
  expect([1, '1'].map((value) => matchesVariant({ type: 'integer' }, value))).toEqual([true, false]);
});

test('createInitialValue prefers provided values to defaults, and omits optional properties', () => {
  const schema = { properties: { size: { default: 'M' }, count: { default: 1 }, note: { type: 'string' } } };
  expect(createInitialValue(schema, schema, { count: 2 })).toStrictEqual({ size: 'M', count: 2 });
});

test('createInitialValue terminates on a schema that requires itself', () => {
  const schema = { type: 'object', properties: { next: { $ref: '#' } }, required: ['next'] };
  expect(JSON.stringify(createInitialValue(schema, schema)).match(/next/g)).toHaveLength(6);
});

test('only a long form puts its required fields first', () => {
  const schema = { required: ['f', 'b'] };
  expect(sortFieldKeys([...'abcdef'], schema)).toEqual([...'abcdef']);
  expect(sortFieldKeys([...'abcdefg'], schema)).toEqual([...'bfacdeg']);
});
