import { createPortal, type ComponentChildren, type JSX } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

interface DialogProps {
  title: string;
  onClose(): void;
  isAlert?: boolean;
  isWide?: boolean;
  children: ComponentChildren;
}

/** A modal dialog that is open for as long as it is mounted. */
export function Dialog({ title, onClose, isAlert, isWide, children }: DialogProps): JSX.Element {
  const dialogRef = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = dialogRef.current!;
    dialog.showModal();
    // close() restores the previous focus, which removal alone does not.
    return () => dialog.close();
  }, []);
  // A portal, so that the dialog's form is never nested in another form.
  return createPortal(
    <dialog
      ref={dialogRef}
      class={isWide ? 'wide' : undefined}
      role={isAlert ? 'alertdialog' : undefined}
      aria-labelledby={titleId}
      aria-describedby={isAlert ? `${titleId}-body` : undefined}
      onClose={({ currentTarget }) => currentTarget.isConnected && onClose()}
    >
      <h2 id={titleId}>{title}</h2>
      <div id={`${titleId}-body`} class="stack">
        {children}
      </div>
    </dialog>,
    document.body,
  );
}
