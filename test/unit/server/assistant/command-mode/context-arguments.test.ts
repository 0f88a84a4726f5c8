import { expect, test } from 'vitest';
import { getContextArguments } from '../../../../../server/assistant/command-mode/context-arguments.ts';

test.each([
  [{ type: 'string' }, 'billing', true],
  [{ type: ['integer', 'null'] }, 3, true],
  [{ type: 'number' }, 0.5, true],
  [{ enum: ['open', 'closed'] }, 'open', true],
  [{ type: 'string', enum: ['open', 'closed'] }, 'draft', false],
  [{ type: 'integer' }, 0.5, false],
  [{ type: 'integer' }, '3', false],
  [{ type: 'string' }, 'a'.repeat(201), false],
  [{ type: 'object' }, {}, false],
  [null, 'billing', false],
])('a required argument %j takes the context value %j: %s', (field, value, isTaken) => {
  const schema = { properties: { key: field }, required: ['key'] };
  expect(getContextArguments(schema, { key: value })).toEqual(isTaken ? { key: value } : {});
});

test('an optional argument is never prefilled', () => {
  expect(
    getContextArguments({ properties: { key: { type: 'string' } }, required: [] }, { key: 'a' }),
  ).toEqual({});
});
