import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_GOVERNANCE, getCallMode, MODES, type ModeRule } from '../../../../../protocol/policy.ts';
import { evaluateRule, type Rule } from '../../../../../protocol/rules.ts';
import { narrowModeRules, narrowRule } from '../../../../../server/api/widget/narrow-rule.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { createModeRulesArbitrary, createRuleArbitrary } from '../../../../support/mode-rule-arbitraries.ts';

const CONDITIONS: Rule[] = [
  { claim: 'plan', op: 'eq', value: 'pro' },
  { claim: 'plan', op: 'eq', value: 'free' },
  { claim: 'absent', op: 'eq', value: 1 },
  { signedIn: true },
  ...['on', 'off', 'absent'].flatMap((name): Rule[] => [
    { context: name, op: 'eq', value: true },
    { arg: name, op: 'eq', value: true },
  ]),
];
const pageInput = {
  claims: {},
  context: { on: true, off: false, '': 'text' },
  args: { on: true, off: false },
};
const claimsArbitrary = fc.constantFrom({ sub: 'u', plan: 'pro' }, null);
const options = { seed: 1, numRuns: getRunCount(1_000) };

test('the narrowed rule that a page receives evaluates like the full rule, and names no claim', async () => {
  await fc.assert(
    fc.property(createRuleArbitrary(CONDITIONS), claimsArbitrary, (rule, claims) => {
      const narrowed = narrowRule(rule, claims);
      expect(evaluateRule(narrowed, pageInput)).toBe(evaluateRule(rule, { ...pageInput, claims }));
      expect(JSON.stringify(narrowed)).not.toMatch(/claim|signedIn/);
    }),
    options,
  );
});

test('narrowed mode rules give the same mode as the full ones', async () => {
  await fc.assert(
    fc.property(
      createModeRulesArbitrary(CONDITIONS),
      fc.constantFrom(...MODES),
      claimsArbitrary,
      (modeRules, mode, claims) => {
        const tool = { ...DEFAULT_GOVERNANCE, kind: 'ability' as const, mode, modeRules };
        const pageTool = { ...tool, modeRules: narrowModeRules(modeRules, claims) };
        expect(getCallMode(pageTool, pageInput).mode).toBe(getCallMode(tool, { ...pageInput, claims }).mode);
      },
    ),
    options,
  );
});

test.each([{ sub: 'ann' }, null])('the claims %j reveal no value from another user’s rule', (claims) => {
  const conditions: Rule[] = [
    { claim: 'sub', op: 'eq', value: 'bob' },
    { arg: 'account', op: 'eq', value: 'account-of-bob' },
  ];
  const modeRules: ModeRule[] = [{ when: { and: conditions }, mode: 'auto' }];
  expect(narrowModeRules(modeRules, claims)).toEqual([]);
});
