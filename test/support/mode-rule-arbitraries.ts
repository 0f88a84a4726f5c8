import * as fc from 'fast-check';
import { MODES, type ModeRule } from '../../protocol/policy.ts';
import type { Rule } from '../../protocol/rules.ts';

/** Generates rules that combine `conditions` with `and`, `or` and `not`. */
export function createRuleArbitrary(conditions: Rule[]): fc.Arbitrary<Rule> {
  return fc.letrec<{ rule: Rule }>((tie) => {
    const operands = fc.array(tie('rule'), { minLength: 1, maxLength: 3 });
    return {
      rule: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...conditions),
        fc.record({ not: tie('rule') }),
        fc.record({ and: operands }),
        fc.record({ or: operands }),
      ),
    };
  }).rule;
}

export function createModeRulesArbitrary(conditions: Rule[]): fc.Arbitrary<ModeRule[]> {
  const modeRule = fc.record({ when: createRuleArbitrary(conditions), mode: fc.constantFrom(...MODES) });
  return fc.array(modeRule, { maxLength: 5 });
}
