import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toAlias } from '../../../../server/tools/aliases.ts';

const PORTABLE_NAME = /^[a-zA-Z_][\w-]{0,63}$/;

test('any two names have portable, distinct aliases', async () => {
  await fc.assert(
    fc.property(
      fc.uniqueArray(fc.string({ maxLength: 130, unit: 'grapheme' }), { minLength: 2, maxLength: 2 }),
      ([a, b]) => {
        expect(toAlias(a)).toMatch(PORTABLE_NAME);
        expect(toAlias(a)).not.toBe(toAlias(b));
      },
    ),
    { seed: 1 },
  );
});
