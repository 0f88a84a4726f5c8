import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringifyExact } from '../../../../../protocol/exact-json.ts';
import { parseArguments } from '../../../../../server/assistant/arguments/parse-arguments.ts';
import { repairArguments } from '../../../../../server/assistant/arguments/repair-arguments.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const SCHEMA = {
  type: 'object',
  required: ['q'],
  properties: {
    q: { type: 'string' },
    colour: { type: 'string', enum: ['Blue', 'Green', 'RED', 'red'] },
    count: { type: 'integer' },
    price: { type: 'number' },
    isGift: { type: 'boolean' },
    due: { type: ['string', 'null'] },
    note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    labels: { type: 'array', items: { type: 'string' } },
    ids: { type: 'array', items: { type: 'integer' } },
    idOrIds: { anyOf: [{ type: 'integer' }, { type: 'array', items: { type: 'string' } }] },
    address: { type: 'object', properties: { zip: { type: 'string' }, floor: { type: 'integer' } } },
  },
};

const repairInput = (input: string) => stringifyExact(repairArguments(parseArguments(input), SCHEMA).args);

test.each([
  ['{"q":"mug","colour":null}', '{"q":"mug"}'],
  ['{"count":""}', '{}'],
  ['null', '{}'],
  [' [] ', '{}'],
  ['""', '{}'],
  ['"{\\"q\\":\\"mug\\"}"', '{"q":"mug"}'],
  ['{"count":"2","price":"9.50","isGift":"false"}', '{"count":2,"price":9.50,"isGift":false}'],
  ['{"count":"9007199254740993"}', '{"count":9007199254740993}'],
  ['{"q":1.10}', '{"q":"1.10"}'],
  ['{"colour":" blue"}', '{"colour":"Blue"}'],
  ['{"labels":"bug","ids":"7"}', '{"labels":["bug"],"ids":[7]}'],
  ['{"ids":"[1, \\"2\\"]"}', '{"ids":[1,2]}'],
  ['{"address":"{\\"zip\\":10115,\\"floor\\":null}"}', '{"address":{"zip":"10115"}}'],
])('repairs %s', (input, expected) => {
  expect(repairInput(input)).toBe(expected);
});

test.each([
  '{"q":null}',
  '{"due":null,"note":null,"q":""}',
  '{"count":"007"}',
  '{"count":"two"}',
  '{"price":"1,5"}',
  '{"price":"1.000"}',
  '{"isGift":"yes"}',
  '{"isGift":1}',
  '{"q":true}',
  '{"colour":"Red"}',
  '{"colour":"Blu"}',
  '{"labels":"bug, urgent"}',
  '{"labels":["bug",null]}',
  '{"idOrIds":"7"}',
  '{"unknown":null}',
])('leaves %s unchanged, since it is valid or has no single meaning', (input) => {
  expect(repairInput(input)).toBe(input);
});

test('a second repair changes nothing', async () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.json({ maxDepth: 2 }));
  const args = fc.dictionary(fc.constantFrom(...Object.keys(SCHEMA.properties)), value);
  await fc.assert(
    fc.property(args, (generated) => {
      const repaired = repairInput(JSON.stringify(generated));
      expect(repairInput(repaired)).toBe(repaired);
    }),
    { seed: 1, numRuns: getRunCount(300) },
  );
});
