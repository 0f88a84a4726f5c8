import { expect, test } from 'vitest';
import { evaluateRule } from '../../../protocol/rules.ts';

const claims = {
  sub: 'u',
  plan: 'pro',
  seats: 5,
  scope: 'a b',
  scp: ['c'],
  roles: ['x'],
  org: { tier: 2 },
  'org.tier': 3,
  deep: { er: 1 },
};
const createClaimRule = (name: string, op: string, value?: unknown) => ({ claim: name, op, value });
const [trueRule, falseRule, unknownRule] = [
  createClaimRule('plan', 'eq', 'pro'),
  createClaimRule('plan', 'eq', 'free'),
  createClaimRule('absent', 'eq', 1),
];

test.each([
  [{ signedIn: true }, true],
  [{ scopes: ['a', 'c'], match: 'all' }, true],
  [{ scopes: ['a', 'z'] }, false],
  [{ scopes: ['a', 'z'], match: 'any' }, true],
  [createClaimRule('seats', 'eq', '5'), false],
  [createClaimRule('seats', 'ne', '5'), true],
  [createClaimRule('seats', 'gt', '4'), undefined],
  [createClaimRule('seats', 'gt', 5), false],
  [createClaimRule('seats', 'gte', 5), true],
  [createClaimRule('seats', 'lt', 5), false],
  [createClaimRule('seats', 'lte', 5), true],
  [createClaimRule('plan', 'in', ['pro', 'team']), true],
  [createClaimRule('plan', 'contains', 'r'), true],
  [createClaimRule('roles', 'contains', 'x'), true],
  [createClaimRule('plan', 'startsWith', 'p'), true],
  [createClaimRule('plan', 'endsWith', 'p'), false],
  [createClaimRule('org.tier', 'eq', 3), true],
  [createClaimRule('deep.er', 'eq', 1), true],
  [createClaimRule('org', 'eq', { tier: 2 }), true],
  [createClaimRule('constructor', 'exists'), false],
  [createClaimRule('absent', 'ne', 1), undefined],
  [{ context: 'page', op: 'eq', value: 'cart' }, true],
  [{ context: 'plan', op: 'eq', value: 'pro' }, undefined],
  [{ not: unknownRule }, undefined],
  [{ or: [unknownRule, trueRule] }, true],
  [{ or: [unknownRule, falseRule] }, undefined],
  [{ and: [unknownRule, falseRule] }, false],
  [{ and: [unknownRule, trueRule] }, undefined],
  [{ not: { and: [unknownRule, falseRule] } }, true],
])('%j evaluates to %s', (rule, expected) => {
  expect(evaluateRule(rule, { claims, context: { page: 'cart' } })).toBe(expected);
});
