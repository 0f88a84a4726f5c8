import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../../protocol/limits.ts';
import { fitResult, getResultBudget, isReduced } from '../../../../protocol/results/fit-result.ts';
import { createGiteaIssues, createNetBoxDevicePage } from '../../../support/api-records.ts';
import { getRunCount } from '../../../support/property-runs.ts';

const PROPERTY_OPTIONS = { seed: 1, numRuns: getRunCount(300) };

function fitValue(value: unknown, budget = MAX_RESULT_LENGTH) {
  const fitted = fitResult(JSON.stringify(value), budget);
  expect(fitted.text.length).toBeLessThanOrEqual(budget);
  return { ...fitted, value: JSON.parse(fitted.text) };
}

const createRows = (count: number) =>
  Array.from({ length: count }, (_, id) => ({ id, text: `Row ${id} `.repeat(10) }));

test('data within the budget is unchanged, and whitespace goes before anything else', () => {
  const json = '{ "a": null,\n "b": 1.10 }';
  expect(fitResult(json, json.length)).toEqual({ text: json, omissions: [] });
  expect(fitResult(json, json.length - 1)).toEqual({ text: '{"a":null,"b":1.10}', omissions: [] });
});

test('empty fields go first, but not 0, false or the items of an array', () => {
  const row =
    '{"2":0,"1":false,"n":null,"s":"","a":[],"o":{},"__proto__":[null,""],"big":9007199254740993123}';
  const fitted = fitResult(`[${Array(60).fill(row).join()}]`, 5_600);
  const denseRow = '{"2":0,"1":false,"__proto__":[null,""],"big":9007199254740993123}';
  expect(fitted).toEqual({
    text: `[${Array(60).fill(denseRow).join()}]`,
    lacksEmptyFields: true,
    hasAbbreviations: false,
    omissions: [],
  });
});

test('24 Gitea issues stay 24, and a repeated user is whole only the first time', () => {
  const issues = createGiteaIssues(24);
  const { value, omissions, hasAbbreviations } = fitValue(issues);
  expect([value.length, omissions, hasAbbreviations]).toEqual([24, [], true]);
  expect(value[0]).toMatchObject({ user: { email: 'user1@example.com' }, assignee: { active: false } });
  expect(value[23]).toMatchObject({ title: issues[23]!.title, body: issues[23]!.body, comments: 0 });
  expect([value[23].user, value[23].assignees]).toEqual([
    { id: 3, login: 'user3' },
    [{ id: 2, login: 'user2' }],
  ]);
});

test('a page of NetBox devices keeps its envelope and whole devices', () => {
  const { value, omissions } = fitValue(createNetBoxDevicePage(50));
  expect(value).toMatchObject({ count: 310, next: expect.stringContaining('offset=50') });
  expect(value.results.length).toBeGreaterThan(36);
  expect(omissions).toEqual([
    { path: 'results', unit: 'items', keptCount: value.results.length, totalCount: 50 },
  ]);
  expect(value.results[1].tenant).toEqual({ id: 1, name: 'tenant 1' });
});

test('a record that differs from the first with its id stays whole', () => {
  const rows = Array.from({ length: 100 }, (_, stock) => ({
    product: { id: 1, text: 'x'.repeat(50), stock },
  }));
  const { value, hasAbbreviations } = fitValue(rows, 4_000);
  expect([value, hasAbbreviations]).toEqual([rows.slice(0, value.length), false]);
});

test('several lists share the budget, and short ones stay whole', () => {
  const { value, omissions } = fitValue({
    open: createRows(900),
    tags: ['a'],
    data: { closed: createRows(800) },
  });
  expect(omissions).toMatchObject([
    { path: 'open', keptCount: value.open.length, totalCount: 900 },
    { path: 'data.closed', keptCount: value.data.closed.length, totalCount: 800 },
  ]);
  expect(Math.abs(value.open.length - value.data.closed.length)).toBeLessThan(3);
  expect(value.tags).toEqual(['a']);
});

test('a map of records loses whole entries', () => {
  const entries = createRows(60).map((row) => [`sku.${row.id}`, row]);
  const { value, omissions } = fitValue({ stock: Object.fromEntries(entries) }, 2_000);
  expect(omissions).toMatchObject([{ path: 'stock', unit: 'items', totalCount: 60 }]);
  expect(Object.entries(value.stock)).toEqual(entries.slice(0, omissions[0]!.keptCount));
});

test('only a record that is too large by itself is cut inside, and it keeps its short fields', () => {
  const body = 'A "long" line 😀\n'.repeat(5_000);
  const { value, omissions } = fitValue([{ body, id: 7 }, { id: 8 }]);
  expect(omissions).toMatchObject([
    { path: '', unit: 'items', keptCount: 1, totalCount: 2 },
    { path: '[0].body', unit: 'characters', totalCount: body.length },
  ]);
  expect(value).toEqual([{ body: `${body.slice(0, omissions[1]!.keptCount)}…`, id: 7 }]);
  expect(omissions[1]!.keptCount).toBeGreaterThan(20_000);
});

test('plain text ends with a whole line, and never with half of a surrogate pair', () => {
  expect(fitResult('One line.\n'.repeat(300), 2_005).text).toBe('One line.\n'.repeat(100));
  expect(fitResult('😀'.repeat(2_000), 2_001)).toEqual({
    text: '😀'.repeat(500),
    omissions: [{ path: '', unit: 'characters', keptCount: 1_000, totalCount: 4_000 }],
  });
});

test('the budget follows a small history', () => {
  expect([1_000, 40_000, 200_000].map(getResultBudget)).toEqual([2_000, 10_000, MAX_RESULT_LENGTH]);
});

test('any JSON fits any budget as valid JSON, and any loss is reported', async () => {
  const longText = fc.string({ unit: 'grapheme', maxLength: 30 }).map((text) => text.repeat(20));
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), longText),
      fc.array(tie('node')),
      fc.dictionary(fc.string({ maxLength: 5 }), tie('node')),
    ),
  }));
  await fc.assert(
    fc.property(
      fc.array(node, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 400, max: 3_000 }),
      (nodes, budget) => {
        const value = { nodes };
        const fitted = fitValue(value, budget);
        expect(isReduced(fitted)).toBe(fitted.text !== JSON.stringify(value));
      },
    ),
    PROPERTY_OPTIONS,
  );
});

test('a list keeps a prefix of its records, from which every abbreviation can be restored', async () => {
  const owner = fc
    .nat(3)
    .map((id) => ({ id, name: `Owner ${id}`, address: `${id} Long Street, `.repeat(5) }));
  const row = fc.record({ title: fc.string({ minLength: 1 }), price: fc.nat(), owner });
  await fc.assert(
    fc.property(fc.array(row, { minLength: 20, maxLength: 60, size: 'max' }), (rows) => {
      const { value, omissions } = fitValue({ rows }, 3_000);
      const restoredRows = value.rows.map((row) => ({
        ...row,
        owner: value.rows.find(({ owner }) => owner.id === row.owner.id).owner,
      }));
      const keptCount = omissions[0]?.keptCount ?? rows.length;
      expect([restoredRows, omissions[0]?.totalCount ?? keptCount]).toEqual([
        rows.slice(0, keptCount),
        rows.length,
      ]);
    }),
    { seed: 1, numRuns: getRunCount(100) },
  );
});
