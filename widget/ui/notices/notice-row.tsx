import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { NoticeCode } from '../../../protocol/wire/events.ts';
import { ShowCommandsButton } from '../components/show-commands-button.tsx';
import { useUi } from '../context/context.ts';

/** The button to show after each notice. `retry` and `continue` both request another model reply. */
const NOTICE_ACTIONS: Record<NoticeCode, 'retry' | 'continue' | 'commands' | undefined> = {
  model_failed: 'retry',
  step_limit: 'retry',
  stopped: 'retry',
  truncated: 'continue',
  truncated_call: 'retry',
  refused: undefined,
  budget_spent: 'commands',
  no_match: 'commands',
  unavailable: 'commands',
  paused: undefined,
  sign_in: undefined,
  restored: undefined,
};

interface NoticeRowProps {
  code: NoticeCode;
  isLast: boolean;
  isLive: boolean;
}

export function NoticeRow({ code, isLast, isLive }: NoticeRowProps): JSX.Element {
  const { chat, t, announce, focusInput } = useUi();
  const text = t(`notice_${code}`);
  const action = isLast ? NOTICE_ACTIONS[code] : undefined;
  useEffect(() => {
    if (isLive) announce(text);
  }, []);
  return (
    <p class="notice">
      {text}
      {action === 'commands' && <ShowCommandsButton />}
      {action && action !== 'commands' && (
        <button
          onClick={() => {
            chat.retry();
            focusInput();
          }}
        >
          {t(action)}
        </button>
      )}
    </p>
  );
}
