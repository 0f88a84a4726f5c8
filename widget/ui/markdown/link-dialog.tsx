import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useUi } from '../context/context.ts';
import { openUrl } from './links.ts';

/** Shows the whole of an unknown address, and opens it if the visitor chooses to. `URL` keeps it in ASCII. */
export function LinkDialog({ url, onClose }: { url: URL; onClose(): void }): JSX.Element {
  const { chat, t, forceModal } = useUi();
  const dialogRef = useRef<HTMLDialogElement>(null);
  const closeDialog = () => dialogRef.current!.close();

  useLayoutEffect(() => dialogRef.current!.showModal(), []);

  // It closes when the panel hides or covers it, since an invisible modal dialog would leave the page inert.
  useLayoutEffect(() => {
    const dialog = dialogRef.current!;
    return () => dialog.close();
  }, [chat.open.value, forceModal.value]);

  function openLink(event: MouseEvent) {
    // The second click of a double click on the link may land here.
    if (event.detail > 1) return;
    closeDialog();
    openUrl(url);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Escape') return;
    // Otherwise the panel closes too.
    event.preventDefault();
    closeDialog();
  }

  return (
    <dialog
      ref={dialogRef}
      class="link-dialog"
      part="link-dialog"
      aria-labelledby="link-question"
      aria-describedby="link-details"
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onClose={onClose}
    >
      <h3 id="link-question">{t('link_question')}</h3>
      <div id="link-details" tabIndex={0}>
        <p>{t('link_warning')}</p>
        <b dir="ltr">{url.host || url.pathname}</b>
        <code dir="ltr">{url.href}</code>
      </div>
      <div class="link-actions">
        <button autofocus onClick={closeDialog}>
          {t('link_cancel')}
        </button>
        <button class="primary" onClick={openLink}>
          {t('link_open')}
        </button>
      </div>
    </dialog>
  );
}
