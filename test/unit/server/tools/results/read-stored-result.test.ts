import { expect, test } from 'vitest';
import { getChatReader, previewModelText } from '../../../../../protocol/results/model-text.ts';
import { readStoredResult, ResultSelection } from '../../../../../server/tools/results/read-stored-result.ts';
import { createGiteaIssues, createNetBoxDevicePage } from '../../../../support/api-records.ts';

const BUDGET = 8_000;

const readData = (data: string, selection: object, facts = {}) =>
  readStoredResult(
    { data, facts, reader: getChatReader(1), budget: BUDGET },
    ResultSelection.parse(selection),
  );
const readValue = (value: unknown, selection: object) => readData(JSON.stringify(value), selection);
const parseData = (text: string) => JSON.parse(text.split('\n').at(-1)!);

/** Returns `firstText` and the answer to each further read that the first note of the previous one suggests. */
function followHints(
  data: string,
  firstText = previewModelText({ state: 'succeeded', result: data }, 'http', BUDGET)!,
) {
  const texts = [firstText];
  for (;;) {
    const hint = /^Showing .* call read-result with (\{.*\})\.\n/.exec(texts.at(-1)!);
    if (!hint) return texts;
    texts.push(readData(data, JSON.parse(hint[1]!)));
  }
}

const page = createNetBoxDevicePage(50);
const ids = page.results.map(({ id }) => id);

test.each([
  ['a list', createGiteaIssues(50)],
  ['an envelope', page],
  ['a map', { gone: null, ...Object.fromEntries(page.results.map((device) => [device.name, device])) }],
])('following the hints gives each item of %s once', (_, value) => {
  const texts = followHints(JSON.stringify(value));
  const items = texts.map(parseData).flatMap((data) => Object.values<any>(data.results ?? data));
  expect(items.map(({ id }) => id)).toEqual(ids);
  expect(texts.at(-1)).toMatch(/^Showing \d+ of 50 items[^,]*, after the first \d+\.\n/);
  expect(Math.max(...texts.map(({ length }) => length))).toBeLessThanOrEqual(BUDGET);
});

test('following the hints gives all of a text, and of a long field', () => {
  const text = Array.from({ length: 3_000 }, (_, index) => `😀${index}`).join(' ');
  const dropNotes = (answer: string) => answer.slice(answer.indexOf('\n') + 1);
  expect(followHints(text).map(dropNotes).join('')).toBe(text);
  const [first, ...rest] = followHints(JSON.stringify({ id: 1, 'a.b': text }));
  expect(parseData(first!)['a.b'].slice(0, -1) + rest.map(dropNotes).join('')).toBe(text);
});

test('a hint keeps the selected fields, and names a long item by its index in the whole list', () => {
  const data = JSON.stringify(createGiteaIssues(200));
  const items = followHints(data, readData(data, { fields: ['number', 'body'] })).flatMap(parseData);
  expect(items.map(Object.keys)).toEqual(Array(200).fill(['number', 'body']));
  expect(readValue({ rows: [1, 2, { body: 'x'.repeat(9_000) }] }, { offset: 2 })).toContain(
    '"path":"rows[2].body"',
  );
});

test.each([
  [{ path: 'results[1].site.name' }, 'site 1'],
  [{ path: '$.results.1.status' }, '{"value":"active","label":"Active"}'],
  [{ path: 'previous', fields: null, offset: null }, 'null'],
  [{ fields: ['count'] }, '{"count":310}'],
  [
    { fields: 'id, site.id', offset: '49' },
    'Showing 1 of 50 items of "results", after the first 49.\n[{"id":50,"site":{"id":5}}]',
  ],
  [
    { fields: ['results[].id'], offset: 49 },
    'Showing 1 of 50 items of "results", after the first 49.\n[{"id":50}]',
  ],
  [{ path: 'results[0]', fields: ['serial', 'colour'] }, 'No such field: ["colour"].\n{"serial":""}'],
])('%j selects its part', (selection, expected) => {
  expect(readValue(page, selection)).toBe(expected);
});

test.each([
  [{ path: 'items' }, 'The result has no "items". It has the fields "count", "next", "previous", "results".'],
  [{ path: 'results[50]' }, '"results" has no "50". It has 50 items, with the fields "id", "url"'],
  [{ path: 'constructor' }, 'has no "constructor"'],
  [{ fields: ['colour'] }, '"results" has none of these fields. It has 50 items, with the fields "id"'],
  [{ offset: 50 }, '"results" has only 50 stored items'],
])('%j is refused with what can be selected', (selection, message) => {
  expect(() => readValue(page, selection)).toThrow(message);
});

test('values stay exact, and the end of the stored items is not given as the end of the list', () => {
  const omissions = [{ path: '', unit: 'items', keptCount: 2, totalCount: 9 }];
  expect(readData('[{},{"__proto__":1.10,"b":2}]', { fields: ['__proto__'], offset: 1 }, { omissions })).toBe(
    'Showing 1 of 9 items, after the first 1. The rest was not kept: narrow the request to get it.\n[{"__proto__":1.10}]',
  );
});

test('following the hints gives each entry of a small map that has many empty ones', () => {
  const createEntry = (id: number) => ({ id, text: 'x'.repeat(3_600), tags: ['a', 'b'] });
  const map = { a: createEntry(1), b: createEntry(2), c: createEntry(3), d: null, e: null };
  const entries = followHints(JSON.stringify(map)).flatMap((text) => Object.entries(parseData(text)));
  expect(entries).toEqual(Object.entries(map).slice(0, 3));
});

test('an offset into a map counts the entries that lack the selected fields', () => {
  const entries = Array.from({ length: 900 }, (_, id) => [`k${id}`, id % 2 ? { id, rank: id } : { id }]);
  const data = JSON.stringify(Object.fromEntries(entries));
  const texts = followHints(data, readData(data, { offset: 10, fields: ['rank'] }));
  expect(texts.length).toBeGreaterThan(1);
  expect(texts.flatMap((text) => Object.keys(parseData(text)))).toEqual(
    entries.slice(10).map(([key]) => key),
  );
});
