import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { CallsChunk, HistoryChunk } from '../chunks/chunks.ts';
import { IconButton } from '../components/icon.tsx';
import { useUi } from '../context/context.ts';
import { Transcript } from '../transcript/transcript.tsx';
import { Composer } from './composer.tsx';
import { useDialogState } from './dialog-state.ts';
import { useEventIsolation } from './event-isolation.ts';

const RTL_LANGUAGE_PATTERN = /^(ar|he|fa|ur|ps|yi|ckb)$/;

export function Panel(): JSX.Element | null {
  const { chat, language } = useUi();
  // The dialog stays mounted after the first open, so that closing keeps a partly filled form.
  const hasOpened = useRef(false);
  hasOpened.current ||= chat.open.value && !!language.value;
  return hasOpened.current ? <PanelDialog /> : null;
}

/** Returns a key that changes when `conversation` does, except from empty (not yet known) to its first id. */
function useTranscriptKey(conversation: string): number {
  const previous = useRef({ conversation, key: 0 }).current;
  if (previous.conversation && previous.conversation !== conversation) previous.key++;
  previous.conversation = conversation;
  return previous.key;
}

function PanelDialog() {
  const { chat, t, language, liveRegionRef, focusInput } = useUi();
  const panelRef = useRef<HTMLDialogElement>(null);
  const [isHistoryOpen, setHistoryOpen] = useState(false);
  const assistant = chat.assistant.value;
  // "Connecting…" is hidden during a problem, since there may be no connection attempt. The notice gives the cause.
  const hasSubtitle = !!assistant || !chat.problem.value;
  const transcriptKey = useTranscriptKey(chat.conversation.value);
  useEventIsolation(panelRef);
  useDialogState(panelRef);

  function showChat() {
    setHistoryOpen(false);
    focusInput();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Escape' || event.defaultPrevented) return;
    event.preventDefault();
    if (isHistoryOpen) showChat();
    else chat.close();
  }

  return (
    <dialog
      ref={panelRef}
      class={`panel ${chat.theme} ${chat.position.value.replace('-', ' ')}`}
      part="panel"
      lang={language.value}
      dir={RTL_LANGUAGE_PATTERN.test(language.value!) ? 'rtl' : 'ltr'}
      aria-label={t('title')}
      tabIndex={-1}
      hidden={!chat.open.value}
      onKeyDown={onKeyDown}
      // A phone's back gesture closes a modal dialog natively.
      onClose={(event) => {
        if (!event.currentTarget.open) chat.close();
      }}
    >
      <div class="header" part="header">
        <div>
          <h2>
            <bdi>{assistant?.name || t('title')}</bdi>
          </h2>
          {hasSubtitle && (
            <p>{t(assistant ? (assistant.ai ? 'label_ai' : 'label_commands') : 'connecting')}</p>
          )}
        </div>
        <IconButton
          label={t('history')}
          path="M10 6v4l2.5 2M3 10a7 7 0 1 0 14 0 7 7 0 0 0-14 0"
          onClick={() => setHistoryOpen(!isHistoryOpen)}
        />
        <IconButton
          label={t('new')}
          path="M10 4v12M4 10h12"
          onClick={() => {
            chat.switchConversation();
            showChat();
          }}
        />
        <IconButton label={t('close')} path="m5 5 10 10M15 5 5 15" onClick={() => chat.close()} />
      </div>
      {isHistoryOpen && (
        <HistoryChunk>{({ ConversationList }) => <ConversationList onDone={showChat} />}</HistoryChunk>
      )}
      <Transcript key={transcriptKey} hidden={isHistoryOpen} />
      <div class="footer">
        {chat.confirmations.value.length > 0 && (
          <CallsChunk>{({ Confirmations }) => <Confirmations />}</CallsChunk>
        )}
        <Composer onSend={() => setHistoryOpen(false)} />
      </div>
      <div ref={liveRegionRef} class="sr-only" aria-live="polite" />
    </dialog>
  );
}
