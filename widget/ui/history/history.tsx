import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Reply } from '../../../protocol/wire/replies.ts';
import { useUi } from '../context/context.ts';

export { default as english } from '../texts/en-history.ts';
export { default as css } from './history.css?inline';

function formatTimestamp(timestamp: number, locale?: string) {
  const isToday = new Date(timestamp).toDateString() === new Date().toDateString();
  // A site can set any language code, and Intl throws on a malformed one.
  const validLocale = /^[a-z]{2,3}$/.test(locale ?? '') ? locale : undefined;
  return new Intl.DateTimeFormat(
    validLocale,
    isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' },
  ).format(timestamp);
}

/** Lists the visitor's conversations, and switches to the selected one. */
export function ConversationList({ onDone }: { onDone(): void }): JSX.Element {
  const { chat, t, language } = useUi();
  const backButtonRef = useRef<HTMLButtonElement>(null);
  const [conversations, setConversations] = useState<
    Reply<'conversations'>['items'] | 'loading' | 'load_failed'
  >('loading');

  function loadConversations() {
    backButtonRef.current!.focus();
    setConversations('loading');
    chat.listConversations().then(setConversations, () => setConversations('load_failed'));
  }
  useLayoutEffect(loadConversations, []);

  return (
    <div class="history">
      <div class="notice">
        <h3>{t('history')}</h3>
        <button ref={backButtonRef} onClick={onDone}>
          {t('back')}
        </button>
      </div>
      {typeof conversations === 'string' || !conversations.length ? (
        <p class="notice" role="status">
          {t(typeof conversations === 'string' ? conversations : 'history_empty')}
          {conversations === 'load_failed' && <button onClick={loadConversations}>{t('retry')}</button>}
        </p>
      ) : (
        <ul>
          {conversations.map(({ id, title, at }) => (
            <li>
              <button
                aria-current={id === chat.conversation.value}
                onClick={() => {
                  if (id !== chat.conversation.peek()) chat.switchConversation(id);
                  onDone();
                }}
              >
                <bdi>{title || t('conversation')}</bdi> <time>{formatTimestamp(at, language.value)}</time>
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
