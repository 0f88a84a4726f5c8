import { expect, test } from 'vitest';
import type { Item } from '../../../../protocol/wire/events.ts';
import { selectChangedItems } from '../../../../widget/state/site-events.ts';
import { createTranscript } from '../../../../widget/state/transcript.ts';

const createMessage = (seq: number) => ({ type: 'message', id: `message-${seq}`, seq }) as Item;
const createCall = (id: string, state: string) => ({ type: 'call', id, seq: 1, state }) as Item;

test('the first sync is history, up to the first message that this page sent', () => {
  const items = [1, 2, 3].map(createMessage);
  expect(selectChangedItems(items, createTranscript(), [], undefined)).toEqual([]);
  expect(selectChangedItems(items, createTranscript(), [createMessage(2)], undefined)).toEqual(
    items.slice(1),
  );
});

test('the first sync includes the calls whose state changed since the previous page', () => {
  const items = [createCall('ended', 'succeeded'), createCall('waiting', 'ready')];
  const openCallStates = { ended: 'running', waiting: 'ready' } as const;
  expect(selectChangedItems(items, createTranscript(), [], openCallStates)).toEqual([items[0]]);
});

test('a later update includes new items and changed calls, and no repeats', () => {
  const transcript = createTranscript();
  const knownItems = [createMessage(1), createCall('waiting', 'ready')];
  transcript.mergeItems([...knownItems, createCall('started', 'ready')], 0);
  const changedItems = [createCall('started', 'running'), createMessage(2)];
  expect(selectChangedItems([...knownItems, ...changedItems], transcript, [], undefined)).toEqual(
    changedItems,
  );
});
