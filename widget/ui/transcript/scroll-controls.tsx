import { useSignal } from '@preact/signals';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { IconButton } from '../components/icon.tsx';
import { useUi } from '../context/context.ts';
import { createScrollFollower, type ScrollFollower } from './scroll-follower.ts';

const PAGE_SIZE = 30;

interface ScrollControlProps {
  logRef: RefObject<HTMLDivElement | null>;
  /** Set by `LatestButton`. */
  followerRef: RefObject<ScrollFollower | null>;
}

interface EarlierButtonProps extends ScrollControlProps {
  /** The index in `chat.items` of the first item that is rendered. */
  startIndex: number;
  showFrom(itemId?: string): void;
}

/** Renders PAGE_SIZE earlier items, and first fetches them if all loaded items are already rendered. */
export function EarlierButton({
  logRef,
  followerRef,
  startIndex,
  showFrom,
}: EarlierButtonProps): JSX.Element | null {
  const { chat, t } = useUi();

  async function showEarlier() {
    const topId = chat.items.peek()[startIndex]?.id;
    logRef.current!.focus();
    if (!startIndex) await chat.loadEarlier();
    const items = chat.items.peek();
    if (logRef.current) followerRef.current?.holdPosition();
    showFrom(items[Math.max(0, items.findIndex(({ id }) => id === topId) - PAGE_SIZE)]?.id);
  }

  return startIndex > 0 || chat.hasEarlier.value ? (
    <button onClick={showEarlier}>{t('earlier')}</button>
  ) : null;
}

/** Owns the scroll follower. The button is rendered only while the visitor has scrolled up. */
export function LatestButton({ logRef, followerRef }: ScrollControlProps): JSX.Element | null {
  const ui = useUi();
  const isFollowing = useSignal(true);

  useLayoutEffect(() => {
    followerRef.current = createScrollFollower(logRef.current!, ui, isFollowing);
    return followerRef.current.dispose;
  }, []);

  function showLatest() {
    ui.scrollToEndCount.value++;
    ui.focusInput();
  }

  if (isFollowing.value) return null;
  return (
    <IconButton
      class="icon latest"
      label={ui.t('latest')}
      path="M10 4v12m-5-5 5 5 5-5"
      onClick={showLatest}
    />
  );
}
