import { batch, computed, signal, type ReadonlySignal } from '@preact/signals';
import { isOpenState } from '../../protocol/calls.ts';
import type { CallItem, Item } from '../../protocol/wire/events.ts';
import type { ConversationUpdate } from '../bridge/contract.ts';

export interface StreamingReply {
  id: string;
  seq: number;
  text: string;
}

/** The displayed conversation, as the server last described it. */
export interface Transcript {
  /** The conversation's id. Empty until the visitor is known. */
  conversation: ReadonlySignal<string>;
  /** Sorted by `seq`, without the reads for previews, which are never displayed. */
  items: ReadonlySignal<readonly Item[]>;
  /** Includes the reads for previews. */
  openCalls: ReadonlySignal<CallItem[]>;
  /** The server has sent this conversation's first update. */
  isSynced: ReadonlySignal<boolean>;
  /** The `before` of the `history` command that fetches earlier items, or 0 if there are none. */
  historyCursor: ReadonlySignal<number>;
  /** The model is writing, or is about to. */
  busy: ReadonlySignal<boolean>;
  streaming: ReadonlySignal<StreamingReply | undefined>;
  /** Reactive, like `items`. */
  getItem(id: string): Item | undefined;
  /** Adds `items`, and replaces those with the same id. */
  mergeItems(items: readonly Item[], historyCursor?: number): void;
  applyUpdate(update: ConversationUpdate): void;
  /** Empties the transcript, and assigns it to `conversation`. */
  reset(conversation: string): void;
}

const NOT_SYNCED = -1;

export function createTranscript(): Transcript {
  const conversation = signal('');
  const itemsById = signal<ReadonlyMap<string, Item>>(new Map());
  const historyCursor = signal(NOT_SYNCED);
  const busy = signal(false);
  const streaming = signal<StreamingReply>();
  const allItems = computed(() => [...itemsById.value.values()].sort((a, b) => a.seq - b.seq));

  function mergeItems(newItems: readonly Item[], nextCursor = historyCursor.value): void {
    const mergedItems = new Map(itemsById.value);
    for (const item of newItems) mergedItems.set(item.id, item);
    batch(() => {
      itemsById.value = mergedItems;
      historyCursor.value = nextCursor;
    });
  }

  function applyUpdate(update: ConversationUpdate): void {
    const { reply } = update;
    const isSnapshot = update.more !== undefined;
    batch(() => {
      if (isSnapshot) itemsById.value = new Map();
      if (isSnapshot || update.items?.length) mergeItems(update.items!, update.more);
      busy.value = update.busy ?? busy.value;
      if (reply === null) {
        streaming.value = undefined;
      } else if (reply && !itemsById.value.has(reply.id)) {
        const previousText = reply.offset ? streaming.value?.text : '';
        streaming.value = { id: reply.id, seq: reply.seq, text: (previousText ?? '') + reply.text };
      }
    });
  }

  return {
    conversation,
    items: computed(() => allItems.value.filter((item) => item.type !== 'call' || !item.previewOf)),
    openCalls: computed(() =>
      allItems.value.filter((item): item is CallItem => item.type === 'call' && isOpenState(item.state)),
    ),
    isSynced: computed(() => historyCursor.value !== NOT_SYNCED),
    historyCursor,
    busy,
    streaming,
    getItem: (id) => itemsById.value.get(id),
    mergeItems,
    applyUpdate,
    reset(nextConversation) {
      batch(() => {
        conversation.value = nextConversation;
        itemsById.value = new Map();
        historyCursor.value = NOT_SYNCED;
        busy.value = false;
        streaming.value = undefined;
      });
    },
  };
}
