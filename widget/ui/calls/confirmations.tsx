import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { useUi } from '../context/context.ts';
import { ConfirmDialog } from './dialog.tsx';
import { getCallLabel } from './display-state.ts';

const HOST_MODAL_SELECTOR = 'dialog[open],[aria-modal=true]';
const FIELD_SELECTOR = 'input,textarea,select,[contenteditable]';

/** Stacks the confirmation dialogs above the composer, so the visitor can answer in any order or keep typing. */
export function Confirmations(): JSX.Element {
  const { chat, root, inputRef, forceModal, announce, t, focusInput } = useUi();
  const dockRef = useRef<HTMLDivElement>(null);
  const confirmations = chat.confirmations.value;
  const callIds = confirmations.map(({ call }) => call.id).join();
  const isOpen = chat.open.value;

  useEffect(() => {
    const dialog = dockRef.current?.firstElementChild as HTMLElement | undefined;
    if (!isOpen || !dialog) return;
    const activeElement = root.activeElement ?? document.activeElement;
    const isTyping =
      activeElement === inputRef.current
        ? chat.draft.peek()
        : activeElement?.matches(FIELD_SELECTOR) && !activeElement.closest(HOST_MODAL_SELECTOR);
    if (isTyping || dockRef.current!.contains(activeElement)) {
      const { call } = confirmations.at(-1)!;
      announce(`${getCallLabel(call)}: ${t('state_awaiting_visitor')}`);
      return;
    }
    dialog.focus();
    // `focus` fails only under a host's modal dialog or focus trap. A modal opened later is placed above those.
    if (root.activeElement !== dialog) forceModal.value = true;
  }, [callIds, isOpen]);

  useEffect(() => {
    if (forceModal.value) (dockRef.current?.firstElementChild as HTMLElement | undefined)?.focus();
  }, [forceModal.value]);

  useLayoutEffect(() => {
    const dock = dockRef.current!;
    return () => {
      if (dock.contains(root.activeElement)) focusInput();
      forceModal.value = false;
    };
  }, []);

  return (
    <div ref={dockRef} class="dock">
      {confirmations.map((confirmation) => (
        <ConfirmDialog
          key={confirmation.call.id}
          {...confirmation}
          layoutKey={callIds + isOpen + chat.position.value}
        />
      ))}
    </div>
  );
}
