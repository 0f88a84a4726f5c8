import { computed, signal, type ReadonlySignal } from '@preact/signals';
import type { StreamDemand } from '../bridge/contract.ts';
import { createScopedEffect } from '../platform/effects.ts';
import type { ServerClient } from './server-client.ts';
import type { Transcript } from './transcript.ts';

interface StreamDemandDependencies {
  client: ServerClient;
  transcript: Transcript;
  /** A turn or a call of this tab is in progress. */
  isEngaged: ReadonlySignal<boolean>;
  /** The chat panel or the debug panel is open. */
  isDisplayed: ReadonlySignal<boolean>;
  lifetimeSignal: AbortSignal;
}

/** Tells the worker which conversation this tab displays and how much it needs the event stream. Returns that demand. */
export function trackStreamDemand(dependencies: StreamDemandDependencies): ReadonlySignal<StreamDemand> {
  const { client, transcript, isEngaged, isDisplayed, lifetimeSignal } = dependencies;
  const isTabVisible = signal(!document.hidden);
  const demand = computed((): StreamDemand => {
    if (isEngaged.value) return 'engaged';
    return isDisplayed.value && isTabVisible.value ? 'idle' : 'none';
  });

  function handleActivation(): void {
    isTabVisible.value = !document.hidden;
    if (isTabVisible.value) client.wake();
  }

  const listenerOptions = { signal: lifetimeSignal };
  document.addEventListener('visibilitychange', handleActivation, listenerOptions);
  addEventListener('online', handleActivation, listenerOptions);
  addEventListener('focus', handleActivation, listenerOptions);

  createScopedEffect(lifetimeSignal, () => {
    // `callWorker` never rejects.
    if (client.bindCount.value) void client.callWorker('watch', transcript.conversation.value, demand.value);
  });

  return demand;
}
