import type { Item } from '../../../protocol/wire/events.ts';
import type { ConversationUpdate } from '../contract.ts';

export type Delta = NonNullable<ConversationUpdate['reply']>;

/** Slightly under 50 ms, so that with timer slack the page still paints 20 times a second. */
const BATCH_INTERVAL_MS = 48;

interface StreamingReply {
  id: string;
  seq: number;
  emittedLength: number;
  bufferedText: string;
  /** Deltas that start after a gap, kept until another delta fills it. */
  outOfOrderDeltas: Delta[];
}

export interface ReplyBuffer {
  /** `delta` may overlap earlier ones or arrive out of order. */
  add(delta: Delta): void;
  /** Ends the reply if a sync has its finished message in `items`, or is not `busy`. Returns whether it did. */
  applySync(items: Item[], busy: boolean): boolean;
  /** Discards the reply and cancels the timer. */
  clear(): void;
}

/** Orders the deltas of a streaming reply, and calls `onBatch` at once and then every `BATCH_INTERVAL_MS`. */
export function createReplyBuffer(onBatch: (delta: Delta) => void): ReplyBuffer {
  let reply: StreamingReply | undefined;
  let finishedReplyId: string | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function flushText() {
    timer = undefined;
    if (!reply?.bufferedText) return;
    const { id, seq, emittedLength, bufferedText } = reply;
    reply.emittedLength += bufferedText.length;
    reply.bufferedText = '';
    timer = setTimeout(flushText, BATCH_INTERVAL_MS);
    onBatch({ id, seq, offset: emittedLength, text: bufferedText });
  }

  function clearReply() {
    clearTimeout(timer);
    timer = undefined;
    reply = undefined;
  }

  return {
    clear: clearReply,
    add(delta) {
      if (delta.id === finishedReplyId) return;
      if (reply?.id !== delta.id)
        reply = { id: delta.id, seq: delta.seq, emittedLength: 0, bufferedText: '', outOfOrderDeltas: [] };
      const deltas = [...reply.outOfOrderDeltas, delta].sort((a, b) => a.offset - b.offset);
      reply.outOfOrderDeltas = [];
      for (const nextDelta of deltas) {
        const overlapLength = reply.emittedLength + reply.bufferedText.length - nextDelta.offset;
        if (overlapLength < 0) reply.outOfOrderDeltas.push(nextDelta);
        else reply.bufferedText += nextDelta.text.slice(overlapLength);
      }
      if (!timer) flushText();
    },
    applySync(items, busy) {
      const finishedMessage = items.find(({ id }) => id === reply?.id);
      if (busy && !finishedMessage) return false;
      if (finishedMessage) finishedReplyId = finishedMessage.id;
      clearReply();
      return true;
    },
  };
}
