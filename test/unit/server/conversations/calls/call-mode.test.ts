import BigNumber from 'bignumber.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Operator, Rule } from '../../../../../protocol/rules.ts';
import { evaluateCallMode } from '../../../../../server/conversations/calls/call-mode.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { createTool } from './fixtures.ts';

const inputSchema = { type: 'object', properties: { 'filter.status': { type: 'string' } } };
const RESULT_BY_REASON: Record<string, string> = {
  mode_rule: 'true',
  mode: 'false',
  mode_rule_unknown: 'unknown',
};

function evaluateCondition(when: Rule, argsJson: string): string | undefined {
  const tool = createTool({ inputSchema, modeRules: [{ when, mode: 'staff' }] });
  return RESULT_BY_REASON[evaluateCallMode(tool, { claims: null, context: {} }, argsJson).reason];
}

test.each<[string, Operator, unknown, string, string]>([
  ['amount', 'lt', 50, '{"amount":40}', 'true'],
  ['amount', 'lt', 50, '{"amount":5e1}', 'false'],
  ['amount', 'lt', 50, '{}', 'unknown'],
  ['amount', 'lt', 50, '{"amount":null}', 'unknown'],
  ['amount', 'lt', 50, '{"amount":"40"}', 'unknown'],
  ['amount', 'lt', 50, '{"amount":[40]}', 'unknown'],
  ['amount', 'lt', 50, '{"amount":false}', 'unknown'],
  ['amount', 'ne', 40, '{"amount":"40"}', 'unknown'],
  ['amount', 'in', [40], '{"amount":"40"}', 'unknown'],
  ['amount', 'in', [], '{}', 'unknown'],
  ['amount', 'exists', undefined, '{"amount":0}', 'true'],
  ['amount', 'exists', false, '{"amount":null}', 'true'],

  ['amount', 'lt', 50, '{"amount":49.999999999999999999}', 'unknown'],
  ['amount', 'gt', 50, '{"amount":50.000000000000000001}', 'unknown'],
  ['amount', 'lt', 50, '{"amount":33.333333333333333333}', 'true'],
  ['amount', 'gt', 50, '{"amount":1e999}', 'true'],
  ['id', 'eq', 1, '{"id":9007199254740993}', 'false'],
  ['id', 'in', [9007199254740992], '{"id":9007199254740993}', 'unknown'],
  ['amount', 'lt', 50, '{"amount":{"nearestDouble":1}}', 'unknown'],

  ['amount', 'lt', 50, '{"amount":1,"amount":900}', 'false'],
  ['amount', 'lt', 50, '{"amount":1,"Amount":900}', 'unknown'],
  ['force', 'exists', undefined, '{"FORCE":true}', 'unknown'],
  ['amount', 'lt', 50, '{"__proto__":{"amount":1}}', 'unknown'],
  ['constructor', 'exists', undefined, '{}', 'false'],

  ['payment.amount', 'lt', 50, '{"payment":{"amount":1}}', 'true'],
  ['payment.amount', 'lt', 50, '{"payment":{"amount":900},"payment.amount":1}', 'unknown'],
  ['payment.amount', 'lt', 50, '{"payment.amount":1}', 'unknown'],
  ['payment.amount', 'lt', 50, '{"payment":{"amount":1},"Payment":{"amount":900}}', 'unknown'],
  ['filter.status', 'eq', 'open', '{"filter.status":"open"}', 'true'],
  ['filter.status', 'eq', 'open', '{"filter.status":"open","filter":{}}', 'unknown'],
  ['ids.length', 'gt', 2, '{"ids":[1,2,3]}', 'true'],
  ['lines.0.amount', 'lt', 50, '{"lines":[{"amount":1}]}', 'true'],
  ['lines.amount', 'lt', 50, '{"lines":[{"amount":1}]}', 'unknown'],

  ['role', 'eq', 'admin', '{"role":"admin"}', 'true'],
  ['role', 'eq', 'admin', '{"role":"member"}', 'false'],
  ['role', 'eq', 'admin', '{"role":"Admin"}', 'unknown'],
  ['role', 'ne', 'admin', '{"role":"admin "}', 'unknown'],
  ['to', 'endsWith', '@example.com', '{"to":"Ann@example.com"}', 'true'],
  ['to', 'endsWith', '@example.com', '{"to":"ann@EXAMPLE.com"}', 'unknown'],
  ['roles', 'contains', 'admin', '{"roles":["member","admin"]}', 'true'],
  ['roles', 'contains', 'admin', '{"roles":["member"]}', 'false'],
  ['roles', 'contains', 'admin', '{"roles":["member","ADMIN"]}', 'unknown'],
])('%s %s %j for %s is %s', (arg, op, value, argsJson, expected) => {
  expect(evaluateCondition({ arg, op, value }, argsJson)).toBe(expected);
});

test('a comparison of numbers is true or false only if the exact and the rounded value agree', async () => {
  const operators = ['lt', 'lte', 'gt', 'gte', 'eq'] as const;
  const offset = fc.tuple(fc.integer({ min: -9, max: 9 }), fc.integer({ min: -30, max: 2 }));
  await fc.assert(
    fc.property(fc.integer(), offset, fc.constantFrom(...operators), (value, [digit, exponent], op) => {
      const amount = new BigNumber(`${digit}e${exponent}`).plus(value);
      const [exactResult, roundedResult] = [amount, new BigNumber(amount.toNumber())].map((number) =>
        String(number[op](value)),
      );
      const result = evaluateCondition({ arg: 'amount', op, value }, `{"amount":${amount.toFixed()}}`);
      const isRoundedToValue = amount.toNumber() === value && !amount.eq(value);
      if (isRoundedToValue) expect(result).toBe('unknown');
      else expect([exactResult, roundedResult]).toEqual([result, result]);
    }),
    { seed: 1, numRuns: getRunCount(1_000) },
  );
});
