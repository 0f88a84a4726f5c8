import type { JSX } from 'preact';
import { ShowCommandsButton } from '../components/show-commands-button.tsx';
import { useUi } from '../context/context.ts';

/** The greeting and suggested prompts of an empty conversation. */
export function Welcome(): JSX.Element | null {
  const { chat, t, focusInput } = useUi();
  const assistant = chat.assistant.value;
  if (!assistant) return null;
  return (
    <>
      <p class="plain greeting" dir="auto">
        {assistant.greeting || t(assistant.ai ? 'greeting' : 'greeting_commands')}
      </p>
      <div class="chips">
        {assistant.suggestions.map((text) => (
          <button
            part="suggestion"
            dir="auto"
            onClick={() => {
              chat.send(text);
              focusInput();
            }}
          >
            {text}
          </button>
        ))}
        {!assistant.ai && <ShowCommandsButton />}
      </div>
    </>
  );
}
