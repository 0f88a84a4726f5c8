import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  DEFAULT_GOVERNANCE,
  getCallMode,
  getHiddenReason,
  MODES,
  type CallFacts,
  type GovernedTool,
  type Mode,
  type ModeRule,
} from '../../../protocol/policy.ts';
import { evaluateRule, type Rule } from '../../../protocol/rules.ts';
import { getRunCount } from '../../support/property-runs.ts';
import { createModeRulesArbitrary } from '../../support/mode-rule-arbitraries.ts';

const SWITCHES = { killSwitch: false, paused: false };
const USER = { claims: { sub: 'u', plan: 'pro' }, context: { page: 'cart' } };
const GUEST = { ...USER, claims: null };
const IS_SMALL: Rule = { arg: 'amount', op: 'lt', value: 50 };
const IS_LARGE: Rule = { arg: 'amount', op: 'gt', value: 500 };
const IS_PRO: Rule = { claim: 'plan', op: 'eq', value: 'pro' };

const createTool = (fields: Partial<GovernedTool>): GovernedTool => ({
  ...DEFAULT_GOVERNANCE,
  kind: 'http',
  ...fields,
});
const getStrictness = (mode: Mode) => MODES.indexOf(mode);

describe('getCallMode', () => {
  const modeRules: ModeRule[] = [
    { when: IS_LARGE, mode: 'never' },
    { when: IS_SMALL, mode: 'auto' },
  ];
  const tool = createTool({ permission: 'financial', modeRules });

  test.each([
    [{ amount: 49.99 }, { mode: 'auto', reason: 'mode_rule', ruleIndex: 1 }],
    [{ amount: -1 }, { mode: 'auto', reason: 'mode_rule', ruleIndex: 1 }],
    [{ amount: 50 }, { mode: 'staff', reason: 'permission' }],
    [{ amount: 501 }, { mode: 'never', reason: 'mode_rule', ruleIndex: 0 }],
    [{}, { mode: 'never', reason: 'mode_rule_unknown', ruleIndex: 0 }],
  ])('the arguments %j give %j', (args, expected) => {
    expect(getCallMode(tool, { ...USER, args })).toEqual(expected);
  });

  test.each<[Partial<GovernedTool>, CallFacts, number, string]>([
    [{ page: { confirm: true } }, {}, 1, 'visitor page_confirm'],
    [{ maxAuthAgeSeconds: 60 }, {}, 1, 'visitor step_up'],
    [{}, { hasUnknownAddress: true }, 1, 'visitor unknown_address'],
    [{}, { hasUnknownAddress: true }, 60, 'staff permission'],
    [{}, { exceededQuota: 'staff' }, 1, 'staff over_quota'],
    [{}, { exceededQuota: 'staff' }, 900, 'never mode_rule'],
    [{}, { exceededQuota: 'deny' }, 60, 'never over_quota'],
  ])('the fields %j and the facts %j give an amount of %d "%s"', (fields, facts, amount, expected) => {
    const { mode, reason } = getCallMode({ ...tool, ...fields }, { ...USER, ...facts, args: { amount } });
    expect(`${mode} ${reason}`).toBe(expected);
  });
});

describe('getHiddenReason', () => {
  test.each<[Partial<GovernedTool>, string | undefined, string | undefined]>([
    [{ mode: 'never', modeRules: [{ when: IS_SMALL, mode: 'visitor' }] }, undefined, undefined],
    [
      { mode: 'never', modeRules: [{ when: { and: [IS_PRO, IS_SMALL] }, mode: 'auto' }] },
      undefined,
      'rule_never',
    ],
    [{ mode: 'never', modeRules: [{ when: IS_SMALL, mode: 'never' }] }, 'rule_never', 'rule_never'],
    [{ modeRules: [{ when: IS_LARGE, mode: 'never' }] }, undefined, undefined],
    [{ modeRules: [{ when: { signedIn: false }, mode: 'never' }] }, undefined, 'rule_never'],
    [{ maxAuthAgeSeconds: 60 }, undefined, 'sign_in'],
  ])('%j gives a user %s and a guest %s', (fields, userReason, guestReason) => {
    const reasons = [USER, GUEST].map((visitor) => getHiddenReason(SWITCHES, createTool(fields), visitor));
    expect(reasons).toEqual([userReason, guestReason]);
  });
});

describe('for generated rules', () => {
  const conditions: Rule[] = [
    IS_SMALL,
    IS_LARGE,
    IS_PRO,
    { arg: 'note', op: 'exists' },
    { signedIn: true },
    { context: 'absent', op: 'eq', value: 1 },
  ];
  const toolArbitrary = fc
    .record({ mode: fc.constantFrom(...MODES), modeRules: createModeRulesArbitrary(conditions) })
    .map(createTool);
  const callArbitrary = fc
    .tuple(
      fc.constantFrom(USER, GUEST),
      fc.record(
        { amount: fc.constantFrom(1, 60, 900, '1', null), note: fc.constant('') },
        { requiredKeys: [] },
      ),
    )
    .map(([visitor, args]) => ({ ...visitor, args }));
  const options = { seed: 1, numRuns: getRunCount(1_000) };

  test('the mode is the strictest that any truth values of the unknown rules could give', async () => {
    await fc.assert(
      fc.property(toolArbitrary, callArbitrary, (tool, call) => {
        const modeRules = tool.modeRules ?? [];
        const results = modeRules.map(({ when }) => evaluateRule(when, call));
        // Bit `index` of `assignment` is the value that is assumed for that rule if it is unknown.
        const possibleModes = Array.from({ length: 2 ** modeRules.length }, (_, assignment) => {
          const firstTrueRule = modeRules.find((_rule, index) => results[index] ?? (assignment >> index) & 1);
          return firstTrueRule?.mode ?? tool.mode!;
        });
        expect(getStrictness(getCallMode(tool, call).mode)).toBe(
          Math.max(...possibleModes.map(getStrictness)),
        );
      }),
      options,
    );
  });

  test('a tool is hidden only if its call would be denied', async () => {
    await fc.assert(
      fc.property(toolArbitrary, callArbitrary, (tool, call) => {
        const isHidden = !!getHiddenReason(SWITCHES, tool, { claims: call.claims, context: call.context });
        expect(!isHidden || getCallMode(tool, call).mode === 'never').toBe(true);
      }),
      options,
    );
  });

  test('each fact sets a minimum mode, and changes nothing else', async () => {
    const factsArbitrary = fc.record({
      exceededQuota: fc.constantFrom(undefined, 'staff' as const, 'deny' as const),
      hasUnknownAddress: fc.boolean(),
    });
    await fc.assert(
      fc.property(toolArbitrary, callArbitrary, factsArbitrary, (tool, call, facts) => {
        const minimums: Mode[] = [getCallMode(tool, call).mode];
        if (facts.hasUnknownAddress) minimums.push('visitor');
        if (facts.exceededQuota) minimums.push(facts.exceededQuota === 'deny' ? 'never' : 'staff');
        const { mode } = getCallMode(tool, { ...call, ...facts });
        expect(getStrictness(mode)).toBe(Math.max(...minimums.map(getStrictness)));
      }),
      options,
    );
  });
});
