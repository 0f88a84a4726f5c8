import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillArguments } from '../../../../../server/assistant/command-mode/fill-arguments.ts';
import { VALID_INPUT_SCHEMA, replaceOneMember } from '../../../../support/malformed-values.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

test('command mode fills only declared properties, for any malformed schema and any text', async () => {
  await fc.assert(
    fc.property(replaceOneMember(VALID_INPUT_SCHEMA), fc.string({ unit: 'binary' }), (schema, text) => {
      const { args } = fillArguments(schema, `big 2 ${text}`);
      expect(Object.keys(schema.properties ?? {})).toEqual(expect.arrayContaining(Object.keys(args)));
    }),
    { seed: 1, numRuns: getRunCount(2_000) },
  );
});
