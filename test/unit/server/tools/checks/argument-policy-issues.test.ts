import { expect, test } from 'vitest';
import type { JsonObject } from '../../../../../protocol/json.ts';
import type { Operator } from '../../../../../protocol/rules.ts';
import { listArgumentPolicyIssues } from '../../../../../server/tools/checks/argument-policy-issues.ts';

const SCHEMA = {
  type: 'object',
  properties: {
    amount: { type: ['integer', 'null'] },
    currency: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    payment: { $ref: '#/$defs/payment' },
    roles: { type: 'array', items: { type: 'string' } },
    target: { oneOf: [{ type: 'string' }, { type: 'object', properties: { id: { type: 'number' } } }] },
    metadata: { type: 'object' },
    limits: { type: 'object', additionalProperties: { type: 'number' } },
    'filter.status': { type: 'string' },
  },
  $defs: {
    payment: {
      type: 'object',
      properties: { total: { type: 'number' }, parent: { $ref: '#/$defs/payment' } },
    },
  },
};

function listIssuePaths(arg: string, op: Operator, value: unknown, schema: JsonObject = SCHEMA): string[] {
  const modeRules = [
    { when: { not: { or: [{ signedIn: true }, { arg, op, value }] } }, mode: 'auto' as const },
  ];
  return listArgumentPolicyIssues({ modeRules }, schema).map(({ path }) => path);
}

test.each<[string, Operator, unknown]>([
  ['amount', 'lt', 49.5],
  ['currency', 'in', ['EUR', 'USD']],
  ['currency', 'contains', 'E'],
  ['payment', 'exists', undefined],
  ['payment.parent.total', 'gt', 1],
  ['roles', 'contains', 'admin'],
  ['roles.length', 'gt', 1],
  ['roles.0', 'eq', 'admin'],
  ['target', 'startsWith', 'u'],
  ['target.id', 'eq', 1],
  ['metadata.any.depth', 'eq', true],
  ['limits.daily', 'lt', 1],
  ['filter.status', 'eq', 'open'],
])('%s %s %j is valid', (arg, op, value) => {
  expect(listIssuePaths(arg, op, value)).toEqual([]);
});

test.each<[string, Operator, unknown, string]>([
  ['Amount', 'lt', 1, 'arg'],
  ['amount.cents', 'lt', 1, 'arg'],
  ['payment.sum', 'exists', undefined, 'arg'],
  ['roles.name', 'eq', 'admin', 'arg'],
  ['constructor', 'exists', undefined, 'arg'],
  ['amount', 'lt', '50', 'value'],
  ['amount', 'contains', 5, 'value'],
  ['currency', 'in', ['EUR', 978], 'value'],
  ['roles', 'eq', 'admin', 'value'],
  ['roles', 'contains', 1, 'value'],
  ['limits.daily', 'eq', 'none', 'value'],
])('%s %s %j has an issue at "%s"', (arg, op, value, key) => {
  expect(listIssuePaths(arg, op, value)).toEqual([`modeRules[0].when.not.or[1].${key}`]);
});

test('each variant of a schema declares arguments, and a schema without properties accepts any', () => {
  const variants = {
    type: 'object',
    oneOf: [{ properties: { card: { type: 'string' } } }, { properties: { iban: { type: 'string' } } }],
  };
  expect(listIssuePaths('iban', 'startsWith', 'LT', variants)).toEqual([]);
  expect(listIssuePaths('bic', 'startsWith', 'LT', variants)).toHaveLength(1);
  expect(listIssuePaths('bic', 'startsWith', 'LT', { type: 'object' })).toEqual([]);
});

test('a quota must sum a number', () => {
  const quotas = ['payment.total', null, 'currency', 'total'].map((sumArgument) => ({
    scope: 'user' as const,
    windowMinutes: 1,
    max: 1,
    onExceeded: 'deny' as const,
    sumArgument,
  }));
  expect(listArgumentPolicyIssues({ quotas }, SCHEMA)).toEqual([
    { path: 'quotas[2].sumArgument', message: 'The argument "currency" is not a number' },
    { path: 'quotas[3].sumArgument', message: 'This tool has no argument "total"' },
  ]);
});
