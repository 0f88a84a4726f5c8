import { useSignal } from '@preact/signals';
import { runWithErrorToast } from './toasts.tsx';

interface AsyncAction {
  isBusy: boolean;
  /** Does nothing while an earlier run is pending. It never rejects: a failure is shown as a toast. */
  run: () => Promise<void>;
}

/** The busy state and error reporting of a control that runs `action`. */
export function useAsyncAction(action: () => unknown): AsyncAction {
  const isBusy = useSignal(false);
  async function runAction(): Promise<void> {
    if (isBusy.value) return;
    isBusy.value = true;
    await runWithErrorToast(action, isBusy);
    isBusy.value = false;
  }
  return { isBusy: isBusy.value, run: runAction };
}
