import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringifyJsonTree, type JsonContainer } from '../../../../protocol/results/json-tree.ts';
import { parseJsonTree } from '../../../../protocol/results/parse-json-tree.ts';
import { getRunCount } from '../../../support/property-runs.ts';

const PROPERTY_OPTIONS = { seed: 1, numRuns: getRunCount(500) };

function reformat(text: string, isPrefix = false) {
  const tree = parseJsonTree(text, isPrefix);
  return tree && stringifyJsonTree(tree);
}

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

test('keeps number literals, key order, escapes and __proto__', () => {
  const json = '{"9":1.10,"1":9007199254740993123,"__proto__":{"a":-0e+0},"s":"\\ud83d\\ude00😀\\/"}';
  expect(reformat(` ${json.replaceAll(',', ' ,\n')}`)).toBe(json);
});

test('round-trips any JSON, and knows its length', async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const tree = parseJsonTree(JSON.stringify(value, null, 1))!;
      expect([stringifyJsonTree(tree), tree.length]).toEqual([
        JSON.stringify(value),
        JSON.stringify(value).length,
      ]);
    }),
    PROPERTY_OPTIONS,
  );
});

test('accepts exactly what JSON.parse accepts', async () => {
  const token = fc.constantFrom(...'[]{},:"\\ \n-.e01', '"a"', '"a":', 'null', 'tru');
  await fc.assert(
    fc.property(fc.array(token, { maxLength: 7 }), (tokens) => {
      expect(parseJsonTree(tokens.join('')) !== undefined).toBe(isJson(tokens.join('')));
    }),
    { seed: 1, numRuns: getRunCount(5_000) },
  );
});

test('recovers exactly the whole items of every prefix of a list', () => {
  const items = [{ id: 1, tags: ['a', 'b'] }, { id: 22, ok: true }, 333, 'four'];
  const json = JSON.stringify({ total: 4, items });
  const getEnd = (count: number) => JSON.stringify({ total: 4, items: items.slice(0, count) }).length - 2;
  for (let length = getEnd(1) + 1; length <= json.length; length++) {
    // A number at the very end may have further digits.
    const count = [1, 2, 3, 4].findLast((count) => getEnd(count) + Number(count === 3) <= length);
    expect(JSON.parse(reformat(json.slice(0, length), true)!)).toEqual({
      total: 4,
      items: items.slice(0, count),
    });
  }
});

test('counts the items past its node limit, and keeps the fields after them', () => {
  const { keys, children } = parseJsonTree(
    `{"items":[${'0,'.repeat(119_999)}0],"next":"b"}`,
  ) as JsonContainer;
  const list = children[0] as JsonContainer;
  expect(list.omittedCount).toBeGreaterThan(0);
  expect([keys, list.children.length + list.omittedCount]).toEqual([['"items"', '"next"'], 120_000]);
});

test('rejects deep nesting without overflowing the stack', () => {
  expect(parseJsonTree('['.repeat(100_000) + ']'.repeat(100_000))).toBeUndefined();
});
