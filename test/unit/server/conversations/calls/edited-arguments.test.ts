import { expect, test } from 'vitest';
import { serializeEditedArguments } from '../../../../../server/conversations/calls/edited-arguments.ts';

const LONG_INTEGER = '9007199254740993';

test.each([
  ['keeps a numeric string if the original had no long number', '{"id":1}', { id: '2' }, '{"id":"2"}'],
  [
    'restores an edited long number',
    `{"id":${LONG_INTEGER}}`,
    { id: `${LONG_INTEGER}1` },
    `{"id":${LONG_INTEGER}1}`,
  ],
  [
    'restores a long number at a new index',
    `{"ids":[1,${LONG_INTEGER}]}`,
    { ids: [LONG_INTEGER] },
    `{"ids":[${LONG_INTEGER}]}`,
  ],
  [
    'keeps a string with the same digits',
    `{"a":${LONG_INTEGER},"b":"${LONG_INTEGER}"}`,
    { b: LONG_INTEGER },
    `{"b":"${LONG_INTEGER}"}`,
  ],
  ['keeps text that replaced a long number', `{"id":${LONG_INTEGER}}`, { id: 'none' }, '{"id":"none"}'],
])('serializeEditedArguments %s', (_, originalJson, editedArgs, expected) => {
  expect(serializeEditedArguments(originalJson, editedArgs)).toBe(expected);
});
