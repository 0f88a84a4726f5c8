import type { JSX } from 'preact';
import { useUi } from '../context/context.ts';

/** Opens the command menu by prefixing the draft with a slash. */
export function ShowCommandsButton(): JSX.Element {
  const { chat, t, focusInput } = useUi();
  return (
    <button
      onClick={() => {
        chat.setDraft(`/${chat.draft.peek().replace(/^\//, '')}`);
        focusInput();
      }}
    >
      {t('commands_show')}
    </button>
  );
}
