import * as fc from 'fast-check';
import { isSafeNumber, parse } from 'lossless-json';
import { expect, test } from 'vitest';
import { parseForDisplay } from '../../../protocol/exact-json.ts';
import { getRunCount } from '../../support/property-runs.ts';

const numberText = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/);
const stringText = fc
  .array(fc.oneof(numberText, fc.constantFrom('"', '\\', '\n', ' ', 'a')))
  .map((parts) => JSON.stringify(parts.join('')));

test('parseForDisplay agrees with a lossless parser, for any strings around the numbers', async () => {
  await fc.assert(
    fc.property(fc.array(fc.oneof(numberText, stringText)), stringText, (values, key) => {
      const text = `{${key}:[${values.join(',')}]}`;
      const expected = parse(text, null, (digits) => (isSafeNumber(digits) ? Number(digits) : digits));
      expect(parseForDisplay(text)).toEqual(expected);
    }),
    { seed: 1, numRuns: getRunCount(1_000) },
  );
  expect(parseForDisplay('[1e400,9007199254740993,1.5]')).toEqual(['1e400', '9007199254740993', 1.5]);
});
