import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  getValueType,
  requiresSignIn,
  parseMatchValue,
  inferValue,
  toRuleForm,
  toRule,
  withSignIn,
  type AttributeMatch,
} from '../../../../../console/features/availability/rule-form.ts';
import { describeRule } from '../../../../../console/features/availability/describe-rule.ts';
import type { Rule } from '../../../../../protocol/rules.ts';
import { findRuleProblem } from '../../../../../protocol/tools/rule.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { anyRule, comparison, leaf } from '../../../../support/rule-arbitraries.ts';

const PROPERTY_OPTIONS = { seed: 1, numRuns: getRunCount(2_000) };

/** Returns the conjuncts of `rule`, normalized for order and for the default `value` of `exists`. */
const getConditions = (rule: Rule | null) =>
  new Set(
    (!rule ? [] : 'and' in rule ? rule.and : [rule]).map((part) =>
      JSON.stringify(part).replace('"exists","value":true', '"exists"'),
    ),
  );

test('every rule that has a form survives a round trip through it', async () => {
  let formCount = 0;
  await fc.assert(
    fc.property(
      fc.oneof(anyRule, leaf, fc.record({ and: fc.array(leaf, { minLength: 1, maxLength: 4 }) })),
      (rule: Rule) => {
        const form = toRuleForm(rule);
        if (!form) return;
        formCount++;
        expect(getConditions(toRule(form))).toEqual(getConditions(rule));
      },
    ),
    PROPERTY_OPTIONS,
  );
  expect(formCount).toBeGreaterThan(getRunCount(400));
});

test.each<Rule>([
  { or: [{ signedIn: true }] },
  { not: { signedIn: true } },
  { signedIn: false },
  { and: [{ scopes: ['a'] }, { scopes: ['b'] }] },
])('toRuleForm returns undefined for %j', (rule) => expect(toRuleForm(rule)).toBeUndefined());

test('withSignIn preserves every other condition', async () => {
  await fc.assert(
    fc.property(anyRule, (rule) => {
      const signInRule = withSignIn(rule, true);
      expect(requiresSignIn(signInRule)).toBe(true);
      expect(getConditions(signInRule)).toEqual(getConditions(rule).add('{"signedIn":true}'));
    }),
    PROPERTY_OPTIONS,
  );
  expect(withSignIn({ and: [{ signedIn: true }, { scopes: ['a'] }] }, false)).toEqual({ scopes: ['a'] });
  expect(withSignIn({ signedIn: true }, false)).toBeNull();
});

test.each([
  ['eq', ' pro ', 'pro'],
  ['eq', '5', 5],
  ['eq', '"5"', '5'],
  ['eq', '007', '007'],
  ['eq', 'false', false],
  ['eq', '9007199254740993', '9007199254740993'],
  ['startsWith', '44', '44'],
  ['in', 'pro, 5,', ['pro', 5]],
  ['in', '"a, b", "c"', ['a, b', 'c']],
] as const)('for %s, the value inferred from %s is %j', (op, input, expected) =>
  expect(inferValue(op, input)).toEqual(expected),
);

test.each<[Partial<AttributeMatch>, string, unknown]>([
  [{ name: 'sub', op: 'in', value: '42, 43' }, 'text', ['42', '43']],
  [{ name: 'sub', value: '1.50', type: 'number' }, 'text', '1.50'],
  [{ name: 'sub', op: 'lt', value: '100' }, 'number', 100],
  [{ name: 'sub', source: 'context', value: '42' }, 'number', 42],
  [{ op: 'in', value: '42, 43' }, 'number', [42, 43]],
  [{ op: 'in', value: '42, "a, b", 43', type: 'text' }, 'text', ['42', 'a, b', '43']],
  [{ op: 'in', value: '01234, 12345' }, 'text', ['01234', '12345']],
  [{ op: 'in', value: '"a", 5', type: 'json' }, 'json', ['a', 5]],
  [{ value: 'true' }, 'boolean', true],
  [{ value: 'true', type: 'text' }, 'text', 'true'],
  [{ value: 'pro', type: 'number' }, 'number', undefined],
  [{ value: '{ a', type: 'json' }, 'json', undefined],
])('the match %j has the type %s and the value %j', (fields, type, expected) => {
  const match: AttributeMatch = { source: 'claim', name: 'org', op: 'eq', value: '', ...fields };
  expect([getValueType(match), parseMatchValue(match)]).toEqual([type, expected]);
});

test('every valid comparison with a trimmed name has a form', async () => {
  await fc.assert(
    fc.property(
      comparison.filter(
        (candidate) => !findRuleProblem(candidate, true) && !JSON.stringify(candidate).includes(' padded'),
      ),
      (rule) => {
        expect(toRuleForm(rule as Rule)).toBeDefined();
      },
    ),
    PROPERTY_OPTIONS,
  );
});

test('a stored numeric sub is displayed as a string, which is how it is compared', () => {
  const rule: Rule = { claim: 'sub', op: 'in', value: [42, 43] };
  expect(toRule(toRuleForm(rule)!)).toEqual({ ...rule, value: ['42', '43'] });
  expect(describeRule(rule)).toBe('Claim sub is one of ["42","43"]');
});

test('describeRule parenthesizes nested groups', () => {
  const rule: Rule = {
    and: [
      { signedIn: true },
      { or: [{ scopes: ['a', 'b'], match: 'any' }, { not: { context: 'seats', op: 'gt', value: 5 } }] },
    ],
  };
  expect(describeRule(rule)).toBe(
    'Signed in and (has any of the scopes a, b or not (context seats is more than 5))',
  );
});
