import { expect, test } from 'vitest';
import { parseJsonText, validateObject } from '../../../../console/forms/json-text.ts';

test('blank text parses as null, and is not validated', () => {
  expect(parseJsonText(' \n', validateObject)).toEqual({ value: null });
});

test('a syntax error reports its line', () => {
  expect(parseJsonText('{\n"a": }').error?.message).toBe('Line 2: Not valid JSON (value expected)');
});

test.each([
  [['a', 'b'], '7'],
  [['a', 'missing'], '{ "b": 7 }'],
])('a validation error at %j is located at %s', (path, expectedExcerpt) => {
  const text = '{ "a": { "b": 7 } }';
  const { value, error } = parseJsonText(text, () => ({ path, message: 'Invalid' }));
  expect(value).toBeUndefined();
  expect(text.slice(error?.start, error?.end)).toBe(expectedExcerpt);
});
