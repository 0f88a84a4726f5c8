import { effect } from '@preact/signals';
import { onAbort } from './timeouts.ts';

/** Creates an effect that is disposed of when `lifetimeSignal` aborts. */
export function createScopedEffect(
  lifetimeSignal: AbortSignal,
  callback: Parameters<typeof effect>[0],
): void {
  onAbort(lifetimeSignal, effect(callback));
}
