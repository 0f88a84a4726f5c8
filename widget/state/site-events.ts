import type { Embed } from '../../protocol/embed.ts';
import type { CallItem, Item } from '../../protocol/wire/events.ts';
import type { Session } from './session.ts';
import type { Transcript } from './transcript.ts';

/**
 * Selects the `items` of an update that are emitted to the site's listeners. Call it before the update is applied.
 * A conversation's first sync is history, except for the items from the first of this page's `pendingMessages` on,
 * and for calls whose state differs from `openCallStates`, whose entries it consumes.
 */
export function selectChangedItems(
  items: readonly Item[],
  transcript: Transcript,
  pendingMessages: readonly Item[],
  openCallStates: Session['openCallStates'],
): Item[] {
  const ownMessage = items.find((item) => pendingMessages.some(({ id }) => id === item.id));
  const firstNewSeq = transcript.isSynced.value ? 0 : (ownMessage?.seq ?? Infinity);
  return items.filter((item) => {
    const previousItem = transcript.getItem(item.id);
    const previousState = previousItem?.type === 'call' ? previousItem.state : openCallStates?.[item.id];
    delete openCallStates?.[item.id];
    if (previousState) return previousState !== (item as CallItem).state;
    return !previousItem && item.seq >= firstNewSeq;
  });
}

/** Emits the page API's `message` or `call` event. Other item types, and the reads for previews, have no event. */
export function emitItemEvent(item: Item, emit: Embed['emit']): void {
  const { id } = item;
  if (item.type === 'message') emit('message', { id, role: item.role, text: item.text });
  if (item.type === 'call' && !item.previewOf) {
    // A copy, because `item.args` are the arguments that will run.
    emit('call', { id, tool: item.tool, args: structuredClone(item.args), state: item.state });
  }
}

/** A call that waits for staff can stay open for a day, so it does not count. */
export function isTurnActive({ busy, openCalls }: Transcript): boolean {
  return busy.value || openCalls.value.some((call) => call.state !== 'awaiting_staff');
}
