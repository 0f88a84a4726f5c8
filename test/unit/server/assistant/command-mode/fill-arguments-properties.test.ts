import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillArguments } from '../../../../../server/assistant/command-mode/fill-arguments.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

test('fillArguments returns only declared fields and no NaN, for any schema keywords and words', async () => {
  const keyword = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1, valueOf: 1 }));
  const field = fc.record(
    {
      type: fc.oneof(fc.constantFrom('integer', 'string'), keyword),
      enum: fc.array(keyword),
      oneOf: fc.array(fc.record({ const: keyword, title: keyword })),
      minimum: keyword,
    },
    { requiredKeys: [] },
  );
  const properties = fc.dictionary(fc.constantFrom('id', 'quantity', '__proto__', ''), field);
  const word = fc.oneof(
    fc.constantFrom('a', 'and', 'not', 'one', 'twenty', 'hundred', 'dozen', '2', '000', '𝟚', '-', 'true'),
    fc.string({ unit: 'grapheme' }),
  );
  await fc.assert(
    fc.asyncProperty(properties, fc.array(word), async (declared, words) => {
      const { args } = fillArguments({ type: 'object', properties: declared }, words.join(' '));
      expect(Object.keys(declared)).toEqual(expect.arrayContaining(Object.keys(args)));
      expect(Object.values(args)).not.toContain(NaN);
    }),
    { seed: 1, numRuns: getRunCount(500) },
  );
});
