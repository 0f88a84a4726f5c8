import { expect, test } from 'vitest';
import type { CallOutcome } from '../../../../protocol/calls.ts';
import { limitBrowserOutcome, limitOutcome } from '../../../../protocol/results/limit-outcome.ts';
import { previewModelText } from '../../../../protocol/results/model-text.ts';

const rows = Array.from({ length: 1_000 }, (_, id) => ({ id, name: '"žuvis"', note: null }));
const outcome: CallOutcome = { state: 'succeeded', result: JSON.stringify({ rows }) };

test('an outcome within the limit is unchanged', () => {
  expect(limitOutcome(outcome, outcome.result!.length)).toEqual(outcome);
});

test('whole items are dropped, and the total survives a second limit and reaches the model', () => {
  const limited = limitOutcome(limitOutcome(outcome, 20_000), 5_000);
  const { keptCount } = limited.facts!.omissions![0]!;
  expect(JSON.parse(limited.result!)).toEqual({ rows: rows.slice(0, keptCount) });
  expect(previewModelText(limited, 'ability')).toBe(
    `Showing ${keptCount} of 1000 items of "rows". The rest was not kept: narrow the request to get it.\n${limited.result}`,
  );
  expect(previewModelText(limited, 'ability', 2_000)).toMatch(
    /^Showing \d+ of 1000 items of "rows"\. For more, call/,
  );
});

test.each([outcome.result!, '\0😀'.repeat(5_000)])(
  'a browser counts the bytes of the escaped text (%#)',
  (result) => {
    const bytes = Buffer.byteLength(
      JSON.stringify(limitBrowserOutcome({ ...outcome, result }, 10_000).result),
    );
    expect(bytes).toBeLessThanOrEqual(10_000);
    expect(bytes).toBeGreaterThan(9_000);
  },
);

test('a truncated reply becomes valid JSON, and its count is not given as the total', () => {
  const truncated = { ...outcome, result: '[{"id":1},{"id":2},{"i', facts: { isTruncated: true } };
  expect(previewModelText(truncated, 'http')).toMatch(
    /^The reply was too large.*\n\[\{"id":1\},\{"id":2\}\]$/,
  );
});

test('facts are bounded', () => {
  const facts = {
    partialErrors: Array(99).fill('e'.repeat(9_999)),
    nextPage: { args: { after: 'c'.repeat(9_999) } },
  };
  expect(limitOutcome({ state: 'succeeded', facts }, 1_000).facts).toEqual({
    partialErrors: Array(5).fill(`${'e'.repeat(399)}…`),
    nextPage: {},
  });
});

test('the model gets the total, the next page and partial errors before the data', () => {
  const facts = { totalCount: 310, nextPage: { args: { page: 2 } }, partialErrors: ['No "stock"'] };
  expect(previewModelText({ state: 'succeeded', result: '[1,2]', facts }, 'http')!.split('\n')).toEqual([
    'The result is partial. Errors reported with it: ["No \\"stock\\""]',
    'This is 2 of 310 items that the API reports in all.',
    'The API has a further page. To get it, call the tool again and set {"page":2}.',
    '[1,2]',
  ]);
});
