import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluateRule } from '../../../protocol/rules.ts';
import { findRuleProblem } from '../../../protocol/tools/rule.ts';
import { VALID_RULE, anyValue, replaceOneMember } from '../../support/malformed-values.ts';
import { getRunCount } from '../../support/property-runs.ts';

test('a rule that passes validation evaluates without throwing, for any claims and context', async () => {
  const values = fc.dictionary(fc.constantFrom('a', 'a.b', 'scope', 'scp'), anyValue);
  await fc.assert(
    fc.property(replaceOneMember(VALID_RULE), values, (rule, claims) => {
      if (!findRuleProblem(rule))
        expect([true, false, undefined]).toContain(evaluateRule(rule, { claims, context: claims }));
    }),
    { seed: 1, numRuns: getRunCount(2_000) },
  );
});
