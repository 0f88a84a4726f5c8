// Entry module of the lazy chunk for a transcript that has items. It is fetched with the first keystroke.
import { computed } from '@preact/signals';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Item } from '../../../protocol/wire/events.ts';
import { CallsChunk, CommandsChunk } from '../chunks/chunks.ts';
import { useUi } from '../context/context.ts';
import { MarkdownChunk, Row } from './rows.tsx';
import { EarlierButton, LatestButton } from './scroll-controls.tsx';
import type { ScrollFollower } from './scroll-follower.ts';
import { getStartIndex, insertStreamingItem } from './visible-items.ts';

export { default as css } from './item-list.css?inline';
export { default as english } from '../texts/en-items.ts';

/** The `seq` of a message that the server has not acknowledged. */
const UNSENT_SEQ = Number.MAX_SAFE_INTEGER;

const isVisitorMessage = (item: Item) => item.type === 'message' && item.role === 'visitor';

export function ItemList({ logRef }: { logRef: RefObject<HTMLDivElement | null> }): JSX.Element {
  const { chat, t } = useUi();
  const followerRef = useRef<ScrollFollower>(null);
  const [, forceRender] = useState({});
  const items = chat.items.value;
  const isBusy = chat.busy.value;
  // Subscribes to the id only, so a text delta updates `Reply` without rendering the transcript.
  const streamingId = useMemo(() => computed(() => chat.streaming.value?.id), [chat]).value;

  /** Anchors the first rendered item, so that new items don't remove content above the scroll position. */
  const firstItemId = useRef<string | undefined>(undefined);
  const startIndex = getStartIndex(items, firstItemId.current);
  const firstItem = items[startIndex];
  // An unsent message is no anchor: the history that precedes it may not have loaded yet.
  if (firstItem && firstItem.seq < UNSENT_SEQ) firstItemId.current = firstItem.id;
  const visibleItems = insertStreamingItem(items.slice(startIndex), chat.streaming.peek());

  // An item is live if it follows both the previous render's items and the visitor's last message.
  const lastVisitorIndex = visibleItems.findLastIndex(isVisitorMessage);
  const latestSeq = useRef(Infinity);
  const previousLatestSeq = latestSeq.current;
  if (items.length || isBusy)
    latestSeq.current = items.findLast((item) => !isVisitorMessage(item))?.seq ?? -1;

  // Prefetches the chunks that render a reply while the server generates it.
  useLayoutEffect(() => {
    if (!isBusy) return;
    const replyChunk = chat.assistant.peek()?.ai === false ? CommandsChunk : MarkdownChunk;
    replyChunk.prefetch();
    CallsChunk.prefetch();
  }, [isBusy]);

  function showFrom(itemId?: string) {
    firstItemId.current = itemId;
    forceRender({});
  }

  return (
    <>
      <EarlierButton logRef={logRef} followerRef={followerRef} startIndex={startIndex} showFrom={showFrom} />
      {visibleItems.map((item, index) => (
        <Row
          key={item.id}
          item={item}
          isStreaming={item.id === streamingId}
          isLive={item.id === streamingId || (item.seq > previousLatestSeq && index > lastVisitorIndex)}
          isLast={!isBusy && index === visibleItems.length - 1}
        />
      ))}
      {isBusy && !streamingId && <p class="working">{t('working')}</p>}
      <LatestButton logRef={logRef} followerRef={followerRef} />
    </>
  );
}
