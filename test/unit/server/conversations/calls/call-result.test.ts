import { expect, test } from 'vitest';
import {
  getHttpError,
  getPartialResult,
  getResultModelText,
  getResultText,
  shortenResultModelText,
} from '../../../../../server/conversations/calls/call-result.ts';
import type { Call } from '../../../../../server/conversations/calls/call.ts';

const createCall = (fields: object) => ({ kind: 'http', state: 'failed', seq: 4, ...fields }) as Call;

// The literal text is what rows from earlier releases hold, and what earlier widgets send and read.
const ERROR_TEXT = 'The API answered with status 401.\n{"error":"expired"}';
const httpError = { status: 401, body: '{"error":"expired"}' };

test.each([
  ['an earlier release', { result: ERROR_TEXT }],
  [
    'this release',
    {
      result: httpError.body,
      resultDetails: { facts: { httpStatus: 401 }, modelNotes: ERROR_TEXT.split('\n')[0] },
    },
  ],
])('an HTTP error that %s stored reads the same', (_, fields) => {
  const call = createCall(fields);
  expect([getHttpError(call), getResultText(call), getResultModelText(call)]).toEqual([
    httpError,
    ERROR_TEXT,
    ERROR_TEXT,
  ]);
});

test('the status line of an MCP server has no body', () => {
  const call = createCall({ kind: 'mcp', result: 'The MCP server answered with status 403.' });
  expect(getHttpError(call)).toEqual({ status: 403, body: '' });
});

test.each([
  { kind: 'ability' },
  { state: 'succeeded' },
  { result: 'Out of stock.' },
  { resultDetails: { facts: {} } },
])('no status is read from the text of a call with %j', (fields) => {
  expect(getHttpError(createCall({ result: ERROR_TEXT, ...fields }))).toBeUndefined();
});

const mainList = { path: '', count: 24 };
const reduction = { omissions: [{ path: '', unit: 'items', keptCount: 24, totalCount: 50 }] };

test.each([
  [{ facts: { totalCount: 24 }, mainList }, undefined],
  [{ facts: {}, reduction: { lacksEmptyFields: true, omissions: [] } }, undefined],
  [
    { facts: {}, reduction, mainList },
    { isShortened: true, shownCount: 24, totalCount: 50 },
  ],
  [
    { facts: { totalCount: 310 }, reduction, mainList },
    { isShortened: true, shownCount: 24, totalCount: 310 },
  ],
  [{ facts: { isTruncated: true }, reduction, mainList }, { isShortened: true }],
  [{ facts: { nextPage: {} }, reduction, mainList }, { isShortened: true }],
  [{ facts: { partialErrors: ['No stock'] } }, { isShortened: false, errors: ['No stock'] }],
])('what is partial about %j', (resultDetails, expected) => {
  expect(getPartialResult(createCall({ resultDetails }))).toEqual(expected);
});

test('a result that is shortened again keeps the total of the whole data', () => {
  const result = JSON.stringify(Array(24).fill('x'.repeat(197)));
  const call = createCall({ result, resultDetails: { facts: {}, reduction, modelNotes: '' } });
  expect(shortenResultModelText(call, 2_001)).toMatch(/^Showing 5 of 50 items\. .*\{"result":4,"offset":5\}/);
});
