import type { Ui } from '../context/context.ts';
import { createElement } from './dom-nodes.ts';

const COPIED_FEEDBACK_MS = 1500;

async function copyText(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // `navigator.clipboard` is undefined outside a secure context.
  const setClipboardData = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  addEventListener('copy', setClipboardData, true);
  const isCopied = document.execCommand('copy');
  removeEventListener('copy', setClipboardData, true);
  if (!isCopied) throw new Error('document.execCommand("copy") returned false.');
}

/** Returns a DOM element, since the Markdown around it is built without Preact. */
export function createCopyButton(
  { t, announce }: Pick<Ui, 't' | 'announce'>,
  label: string,
  getText: () => string,
): HTMLElement {
  const button = createElement('button', { class: 'icon copy', 'aria-label': label, title: label });
  button.onclick = () =>
    copyText(getText()).then(
      () => {
        announce(t('copied'));
        button.classList.add('copied');
        setTimeout(() => button.classList.remove('copied'), COPIED_FEEDBACK_MS);
      },
      () => announce(t('error')),
    );
  return button;
}
