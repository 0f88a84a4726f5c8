import { expect, test } from 'vitest';
import { describeRule } from '../../../../../console/features/availability/describe-rule.ts';
import { toRule, toRuleForm, withSignIn } from '../../../../../console/features/availability/rule-form.ts';
import type { Rule } from '../../../../../protocol/rules.ts';

const DISJUNCTION: Rule = {
  or: [{ scopes: ['admin'] }, { not: { claim: 'plan', op: 'eq', value: 'free' } }],
};

test.each<Rule | null>([
  null,
  { and: [{ signedIn: true }, { scopes: ['a', 'b'], match: 'any' }] },
  { claim: 'org', op: 'eq', value: 7 },
  { claim: 'org', op: 'eq', value: '7' },
  { claim: 'org', op: 'eq', value: ' two\nlines ' },
  { claim: 'zip', op: 'in', value: ['01234', 'a, b'] },
  { context: 'tier', op: 'in', value: [1, 'one'] },
  { context: 'cart', op: 'exists', value: false },
])('%j survives a round trip through the form', (rule) => {
  expect(toRule(toRuleForm(rule)!)).toEqual(rule);
});

test.each<Rule>([
  DISJUNCTION,
  { signedIn: false },
  { scopes: ['a,b'] },
  { and: [{ scopes: ['a'] }, { scopes: ['b'] }] },
])('%j has no form', (rule) => {
  expect(toRuleForm(rule)).toBeUndefined();
});

test('withSignIn adds and removes only the sign-in condition', () => {
  const rule = withSignIn(DISJUNCTION, true);
  expect(describeRule(rule)).toBe('Signed in and (has the scope admin or not (claim plan is "free"))');
  expect(withSignIn(rule, false)).toEqual(DISJUNCTION);
});
