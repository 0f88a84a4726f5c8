import { addAbortListener } from 'node:events';
import type { Ledger } from '../../conversations/ledger/ledger.ts';
import type { Conversations } from '../../conversations/conversations.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import { toAlias } from '../../tools/aliases.ts';
import type { PolicyContext } from '../../conversations/policy-context.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { generateId } from '../../platform/digest.ts';
import { readCall } from '../../conversations/call-repository.ts';
import { hasEndedOrEscalated, type Call } from '../../conversations/calls/call.ts';
import { isPreviewReadPending } from '../../conversations/calls/preview-state.ts';
import { createCapacity } from '../../platform/limits/fair-share.ts';
import { ApiError } from '../../platform/errors.ts';
import { bindVisitorIdentity } from '../../conversations/visitors/visitors.ts';
import { StepUpError } from '../../conversations/calls/step-up.ts';
import type { Identity } from '../../conversations/visitors/identity.ts';
import type { McpCaller } from '../../conversations/visitors/mcp-callers.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { isServedByMcp } from '../../tools/resolved-tool.ts';

/** Below the usual client timeout of 60 s, so that the client learns the call's ID and does not repeat the call. */
const WAIT_TIMEOUT_MS = 50_000;
/** Stored as the tab ID of every MCP call. */
const MCP_TAB_ID = 'mcp';
/** A waiting request retains its socket and parsed body. It takes one slot, and one more for each 2 kB. */
const WAIT_SLOTS = { perKey: 64, total: 2_000 };
const BYTES_PER_WAIT_SLOT = 2_000;

export interface McpCallDependencies {
  store: Store;
  toolResolver: ToolResolver;
  conversations: Conversations;
  ledger: Ledger;
  background: Background;
}

/** The ledger operations that are available to an MCP user. */
export interface McpCalls {
  /** Throws the same 404 for another visitor's call as for a missing one. */
  getCall(visitorId: string, id: string): Promise<Call>;
  /** Proposes a call of the tool with `alias`. Resolves to undefined if the MCP surface has no such tool. */
  proposeCall(caller: McpCaller, alias: string, argsJson: string): Promise<Call | undefined>;
  /** Confirms or declines `call`, with policy evaluated for the claims of `caller`. After a failed step-up, it still waits. */
  decideCall(call: Call, isConfirmed: boolean, caller: McpCaller): Promise<Call>;
  /** Waits until the preview of `call` has a result or is slow, and then freezes it, since an elicitation can't change. */
  waitForPreview(call: Call, signal: AbortSignal, requestBytes: number): Promise<Call>;
  /**
   * Resolves when `call` ends, moves to staff, is put on hold or fails a step-up, on any server. On timeout, abort or
   * lack of wait slots, resolves to its current state.
   */
  waitForOutcome(call: Call, signal: AbortSignal, requestBytes: number): Promise<Call>;
}

/** A user's clients may have tokens with different scopes, so policy uses the claims of the current request. */
function getCallerPolicyContext(conversation: ConversationTransaction, caller?: McpCaller): PolicyContext {
  return conversation.getPolicyContext({ claims: caller?.identity.claims });
}

/**
 * Confirms or declines `call`. It has no effect unless the call needs confirmation, so it is idempotent.
 * @param access The MCP client, or else the widget's identity. Policy then uses the claims of the user's latest MCP
 * request, and only a step-up reads those of the widget.
 */
export function applyUserDecision(
  ledger: Ledger,
  { id }: Call,
  { isConfirmed, version }: { isConfirmed: boolean; version?: number },
  access: { caller: McpCaller } | { caller?: undefined; identity: Identity },
): Promise<Call> {
  return ledger.withCall(id, access, async (conversation, call) => {
    if (call.needsConfirmation)
      await (isConfirmed
        ? ledger.confirmCall(
            conversation,
            call,
            { tab: MCP_TAB_ID, version },
            getCallerPolicyContext(conversation, access.caller),
          )
        : ledger.dismissCall(conversation, call, 'decline'));
    return call;
  });
}

export function createMcpCalls({
  store,
  toolResolver,
  conversations,
  ledger,
  background,
}: McpCallDependencies): McpCalls {
  const waitSlots = createCapacity(() => WAIT_SLOTS);

  async function getCall(visitorId: string, id: string): Promise<Call> {
    const call = /^\w{32}$/.test(id) ? await readCall(store.db, id) : undefined;
    // The client's model reads this message.
    if (!call || call.visitorId !== visitorId) throw new ApiError(404, 'not_found', 'There is no such call.');
    return call;
  }

  async function waitWhile(
    isWaiting: (call: Call) => boolean,
    call: Call,
    { signal, requestBytes, timeoutMs }: { signal: AbortSignal; requestBytes: number; timeoutMs: number },
  ): Promise<Call> {
    const slotCount = 1 + Math.floor(requestBytes / BYTES_PER_WAIT_SLOT);
    if (!waitSlots.tryAcquire(call.visitorId, slotCount)) return call;
    using cleanup = new DisposableStack();
    cleanup.defer(() => waitSlots.release(call.visitorId, slotCount));

    const stopSignal = AbortSignal.any([signal, background.signal, AbortSignal.timeout(timeoutMs)]);
    let nextChange = Promise.withResolvers<void>();
    cleanup.use(addAbortListener(stopSignal, () => nextChange.resolve()));
    cleanup.defer(store.subscribe(`conversation:${call.conversationId}`, () => nextChange.resolve()));
    while (true) {
      const current = await getCall(call.visitorId, call.id);
      if (stopSignal.aborted || !isWaiting(current)) return current;
      await nextChange.promise;
      // Replaced before the next read, so that a change during the read is not missed.
      nextChange = Promise.withResolvers();
    }
  }

  return {
    getCall,

    async proposeCall(caller, alias, argsJson) {
      await bindVisitorIdentity(store, caller);
      return conversations.update(caller.visitorId, { caller, create: true }, async (conversation) => {
        conversation.setDefaultTitle('MCP client');
        const tool = toolResolver
          .listRemoteTools(await conversation.getSnapshot())
          .find(({ name }) => toAlias(name) === alias);
        return tool && isServedByMcp(tool)
          ? ledger.proposeCall(
              conversation,
              {
                id: generateId(),
                tool,
                argsJson,
                via: 'mcp',
                tab: MCP_TAB_ID,
              },
              getCallerPolicyContext(conversation, caller),
            )
          : undefined;
      });
    },

    decideCall: (call, isConfirmed, caller) =>
      applyUserDecision(ledger, call, { isConfirmed }, { caller }).catch((error: unknown) => {
        if (error instanceof StepUpError) return getCall(caller.visitorId, call.id);
        throw error;
      }),

    async waitForPreview(call, signal, requestBytes) {
      const timeoutMs = Math.max(0, (call.previewSlowAt ?? 0) - Date.now());
      const latest = await waitWhile(isPreviewReadPending, call, { signal, requestBytes, timeoutMs });
      if (!isPreviewReadPending(latest)) return latest;
      return ledger.withCall(call.id, {}, async (conversation, lockedCall) => {
        await ledger.freezePreview(conversation, lockedCall);
        return lockedCall;
      });
    },

    waitForOutcome(call, signal, requestBytes) {
      const isOutcomeExpected = (current: Call) =>
        !hasEndedOrEscalated(current) &&
        !current.holdReason &&
        current.stepUpFailureCount === call.stepUpFailureCount;
      return waitWhile(isOutcomeExpected, call, { signal, requestBytes, timeoutMs: WAIT_TIMEOUT_MS });
    },
  };
}
