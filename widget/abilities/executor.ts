import { effect } from '@preact/signals';
import type { JsonObject } from '../../protocol/json.ts';
import { REASON_MESSAGES } from '../../protocol/reasons.ts';
import type { CommandBody } from '../../protocol/wire/commands.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import type { ServerClient } from '../state/server-client.ts';
import { runHandler, type CallResult } from './handler.ts';
import { createNotRunOutcome, createUnknownOutcome } from './outcomes.ts';
import { evaluateAbilityPolicy } from './page-policy.ts';
import type { Registry } from './registry.ts';
import type { UndoStore } from './undo-store.ts';

interface ExecutorDependencies {
  client: ServerClient;
  registry: Registry;
  undoStore: UndoStore;
  lifetimeSignal: AbortSignal;
}

/**
 * Executes a call whose claim was granted, if policy still allows it. `browserRequest` is the server's finished request
 * for a browser-run HTTP or MCP tool.
 */
export type ExecuteCall = (
  call: CallItem,
  claimRequest: CommandBody<'claim'>,
  browserRequest: unknown,
) => Promise<CallResult>;

export const NOT_CONFIRMED = createNotRunOutcome('The visitor did not confirm it.');

const createNotRunResult = (reason: string): CallResult => ({ outcome: createNotRunOutcome(reason) });

export function createCallExecutor({
  client,
  registry,
  undoStore,
  lifetimeSignal,
}: ExecutorDependencies): ExecuteCall {
  /** Why policy forbids the ability now, or undefined if it is allowed. */
  function getDenial(tool: string, args?: JsonObject): { message: string; isByRule?: boolean } | undefined {
    const policy = client.setup.value?.policy;
    if (!policy) return { message: 'The page has no policy from the server.' };
    const { decision, reason } = evaluateAbilityPolicy(policy, registry, tool, args);
    if (decision !== 'hidden') return undefined;
    return { message: REASON_MESSAGES[reason], isByRule: reason.startsWith('rule') };
  }

  /** Aborts `controller` if the owner disables `tool`. Returns the function that stops watching. */
  function abortOnDenial(tool: string, controller: AbortController): () => void {
    return effect(() => {
      const denial = getDenial(tool);
      // A handler may itself change the context that its rule reads, which must not abort it.
      if (!denial || denial.isByRule) return;
      // Outside the effect, because abort listeners may call back into the widget.
      queueMicrotask(() => controller.abort(new DOMException(denial.message, 'AbortError')));
    });
  }

  async function executeAbility(call: CallItem): Promise<CallResult> {
    // Looked up after the claim, so that the latest registration is the one that runs.
    const action = registry.getAction(call.tool);
    const undoInput = call.undoOf ? undoStore.takeUndoInput(call.undoOf, call.tool) : undefined;
    const denial = getDenial(call.tool, call.args);
    if (denial) return createNotRunResult(denial.message);
    if (!action || (call.undoOf && !action.undo)) return createNotRunResult(REASON_MESSAGES.missing);
    if (call.undoOf && !undoInput) return { outcome: NOT_CONFIRMED };

    const controller = new AbortController();
    const stopWatching = abortOnDenial(call.tool, controller);
    const result = await runHandler(
      { action, callId: call.id, args: call.args, undoInput, controller },
      lifetimeSignal,
    );
    stopWatching();
    return result;
  }

  return async function executeCall(call, claimRequest, browserRequest) {
    if (call.runsOn === 'page') return executeAbility(call);
    if (client.setup.value?.policy.paused !== false) return createNotRunResult(REASON_MESSAGES.paused);
    const outcome = await client.callWorker('relay', claimRequest, browserRequest);
    return { outcome: 'error' in outcome ? createUnknownOutcome(outcome.error.message) : outcome };
  };
}
