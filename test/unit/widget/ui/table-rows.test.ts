import { describe, expect, test } from 'vitest';
import { describeValue } from '../../../../protocol/display/describe-call.ts';
import { getTableRows } from '../../../../widget/ui/calls/table-rows.ts';

const getColumnKeys = (list: unknown[]) =>
  getTableRows(list.map((item) => describeValue(item)))?.[0]!.map(({ key }) => key);

describe('getTableRows', () => {
  const row = { a: 1, b: 2 };
  const duplicateRow = (value: unknown) => [value, value];

  test('returns the fields of rows that share their keys', () => {
    expect(getColumnKeys(duplicateRow(row))).toEqual(['a', 'b']);
  });

  test.each([
    ['one row', [row]],
    ['one column', duplicateRow({ a: 1 })],
    ['four columns', duplicateRow({ ...row, c: 3, d: 4 })],
    ['rows with different keys', [row, { a: 1, c: 3 }]],
    ['a nested value', duplicateRow({ a: 1, b: { c: 3 } })],
    ['strings', ['ab', 'cd']],
  ])('returns undefined for %s', (_, list) => {
    expect(getColumnKeys(list)).toBeUndefined();
  });
});
