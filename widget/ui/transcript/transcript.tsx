import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useUi } from '../context/context.ts';
import { ItemsChunk } from './items-chunk.ts';
import { Welcome } from './welcome.tsx';

export function Transcript({ hidden }: { hidden: boolean }): JSX.Element {
  const { chat, t } = useUi();
  const logRef = useRef<HTMLDivElement>(null);
  const items = chat.items.value;
  const isEmpty = !items.length && !chat.busy.value && !chat.streaming.value;

  // After a failed import, the next item retries it.
  useLayoutEffect(() => {
    if (!isEmpty) ItemsChunk.prefetch();
  }, [items]);

  const plainMessages = items.map(
    (item) =>
      item.type === 'message' && (
        <p class="plain" dir="auto">
          {item.text}
        </p>
      ),
  );

  return (
    <div class="body" hidden={hidden}>
      <div
        ref={logRef}
        class="log"
        part="transcript"
        role="log"
        aria-live="off"
        aria-label={t('conversation')}
        tabIndex={0}
      >
        <div class="items">
          {isEmpty ? (
            <Welcome />
          ) : (
            <ItemsChunk fallback={plainMessages}>{({ ItemList }) => <ItemList logRef={logRef} />}</ItemsChunk>
          )}
        </div>
      </div>
    </div>
  );
}
