import { addClickListener } from './clicks.ts';
import { pageLog, type RegisterAbility } from './page-log.ts';

const getDialog = <Kind extends HTMLElement>() => document.querySelector<Kind>('#dialog')!;

function setupDialog(register: RegisterAbility, open: () => void, close: () => void) {
  addClickListener('[data-open]', open);
  addClickListener('[data-close]', close);
  register({
    name: 'open_dialog',
    description: 'Open the coupon dialog.',
    permission: 'read',
    execute: open,
  });
}

export const setupNativeModal = (register: RegisterAbility): void =>
  setupDialog(
    register,
    () => getDialog<HTMLDialogElement>().showModal(),
    () => getDialog<HTMLDialogElement>().close(),
  );

export function setupFocusTrap(register: RegisterAbility): void {
  const focusFirstInput = () => getDialog().querySelector('input')?.focus();
  const trapFocus = (event: FocusEvent) => {
    if (getDialog().contains(event.target as Node)) return;
    pageLog.focusGrabs++;
    focusFirstInput();
  };
  setupDialog(
    register,
    () => {
      getDialog().hidden = false;
      focusFirstInput();
      document.addEventListener('focusin', trapFocus, true);
    },
    () => {
      document.removeEventListener('focusin', trapFocus, true);
      getDialog().hidden = true;
    },
  );
}
