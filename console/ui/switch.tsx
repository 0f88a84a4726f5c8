import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { runWithErrorToast, showToast } from './toasts.tsx';

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange(checked: boolean): unknown;
  /** Called before a change. A plain `true` allows it synchronously, within the click. */
  confirmChange?(checked: boolean): true | Promise<boolean>;
  /** Prevents changes. Shown as the tooltip, and as a toast on a click. */
  lockReason?: string;
  tone?: 'danger' | 'warning';
}

/** Updates optimistically, saves in click order, and reverts if the save fails. */
export function Switch({
  label,
  checked,
  onChange,
  confirmChange,
  lockReason,
  tone,
}: SwitchProps): JSX.Element {
  const optimisticValue = useSignal<boolean>();
  const saveQueue = useRef(Promise.resolve());

  async function applyChange(nextValue: boolean): Promise<void> {
    optimisticValue.value = nextValue;
    const save = saveQueue.current.then(() => runWithErrorToast(() => onChange(nextValue), saveQueue));
    saveQueue.current = save;
    await save;
    if (saveQueue.current === save) optimisticValue.value = undefined;
  }

  async function handleClick(event: Event): Promise<void> {
    if (lockReason) {
      event.preventDefault();
      showToast(lockReason);
      return;
    }
    const nextValue = !(optimisticValue.value ?? checked);
    const confirmation = confirmChange?.(nextValue) ?? true;
    if (confirmation !== true) {
      event.preventDefault();
      if (!(await confirmation)) return;
    }
    await applyChange(nextValue);
  }

  return (
    <input
      type="checkbox"
      role="switch"
      class={`switch ${tone ?? ''}`}
      aria-label={label}
      aria-disabled={!!lockReason}
      aria-busy={optimisticValue.value !== undefined}
      title={lockReason}
      checked={optimisticValue.value ?? checked}
      onClick={handleClick}
    />
  );
}
