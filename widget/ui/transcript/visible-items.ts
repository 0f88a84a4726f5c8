import type { Item } from '../../../protocol/wire/events.ts';

/** Limits the first render, so that the time to open is independent of the conversation's length. */
const INITIAL_ITEM_COUNT = 12;

/** Returns the index of the item `firstItemId`, or else the start of the last INITIAL_ITEM_COUNT items. */
export function getStartIndex(items: readonly Item[], firstItemId?: string): number {
  const index = items.findIndex((item) => item.id === firstItemId);
  return index < 0 ? Math.max(0, items.length - INITIAL_ITEM_COUNT) : index;
}

/** Returns `items` with an empty message for the streaming `reply` in `seq` order, unless it is already there. */
export function insertStreamingItem(items: Item[], reply?: { id: string; seq: number }): Item[] {
  if (!reply || items.some((item) => item.id === reply.id)) return items;
  const { id, seq } = reply;
  const nextIndex = items.findIndex((item) => item.seq > seq);
  return items.toSpliced(nextIndex < 0 ? items.length : nextIndex, 0, {
    type: 'message',
    role: 'assistant',
    id,
    seq,
    text: '',
  });
}
