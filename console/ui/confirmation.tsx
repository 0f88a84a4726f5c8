import { signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { session } from '../api/client.ts';
import { currentPath } from '../state/router.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

export interface ConfirmationOptions {
  title: string;
  body: ComponentChildren;
  /** The confirming button's label. Without it, the dialog has only a Close button. */
  confirmLabel?: string;
  isDanger?: boolean;
}

const pendingConfirmation = signal<ConfirmationOptions & { resolve(isConfirmed: boolean): void }>();

function settleConfirmation(isConfirmed: boolean): void {
  const confirmation = pendingConfirmation.peek();
  pendingConfirmation.value = undefined;
  confirmation?.resolve(isConfirmed);
}

/** Opens a modal dialog. Resolves to false if it is dismissed, or if the page or the member changes. */
export function requestConfirmation(options: ConfirmationOptions): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  pendingConfirmation.value = { ...options, resolve };
  return promise;
}

export function ConfirmationDialog(): JSX.Element | null {
  // A confirmation or a one-time secret must not outlive its page or its member's session.
  useLayoutEffect(() => settleConfirmation(false), [currentPath.value, session.value?.member?.id]);
  if (!pendingConfirmation.value) return null;
  const { title, body, confirmLabel, isDanger } = pendingConfirmation.value;
  return (
    <Dialog key={title} title={title} isAlert onClose={() => settleConfirmation(false)}>
      {typeof body === 'string' ? <p>{body}</p> : body}
      <div class="actions">
        <Button onClick={() => settleConfirmation(false)}>{confirmLabel ? 'Cancel' : 'Close'}</Button>
        {confirmLabel && (
          <Button variant={isDanger ? 'danger' : 'primary'} onClick={() => settleConfirmation(true)}>
            {confirmLabel}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
