import { describe, expect, test } from 'vitest';
import { getStartIndex, insertStreamingItem } from '../../../../widget/ui/transcript/visible-items.ts';
import { createItem } from '../../../support/chat-state.ts';

const createItems = (seqs: number[]) => seqs.map((seq) => createItem('message', { id: `m${seq}`, seq }));

describe('getStartIndex', () => {
  const items = createItems(Array.from({ length: 20 }, (_, index) => index));

  test('starts at the last 12 items, or at 0 if there are fewer', () => {
    expect(getStartIndex(items)).toBe(8);
    expect(getStartIndex(items.slice(0, 5))).toBe(0);
  });

  test('starts at the anchored item, unless it is no longer in the list', () => {
    expect(getStartIndex(items, 'm0')).toBe(0);
    expect(getStartIndex(items, 'removed')).toBe(8);
  });
});

describe('insertStreamingItem', () => {
  test.each([
    [0, ['reply', 'm1', 'm3']],
    [2, ['m1', 'reply', 'm3']],
    [4, ['m1', 'm3', 'reply']],
  ])('inserts a reply with seq %i in order', (seq, expectedIds) => {
    const items = insertStreamingItem(createItems([1, 3]), { id: 'reply', seq });
    expect(items.map(({ id }) => id)).toEqual(expectedIds);
  });

  test('inserts nothing without a reply, or if the reply is already an item', () => {
    const items = createItems([1, 3]);
    expect(insertStreamingItem(items)).toBe(items);
    expect(insertStreamingItem(items, { id: 'm3', seq: 3 })).toBe(items);
  });
});
