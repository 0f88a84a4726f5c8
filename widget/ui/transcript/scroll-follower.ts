import type { Signal } from '@preact/signals';
import type { Ui } from '../context/context.ts';

/** Maximum distance from the end of the log that counts as scrolled to the end. */
const END_TOLERANCE_PX = 24;

export interface ScrollFollower {
  /** Keeps the visible content in position while items are inserted above it. */
  holdPosition(): void;
  dispose(): void;
}

/** Keeps the end of `log` in view while `isFollowing`, which it updates when the visitor scrolls. */
export function createScrollFollower(
  log: HTMLElement,
  { chat, scrollToEndCount }: Pick<Ui, 'chat' | 'scrollToEndCount'>,
  isFollowing: Signal<boolean>,
): ScrollFollower {
  /** The held distance from the end in px, or 0 if no position is held. */
  let heldOffset = 0;
  let lastTop = log.scrollTop;
  let lastHeight = 0;

  function detectScroll() {
    const top = log.scrollTop;
    if (top === lastTop) return;
    if (log.scrollHeight - top - log.clientHeight < END_TOLERANCE_PX) isFollowing.value = true;
    // The browser also scrolls the log when it is resized, as when a dialog closes. That is not the visitor's scroll.
    else if (top < lastTop && log.clientHeight === lastHeight) isFollowing.value = false;
    lastTop = top;
    heldOffset = 0;
  }

  function restorePosition() {
    if (!log.clientHeight) return;
    // The visitor may have scrolled in this frame, before the scroll event fired.
    if (!heldOffset) detectScroll();
    if (isFollowing.peek() || heldOffset) log.scrollTop = log.scrollHeight - heldOffset;
    lastTop = log.scrollTop;
    lastHeight = log.clientHeight;
  }

  const observer = new ResizeObserver(restorePosition);
  // Scrolling in the ResizeObserver callback costs a second frame for the scroll event, so a delta scrolls earlier.
  const unsubscribeReply = chat.streaming.subscribe((reply) => {
    if (reply && !document.hidden) queueMicrotask(restorePosition);
  });
  log.onscroll = detectScroll;
  observer.observe(log);
  observer.observe(log.firstElementChild!);
  const unsubscribeScrollToEnd = scrollToEndCount.subscribe((count) => {
    isFollowing.value = true;
    heldOffset = 0;
    if (!count) return;
    log.scrollTop = log.scrollHeight;
    lastTop = log.scrollTop;
  });

  return {
    holdPosition() {
      isFollowing.value = false;
      heldOffset = log.scrollHeight - log.scrollTop;
    },
    dispose() {
      observer.disconnect();
      unsubscribeScrollToEnd();
      unsubscribeReply();
    },
  };
}
