import { computed } from '@preact/signals';
import type { CallItem } from '../../protocol/wire/events.ts';
import { createScopedEffect } from '../platform/effects.ts';
import type { ServerClient } from '../state/server-client.ts';
import type { Transcript } from '../state/transcript.ts';

interface MissingAbilityDependencies {
  client: ServerClient;
  transcript: Transcript;
  lifetimeSignal: AbortSignal;
}

/** Time for a route to mount, or for a late script to register the ability again. */
const GRACE_PERIOD_MS = 3_000;

/** Cancels the waiting calls for which `isMissing` stays true for `GRACE_PERIOD_MS`. */
export function cancelCallsOfMissingAbilities(
  { client, transcript, lifetimeSignal }: MissingAbilityDependencies,
  isMissing: (call: CallItem) => boolean,
): void {
  // A string compares by value, so the timer restarts only when the ids change.
  const joinedCallIds = computed(() =>
    transcript.openCalls.value
      .filter((call) => (call.state === 'ready' || call.state === 'awaiting_visitor') && isMissing(call))
      .map(({ id }) => id)
      .join(),
  );

  async function cancelCalls(): Promise<void> {
    const callIds = joinedCallIds.value.split(',');
    await Promise.all(callIds.map((call) => client.sendCommand('decide', { call, answer: 'missing' })));
  }

  createScopedEffect(lifetimeSignal, () => {
    // Offline, the command would be lost. The grace period restarts when the connection is back.
    if (!joinedCallIds.value || client.problem.value) return undefined;
    const timer = setTimeout(cancelCalls, GRACE_PERIOD_MS);
    return () => clearTimeout(timer);
  });
}
