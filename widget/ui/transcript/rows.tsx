import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Item } from '../../../protocol/wire/events.ts';
import { CallsChunk, CommandsChunk } from '../chunks/chunks.ts';
import { createLazyChunk } from '../components/lazy-chunk.tsx';
import { useUi } from '../context/context.ts';

export const MarkdownChunk = createLazyChunk(() => import('../markdown/reply.tsx'));

interface RowProps {
  item: Item;
  isStreaming: boolean;
  /** It is the last item, and no reply is pending. */
  isLast: boolean;
  /** It is new, not history, so it is announced to screen readers. Only the value at mount counts. */
  isLive: boolean;
}

/** Renders one transcript item. All but the visitor's messages need a lazy chunk. */
export function Row({ item, isStreaming, isLast, ...props }: RowProps): JSX.Element {
  const { t } = useUi();
  const [isLive] = useState(props.isLive);
  if (item.type === 'call')
    return <CallsChunk>{({ CallCard }) => <CallCard call={item} isLive={isLive} />}</CallsChunk>;
  if (item.type === 'notice')
    return (
      <CallsChunk>
        {({ NoticeRow }) => <NoticeRow code={item.code} isLast={isLast} isLive={isLive} />}
      </CallsChunk>
    );
  if (item.type === 'offer')
    return (
      <CommandsChunk>
        {({ Offers }) => <Offers id={item.id} tools={item.tools} isLast={isLast} isLive={isLive} />}
      </CommandsChunk>
    );
  const plainText = (
    <p class="plain" dir="auto">
      {item.text}
    </p>
  );
  return item.role === 'visitor' ? (
    <div class="visitor" part="visitor-message" role="article" aria-label={t('you')}>
      {plainText}
    </div>
  ) : (
    <MarkdownChunk fallback={plainText}>
      {({ Reply }) => (
        <Reply text={isStreaming ? undefined : item.text} knownLinks={item.knownLinks} isLive={isLive} />
      )}
    </MarkdownChunk>
  );
}
