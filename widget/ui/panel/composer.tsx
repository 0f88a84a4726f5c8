import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { MAX_MESSAGE_LENGTH } from '../../../protocol/limits.ts';
import { CommandsChunk } from '../chunks/chunks.ts';
import { IconButton } from '../components/icon.tsx';
import { useUi } from '../context/context.ts';
import { ItemsChunk } from '../transcript/items-chunk.ts';
import { ProblemNotice } from './problem-notice.tsx';

/** The message input, with its buttons, the command menu and the problem notice. */
export function Composer({ onSend }: { onSend(): void }): JSX.Element {
  const { chat, t, inputRef, scrollToEndCount, focusInput } = useUi();
  const draft = chat.draft.value;
  const isBusy = chat.busy.value;
  const isTooLong = draft.length > MAX_MESSAGE_LENGTH;
  const problem = chat.problem.value;
  // The menu stays mounted after the slash is removed, because it also renders the selected command's form.
  const hasOpenedMenu = useRef(false);
  hasOpenedMenu.current ||= draft[0] === '/' || !!chat.getEdit(chat.conversation.value);

  // Fetched while the first message is typed, so that it is displayed as soon as it is sent.
  useLayoutEffect(() => {
    if (draft) ItemsChunk.prefetch();
  }, [!draft]);

  function sendDraft() {
    const text = chat.draft.peek().trim();
    if (!text || isTooLong) return;
    chat.setDraft('');
    chat.send(text);
    scrollToEndCount.value++;
    onSend();
  }

  return (
    <>
      {hasOpenedMenu.current && (
        <CommandsChunk>{({ CommandMenu }) => <CommandMenu key={chat.conversation.value} />}</CommandsChunk>
      )}
      <ProblemNotice code={isTooLong ? 'too_large' : problem?.code} />
      <div class="composer" part="composer">
        <div class="autosize" data-text={draft.slice(0, 2000)}>
          <textarea
            ref={inputRef}
            rows={1}
            // While empty it inherits the panel's direction, which aligns the placeholder.
            dir={draft ? 'auto' : undefined}
            enterkeyhint="send"
            aria-label={t('message')}
            placeholder={t('placeholder')}
            value={draft}
            onInput={(event) => chat.setDraft(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.shiftKey || event.defaultPrevented) return;
              event.preventDefault();
              sendDraft();
            }}
          />
        </div>
        {isBusy && (
          <IconButton
            class="icon stop"
            label={t('stop')}
            path="M6 6h8v8H6z"
            onClick={() => {
              chat.stop();
              focusInput();
            }}
          />
        )}
        {(draft || !isBusy) && (
          <IconButton
            class={draft ? 'icon primary' : 'icon idle'}
            part="send"
            label={t('send')}
            path="M10 16V4M5 9l5-5 5 5"
            onClick={() => {
              sendDraft();
              inputRef.current?.focus();
            }}
          />
        )}
      </div>
    </>
  );
}
