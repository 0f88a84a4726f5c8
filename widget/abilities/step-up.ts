// Has the site sign the visitor in again before a confirmation. The server decides whether that was enough.
import { computed, signal, type ReadonlySignal } from '@preact/signals';
import { isDeepEqual } from '../../protocol/rules.ts';
import { findAuthTimeProblem } from '../../protocol/step-up.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import type { Failure } from '../../protocol/wire/replies.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { withTimeout } from '../platform/timeouts.ts';
import { warnOnce } from '../platform/warnings.ts';
import type { Confirmation } from '../state/chat-model.ts';
import type { ServerClient } from '../state/server-client.ts';
import { decodeClaims } from '../state/token-provider.ts';
import type { Registry } from './registry.ts';

export interface StepUpDependencies {
  client: Pick<ServerClient, 'getLastJwt' | 'identify'>;
  registry: Pick<Registry, 'site'>;
  openPanel(): void;
  lifetimeSignal: AbortSignal;
}

type SendConfirmation = () => Promise<Failure | undefined>;

export interface StepUp {
  /** The given confirmations, with `isSigningIn` set. */
  confirmations: ReadonlySignal<readonly Confirmation[]>;
  /**
   * Calls `sendConfirmation`, after the site's provider if the call needs a more recent sign-in. The provider is called
   * before the first `await`, so that it has the click's user activation and can open a popup.
   */
  confirmCall(callId: string, sendConfirmation: SendConfirmation): Promise<Failure | undefined>;
}

/** Long enough for a second factor. A provider may never notice that its popup was closed. */
const PROVIDER_TIMEOUT_MS = 120_000;

const NOT_COMPLETED: Failure = {
  code: 'step_up_failed',
  message: 'The step-up provider rejected or timed out.',
};
const CALL_CHANGED: Failure = { code: 'conflict', message: 'The arguments changed during the step-up.' };

export function createStepUp(
  { client, registry, openPanel, lifetimeSignal }: StepUpDependencies,
  confirmations: ReadonlySignal<readonly Confirmation[]>,
): StepUp {
  const pendingCallIds = signal<readonly string[]>([]);
  /** The server's clock minus this device's. Each item gives a lower bound, since it took time to arrive. */
  let clockOffsetMs = -Infinity;
  /** The last token whose sign-in the server found too old. */
  let rejectedJwt: string | undefined;

  createScopedEffect(lifetimeSignal, () => {
    for (const { call } of confirmations.value)
      if (call.stepUp) clockOffsetMs = Math.max(clockOffsetMs, call.stepUp.serverTime - Date.now());
  });

  const findCall = (callId: string) => confirmations.value.find(({ call }) => call.id === callId)?.call;

  function needsSignIn(call: CallItem | undefined): call is CallItem & Required<Pick<CallItem, 'stepUp'>> {
    if (!call?.stepUp || !registry.site.value.stepUpProvider) return false;
    const jwt = client.getLastJwt();
    if (!jwt || jwt === rejectedJwt) return true;
    const serverTime = Date.now() + clockOffsetMs;
    return !!findAuthTimeProblem(decodeClaims(jwt)?.auth_time, call.stepUp.maxAuthAgeSeconds, serverTime);
  }

  /** Resolves to whether the provider fulfilled in time. */
  async function callProvider(maxAuthAgeSeconds: number): Promise<boolean> {
    try {
      const signIn = Promise.resolve(registry.site.value.stepUpProvider?.({ maxAuthAgeSeconds }));
      if (
        await withTimeout(
          PROVIDER_TIMEOUT_MS,
          lifetimeSignal,
          signIn.then(() => true),
        )
      )
        return true;
      // A late sign-in confirms nothing, but its token spares the next Confirm another one.
      signIn.then(() => (lifetimeSignal.aborted ? undefined : client.identify())).catch(console.error);
    } catch (error) {
      console.error(error);
    }
    return false;
  }

  async function sendAndRecord(sendConfirmation: SendConfirmation): Promise<Failure | undefined> {
    const failure = await sendConfirmation();
    if (failure?.code === 'step_up_required') {
      rejectedJwt = client.getLastJwt();
      warnOnce(`${failure.message} Check setStepUpProvider and the token provider.`);
    }
    return failure;
  }

  async function signInAndConfirm(
    call: CallItem,
    maxAuthAgeSeconds: number,
    sendConfirmation: SendConfirmation,
  ) {
    pendingCallIds.value = [...pendingCallIds.value, call.id];
    const isSignedIn = await callProvider(maxAuthAgeSeconds);
    pendingCallIds.value = pendingCallIds.value.filter((callId) => callId !== call.id);
    if (lifetimeSignal.aborted) return NOT_COMPLETED;
    const currentCall = findCall(call.id);
    if (!currentCall) return undefined;
    // `StepUpNotice` has closed the panel if it was modal.
    openPanel();
    if (!isSignedIn) return NOT_COMPLETED;
    if (!isDeepEqual(currentCall.args, call.args)) return CALL_CHANGED;
    // A preview that arrived meanwhile has not been seen, so the dialog asks again.
    return currentCall.version === call.version ? sendAndRecord(sendConfirmation) : undefined;
  }

  return {
    confirmations: computed(() =>
      confirmations.value.map((confirmation) => ({
        ...confirmation,
        isSigningIn: pendingCallIds.value.includes(confirmation.call.id),
      })),
    ),
    async confirmCall(callId, sendConfirmation) {
      if (pendingCallIds.value.includes(callId)) return NOT_COMPLETED;
      const call = findCall(callId);
      return needsSignIn(call)
        ? signInAndConfirm(call, call.stepUp.maxAuthAgeSeconds, sendConfirmation)
        : sendAndRecord(sendConfirmation);
    },
  };
}
