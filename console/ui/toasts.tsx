import { signal } from '@preact/signals';
import { CircleAlert, CircleCheck, X } from 'lucide-preact';
import type { JSX } from 'preact';

const TOAST_DURATION_MS = 5_000;
const currentToast = signal<{ text: string; isError: boolean; source?: object }>();
let dismissTimer: number | undefined;

/** Replaces the current toast. It closes after `TOAST_DURATION_MS`, unless it is an error. */
export function showToast(
  text: string,
  { isError = false, source }: { isError?: boolean; source?: object } = {},
): void {
  clearTimeout(dismissTimer);
  currentToast.value = { text, isError, source };
  if (!isError) dismissTimer = window.setTimeout(() => (currentToast.value = undefined), TOAST_DURATION_MS);
}

/** Shows a failure of `action` as a toast. `source` identifies the control, whose next attempt clears its earlier error. */
export async function runWithErrorToast(action: () => unknown, source?: object): Promise<void> {
  if (source && currentToast.peek()?.source === source) currentToast.value = undefined;
  try {
    await action();
  } catch (error) {
    showToast((error as Error).message, { isError: true, source });
  }
}

export function ToastRegion(): JSX.Element {
  const toast = currentToast.value;
  return (
    <div class="toasts" role="status">
      {toast && (
        <p class={toast.isError ? 'toast danger' : 'toast'}>
          {toast.isError ? <CircleAlert /> : <CircleCheck />}
          <span>{toast.text}</span>
          <button class="button icon" aria-label="Dismiss" onClick={() => (currentToast.value = undefined)}>
            <X />
          </button>
        </p>
      )}
    </div>
  );
}
