import { expect, test } from 'vitest';
import { type Comparison, evaluateRule } from '../../../protocol/rules.ts';

test.each<[Comparison['op'], unknown, boolean]>([
  ['in', [42, 43], true],
  ['in', ['42'], true],
  ['in', ['042', 4], false],
  ['eq', 42, true],
  ['ne', 42, false],
  ['ne', '42', false],
  ['startsWith', '4', true],
  ['contains', 2, true],
  ['lt', 100, true],
  ['gt', 9, true],
])('sub %s %j is %j for user 42, whether the claim is a string or an integer', (op, value, expected) => {
  for (const sub of ['42', 42])
    expect(evaluateRule({ claim: 'sub', op, value }, { claims: { sub }, context: {} })).toBe(expected);
});

test('only the sub claim is coerced, and comparing a non-numeric sub with a number evaluates to undefined', () => {
  const visitor = { claims: { sub: 'abc', org: '42' }, context: { sub: '42' } };
  expect(evaluateRule({ claim: 'org', op: 'eq', value: 42 }, visitor)).toBe(false);
  expect(evaluateRule({ context: 'sub', op: 'eq', value: 42 }, visitor)).toBe(false);
  expect(evaluateRule({ claim: 'sub', op: 'lt', value: 100 }, visitor)).toBeUndefined();
});
