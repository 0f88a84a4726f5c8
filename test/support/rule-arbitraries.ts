// Generates rules for the property tests of the console's forms.
import * as fc from 'fast-check';
import { OPERATORS, type Rule } from '../../protocol/rules.ts';
import { findRuleProblem } from '../../protocol/tools/rule.ts';

/** Includes strings that parse as another JSON type or as a list. */
const text = fc.oneof(
  fc.constantFrom('', '5', 'true', 'null', '"a"', '[1]', 'a, b', ' a', 'a\nb', '9007199254740993'),
  fc.string(),
);
const scalar = fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(1.5));
export const comparison = fc
  .tuple(
    fc.constantFrom('claim', 'context', 'arg'),
    fc.constantFrom('plan', 'a.b', ' padded'),
    fc.constantFrom(...OPERATORS),
    fc.oneof(scalar, fc.array(scalar, { maxLength: 3 }), fc.constant({ a: 1 })),
  )
  .map(([source, name, op, value]) => ({ [source]: name, op, value }));
export const leaf = fc.oneof(
  comparison.filter((candidate) => !findRuleProblem(candidate, true)),
  fc.record({ signedIn: fc.boolean() }),
  fc.record({
    scopes: fc.subarray(['read', 'a:b', 'c,d'], { minLength: 1 }),
    match: fc.constantFrom('all', 'any'),
  }),
);
export const { rule: anyRule } = fc.letrec((recurse) => {
  const parts = fc.array(recurse('rule'), { minLength: 1, maxLength: 3 });
  return {
    rule: fc.oneof(
      { maxDepth: 3, depthSize: 'small' },
      leaf,
      fc.record({ and: parts }),
      fc.record({ or: parts }),
      fc.record({ not: recurse('rule') }),
    ),
  };
}) as { rule: fc.Arbitrary<Rule> };
