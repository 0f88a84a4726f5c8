import { expect, test } from 'vitest';
import {
  generateElicitationId,
  generateSessionId,
  isConfirmation,
  isElicitingSession,
  parseElicitationId,
} from '../../../../../server/api/mcp/elicitation.ts';
import type { Call } from '../../../../../server/conversations/calls/call.ts';

test.each([
  [undefined, false],
  [{}, false],
  [{ elicitation: {} }, true],
  [{ elicitation: { url: {} } }, false],
  [{ elicitation: { url: {}, form: {} } }, true],
])(
  'the session ID records whether a client with the capabilities %j can elicit (%s)',
  (capabilities, expected) => {
    expect(isElicitingSession(generateSessionId(capabilities))).toBe(expected);
  },
);

test('elicitation IDs are unique, and parse to the ID of their call', () => {
  const call = { id: 'abc' } as Call;
  const ids = [generateElicitationId(call), generateElicitationId(call)];
  expect(ids[0]).not.toBe(ids[1]);
  expect([...ids, 'other.abc', 7].map(parseElicitationId)).toEqual(['abc', 'abc', undefined, undefined]);
});

test.each([
  [{ action: 'accept', content: { confirm: true } }, true],
  [{ action: 'accept', content: { confirm: 'true' } }, false],
  [{ action: 'accept' }, false],
  [{ action: 'decline', content: { confirm: true } }, false],
  [null, false],
])('isConfirmation(%j) is %s', (response, expected) => {
  expect(isConfirmation(response)).toBe(expected);
});
