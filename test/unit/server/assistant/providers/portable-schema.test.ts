import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toPortableSchema } from '../../../../../server/assistant/providers/portable-schema.ts';
import { COSTLY_REBUILDS } from '../../../../support/costly-inputs.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

test('any object converts to a valid JSON Schema', async () => {
  const keyword = fc.constantFrom(
    ...'type properties items prefixItems allOf anyOf oneOf $ref required enum const default description minimum a'.split(
      ' ',
    ),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 5, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom('object', 'array', 'string', '#', '#/properties/a', 'a', 1, null, true),
      tie('schema'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  const ajv = new Ajv2020();
  await fc.assert(
    fc.property(schema, fc.boolean(), (inputSchema, isForGemini) => {
      expect(ajv.validateSchema(toPortableSchema(inputSchema, isForGemini).schema), ajv.errorsText()).toBe(
        true,
      );
    }),
    { seed: 1, numRuns: getRunCount(2_000) },
  );
});

test.each(Object.entries(COSTLY_REBUILDS))('%s converts to fewer than 200,000 characters', (_, schema) => {
  expect(JSON.stringify(toPortableSchema(schema, false).schema).length).toBeLessThan(200_000);
});
