import { expect, test } from 'vitest';
import {
  paginateByName,
  paginateByTime,
  parseTimeCursor,
} from '../../../../../server/platform/database/paging.ts';

test('paginateByName continues after its cursor, even if that record was deleted', () => {
  const [a, b, c] = [{ name: 'a' }, { name: 'b' }, { name: 'c' }];
  expect(paginateByName([c, a, b], { limit: 2 })).toEqual({ items: [a, b], nextCursor: 'b' });
  expect(paginateByName([c, a], { limit: 2, cursor: 'b' })).toEqual({ items: [c], nextCursor: null });
});

test('paginateByTime returns a parsable cursor only if there is an extra row', () => {
  const rows = [3, 2, 1].map((at) => ({ at, id: `row.${at}` }));
  const { items, nextCursor } = paginateByTime(rows, 2, (row) => row);
  expect(items).toEqual(rows.slice(0, 2));
  expect(parseTimeCursor(nextCursor!)).toEqual(rows[1]);
  expect(paginateByTime(rows, 3, (row) => row).nextCursor).toBeNull();
});

test.each(['', '12', 'x.id', '1.a b'])('parseTimeCursor rejects %j', (cursor) => {
  expect(() => parseTimeCursor(cursor)).toThrow(/^cursor: /);
});
