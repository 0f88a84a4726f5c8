// The browser's own enforcement of policy and consent. The server proposes calls, and the gate trusts none of them.
// Every call takes one path: `confirmCall` if it needs a dialog, then `claimCall`, `executeCall` and `reportResult`.
import { computed, untracked, type ReadonlySignal } from '@preact/signals';
import type { JsonObject } from '../../protocol/json.ts';
import type { CommandBody } from '../../protocol/wire/commands.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import type { Failure, Reply } from '../../protocol/wire/replies.ts';
import type { Result } from '../bridge/contract.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { generateId } from '../platform/ids.ts';
import type { Confirmation } from '../state/chat-model.ts';
import type { ServerClient } from '../state/server-client.ts';
import type { Session } from '../state/session.ts';
import type { Transcript } from '../state/transcript.ts';
import type { TurnTracker } from '../state/turn-tracker.ts';
import { createCallStates } from './call-states.ts';
import { createCallExecutor, NOT_CONFIRMED } from './executor.ts';
import {
  canResumeCall,
  isConsentMissing,
  isReadyToClaim,
  isSameCall,
  isSequentialCall,
  needsDialog,
  type CallContext,
} from './gate-rules.ts';
import type { CallResult } from './handler.ts';
import { cancelCallsOfMissingAbilities } from './missing-abilities.ts';
import { watchNavigation } from './navigation.ts';
import { createNotRunOutcome, createUnknownOutcome } from './outcomes.ts';
import { evaluateAbilityPolicy } from './page-policy.ts';
import { runPagePreviews } from './page-previews.ts';
import type { Registry } from './registry.ts';
import { createResultReporter } from './result-reporter.ts';
import { createUndoStore } from './undo-store.ts';

export interface GateDependencies {
  client: ServerClient;
  registry: Registry;
  session: Pick<Session, 'tab' | 'claims'>;
  transcript: Transcript;
  turn: TurnTracker;
  /** True once the page has had time to register its abilities. */
  isPageLoaded: ReadonlySignal<boolean>;
  openPanel(): void;
  lifetimeSignal: AbortSignal;
}

export interface Gate {
  /** The calls for which this tab shows a dialog. */
  confirmations: ReadonlySignal<readonly Confirmation[]>;
  resumableCallIds: ReadonlySignal<readonly string[]>;
  undoableCallIds: ReadonlySignal<readonly string[]>;
  /** A call is between its claim and the report of its result. */
  hasActiveCalls: ReadonlySignal<boolean>;
  /** Whether ending the scope now would interrupt a claim or a handler, or withdraw an offer of Undo. */
  isBusy(): boolean;
  /** Resolves when the server has answered the confirmation, not when the call ends. Ignores a call with no dialog. */
  confirmCall(callId: string, editedArgs?: JsonObject): Promise<Failure | undefined>;
  /** Shows the dialog of another tab's call in this tab. */
  reviewCall(callId: string): void;
  requestUndo(callId: string): Promise<Failure | undefined>;
}

interface ClaimAttempt {
  /** The call as the transcript had it. `reply.call` is the one that executes. */
  call: CallItem;
  request: CommandBody<'claim'>;
  reply: Result<Reply<'claim'>>;
}

/** What is reported for a claimed call if the scope ends before the call has a result. */
const CLOSED_BEFORE_START = createNotRunOutcome(
  'The page was closed, or the visitor signed out, before it started.',
);
const CLOSED_WHILE_RUNNING = createUnknownOutcome(
  'The page was closed, or the visitor signed out, while it ran.',
);

/** The result to report for a claim that was not granted, or undefined if the server is known to hold no claim. */
function getDenialResult(reply: ClaimAttempt['reply']): CallResult | undefined {
  // The claim may have succeeded with its reply lost. If it did not, the server ignores this result.
  if (reply.error) return { outcome: createNotRunOutcome(reply.error.message) };
  if (reply.call.state === 'running') return { outcome: createNotRunOutcome('It is no longer allowed.') };
  return undefined;
}

export function createGate(dependencies: GateDependencies): Gate {
  const { client, registry, session, transcript, turn, isPageLoaded, openPanel, lifetimeSignal } =
    dependencies;
  const callStates = createCallStates();
  const isNavigating = watchNavigation(lifetimeSignal);
  const undoStore = createUndoStore({ registry, transcript, turn, lifetimeSignal });
  const executeCall = createCallExecutor({ client, registry, undoStore, lifetimeSignal });
  const reportResult = createResultReporter({
    session,
    client,
    registry,
    undoStore,
    isNavigating,
    lifetimeSignal,
  });

  /** The calls that the gate acts on: none until the server has sent a policy. */
  const openCalls = computed(() => (client.setup.value ? transcript.openCalls.value : []));
  const claimInputs = computed(() => [openCalls.value, registry.abilities.value, client.setup.value]);

  const isAbilityMissing = (call: CallItem) => call.runsOn === 'page' && !registry.getAction(call.tool);

  function getCallContext(call: CallItem): CallContext {
    const policy = call.runsOn === 'page' ? client.setup.value?.policy : undefined;
    return {
      call,
      localState: callStates.get(call.id),
      isOwnCall: call.tab === session.tab,
      isAbilityMissing: isAbilityMissing(call),
      decision: policy && evaluateAbilityPolicy(policy, registry, call.tool, call.args).decision,
    };
  }

  /** Whether this page could execute the call now, if the server granted it. */
  function canStartCall(call: CallItem): boolean {
    if (call.runsOn === 'server' || isNavigating.value) return false;
    if (callStates.get(call.id).phase !== 'unclaimed') return false;
    if (!isSequentialCall(call)) return true;
    return !callStates.getActive().some(({ sequenceKey }) => sequenceKey === transcript.conversation.value);
  }

  const contexts = computed(() => openCalls.value.map(getCallContext));
  const getQuestion = runPagePreviews({ client, registry, lifetimeSignal }, contexts);
  const confirmations = computed(() =>
    contexts.value.filter(needsDialog).map(({ call }): Confirmation => ({ call, ...getQuestion(call) })),
  );
  const dialogCallIds = computed(() => confirmations.value.map(({ call }) => call.id));

  async function confirmCall(callId: string, editedArgs?: JsonObject): Promise<Failure | undefined> {
    const call = confirmations.value.find((confirmation) => confirmation.call.id === callId)?.call;
    if (!call) return undefined;
    if (!canStartCall(call)) return (await sendConfirmation(call, editedArgs)).error;

    // One command confirms and claims, which saves a network round trip.
    const claim = await claimCall(call, (request) => sendConfirmation(call, editedArgs, request));
    completeCall(claim).catch(console.error);
    return claim.reply.error;
  }

  /** Records the visitor's consent if the server accepts the confirmation. */
  async function sendConfirmation(
    call: CallItem,
    editedArgs?: JsonObject,
    claimRequest?: ClaimAttempt['request'],
  ) {
    const reply = await turn.sendCommand('decide', () => ({
      ...(claimRequest ?? { call: call.id, page: registry.getPage() }),
      answer: 'confirm' as const,
      args: editedArgs,
      version: call.version ?? 0,
    }));
    if (reply.error) return reply;
    if (reply.call.ask) {
      // Not confirmed: the call has changed, and its dialog must show that without waiting for the stream.
      const current = transcript.getItem(call.id);
      if (current?.type === 'call' && (reply.call.version ?? 0) > (current.version ?? 0))
        transcript.mergeItems([reply.call]);
    } else {
      // Through JSON, as the server received them: an `undefined` property must not make them differ.
      const args: JsonObject = editedArgs ? JSON.parse(JSON.stringify(editedArgs)) : call.args;
      callStates.update(call.id, {
        consent: { tool: call.tool, args },
        confirmedItem: call,
        isUnderReview: false,
      });
    }
    return reply;
  }

  /** Sets the call's phase before the first `await`, so that nothing else in this page claims it. */
  async function claimCall(
    call: CallItem,
    sendRequest: (request: ClaimAttempt['request']) => Promise<ClaimAttempt['reply']>,
  ): Promise<ClaimAttempt> {
    const claimant = generateId();
    const sequenceKey = isSequentialCall(call) ? transcript.conversation.value : undefined;
    callStates.update(call.id, { phase: 'claiming', sequenceKey });
    session.claims[call.id] = { claimant, outcome: CLOSED_BEFORE_START };
    const request = { call: call.id, claimant, page: registry.getPage() };
    return { call, request, reply: await sendRequest(request) };
  }

  /** Executes a granted claim and reports its result, or releases a denied one. */
  async function completeCall(claim: ClaimAttempt): Promise<void> {
    if (lifetimeSignal.aborted) return;
    const { call, request, reply } = claim;
    const result = reply.granted ? await executeIfConfirmed(claim, reply.call) : getDenialResult(reply);
    if (result) {
      callStates.update(call.id, { phase: 'reporting' });
      result.lateResult
        ?.then((lateResult) => reportResult(call, request.claimant, lateResult))
        .catch(console.error);
      await reportResult(call, request.claimant, result);
    } else {
      delete session.claims[call.id];
    }
    callStates.update(call.id, { phase: reply.granted ? 'finished' : 'unclaimed' });
  }

  /** `grantedCall` comes from the claim's reply, so it is checked again against the claim and the consent. */
  async function executeIfConfirmed(
    { call, request, reply }: ClaimAttempt,
    grantedCall: CallItem,
  ): Promise<CallResult> {
    if (!isSameCall(call, grantedCall) || isConsentMissing(getCallContext(grantedCall))) {
      return { outcome: NOT_CONFIRMED };
    }
    callStates.update(call.id, { phase: 'executing' });
    session.claims[call.id] = { claimant: request.claimant, outcome: CLOSED_WHILE_RUNNING };
    return executeCall(grantedCall, request, reply.work);
  }

  async function startReadyCall(call: CallItem): Promise<void> {
    callStates.update(call.id, { lastClaimInputs: claimInputs.value });
    await completeCall(await claimCall(call, (request) => client.sendCommand('claim', request)));
  }

  createScopedEffect(lifetimeSignal, () => {
    for (const call of openCalls.value) {
      if (call.ask) callStates.update(call.id, { wasConfirmationRequested: true });
    }
  });

  let shownCallIds: string[] = [];
  createScopedEffect(lifetimeSignal, () => {
    const previousCallIds = shownCallIds;
    shownCallIds = dialogCallIds.value;
    if (shownCallIds.some((callId) => !previousCallIds.includes(callId))) queueMicrotask(openPanel);
  });

  createScopedEffect(lifetimeSignal, () => {
    const readyCall = openCalls.value.find(
      (call) =>
        canStartCall(call) &&
        callStates.get(call.id).lastClaimInputs !== claimInputs.value &&
        isReadyToClaim(getCallContext(call), dialogCallIds.value),
    );
    if (readyCall) untracked(() => startReadyCall(readyCall)).catch(console.error);
  });

  cancelCallsOfMissingAbilities(
    { client, transcript, lifetimeSignal },
    (call) => call.tab === session.tab && isPageLoaded.value && !isNavigating.value && isAbilityMissing(call),
  );

  return {
    confirmations,
    resumableCallIds: computed(() =>
      transcript.openCalls.value.filter((call) => canResumeCall(getCallContext(call))).map(({ id }) => id),
    ),
    undoableCallIds: undoStore.undoableCallIds,
    hasActiveCalls: computed(() => callStates.getActive().length > 0),
    isBusy: () =>
      callStates.getActive().some(({ phase }) => phase !== 'reporting') ||
      undoStore.undoableCallIds.value.length > 0,
    confirmCall,
    reviewCall: (callId) => callStates.update(callId, { isUnderReview: true }),
    requestUndo: undoStore.requestUndo,
  };
}
