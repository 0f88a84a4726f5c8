import type { Store } from '../platform/database/store.ts';

/** Publishes the text of a reply to the conversation's event streams while the model generates it. */
export interface ReplyPublisher {
  /** The first delta is published immediately, and later ones in batches. */
  append(delta: string): void;
  /** Discards the text so far, also in the widgets that show it. */
  retract(): void;
  /** Publishes all of the text so far, for a stream that connected in mid-reply. */
  resend(): void;
  /** Stops the batch timer. Text that is still unpublished reaches the streams with the stored reply. */
  end(): void;
}

const BATCH_INTERVAL_MS = 20;
/** Keeps a message within PostgreSQL's NOTIFY limit of 8,000 bytes, even if every character is escaped. */
const MAX_CHUNK_LENGTH = 1_200;

/** `id` and `seq` are those of the reply's entry. */
export function createReplyPublisher(
  store: Pick<Store, 'publish'>,
  conversationId: string,
  { id, seq }: { id: string; seq: number },
): ReplyPublisher {
  let text = '';
  let publishedLength = 0;
  let batchTimer: NodeJS.Timeout | undefined;

  function publishFrom(startOffset: number): void {
    for (let offset = startOffset; offset < text.length; offset += MAX_CHUNK_LENGTH)
      store.publish(`conversation:${conversationId}`, {
        type: 'delta',
        id,
        seq,
        offset,
        text: text.slice(offset, offset + MAX_CHUNK_LENGTH),
      });
    publishedLength = text.length;
  }

  function flushBatch(): void {
    batchTimer = publishedLength < text.length ? setTimeout(flushBatch, BATCH_INTERVAL_MS) : undefined;
    publishFrom(publishedLength);
  }

  return {
    append(delta) {
      text += delta;
      if (!batchTimer) flushBatch();
    },
    retract() {
      // A widget only appends to a reply, but starts again when a delta has another id.
      const blankDelta = { type: 'delta', id: `${id}-retracted`, seq, offset: 0, text: ' ' } as const;
      if (publishedLength) store.publish(`conversation:${conversationId}`, blankDelta);
      text = '';
      publishedLength = 0;
    },
    resend: () => publishFrom(0),
    end: () => clearTimeout(batchTimer),
  };
}
