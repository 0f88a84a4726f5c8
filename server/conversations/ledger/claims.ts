// Starts calls. `startCall` is the only transition to `running`.
import { parseExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { BrowserRequest } from '../../../tool-runtime/relay/tool-request.ts';
import { generateId } from '../../platform/digest.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Invocation } from '../../tools/executors/executor.ts';
import { splitFailureText } from '../../tools/executors/failure-text.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { PolicyContext } from '../policy-context.ts';
import { prepareOutcome } from '../results/prepare-result.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { areArgumentsValid } from './arguments.ts';
import { isBlockingTurn, type Call } from '../calls/call.ts';
import { getRetryableTool } from '../calls/evaluate-call.ts';
import { checkFactsAtClaim, getEvaluationInput, reevaluateCall } from './reevaluation.ts';
import type { Previewer } from './previewer.ts';
import { saveCall } from './save-call.ts';
import { executeOnServer, type ExecutionDependencies } from './server-execution.ts';
import { settleCall } from './settlement.ts';
import { transitionCall } from '../calls/transitions.ts';

export interface ClaimRequest {
  tab: string;
  /** A random ID that the browser chose. It makes a repeated claim idempotent. */
  claimant: string;
}

export interface GrantedClaim {
  /** The request that the widget's worker sends. Undefined for an ability, whose handler is in the page. */
  browserRequest: BrowserRequest | undefined;
}

/** Claims calls, for a browser or for the server itself. */
export interface CallStarter {
  /** Evaluates and saves a call that is new or was just decided. If the server can run it now, this also claims it. */
  advanceCall(conversation: ConversationTransaction, call: Call, context: PolicyContext): Promise<void>;
  /** Starts a call for a browser if policy allows it. Returns undefined if the browser must not run it. */
  claimCall(
    conversation: ConversationTransaction,
    call: Call,
    request: ClaimRequest,
    context: PolicyContext,
  ): Promise<GrantedClaim | undefined>;
}

/** The time allowed for a result to arrive after the tool's own deadline. */
const RESULT_GRACE_MS = 5_000;

async function startCall(
  conversation: ConversationTransaction,
  call: Call,
  tool: ResolvedTool,
  claimant: string,
): Promise<void> {
  transitionCall(call, { state: 'running', actor: 'system' }, conversation.now);
  call.claimant = claimant;
  call.userId = conversation.userId;
  call.expiresAt = conversation.now + tool.maxDurationMs + RESULT_GRACE_MS;
  await conversation.quotas.chargeCall(call);
}

async function buildInvocation(
  conversation: ConversationTransaction,
  call: Call,
  { visitor }: PolicyContext,
): Promise<Invocation> {
  return {
    args: parseExact(call.argsJson) as JsonObject,
    callId: call.id,
    conversationId: call.conversationId,
    user: call.userId,
    claims: visitor.claims,
    token: conversation.identity?.jwt,
    snapshot: await conversation.getSnapshot(),
  };
}

/** Returns the `ApiError`, instead of throwing it, if the tool's request can't be built. */
async function tryGrantClaim(
  conversation: ConversationTransaction,
  call: Call,
  { executor }: ResolvedTool,
  context: PolicyContext,
): Promise<GrantedClaim | ApiError> {
  try {
    return {
      browserRequest: executor?.buildBrowserRequest?.(await buildInvocation(conversation, call, context)),
    };
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

/** The abilities of one model reply run in order, since each may change the page for the next. */
async function hasEarlierOpenAbility(conversation: ConversationTransaction, call: Call): Promise<boolean> {
  if (call.runsOn !== 'page' || call.replySeq === undefined) return false;
  const openCalls = await conversation.calls.listOpen();
  return openCalls.some(
    (other) =>
      other.replySeq === call.replySeq &&
      other.runsOn === 'page' &&
      other.seq < call.seq &&
      isBlockingTurn(other),
  );
}

export function createCallStarter(dependencies: ExecutionDependencies, previewer: Previewer): CallStarter {
  const { toolResolver, background } = dependencies;

  /** `checkFactsAtClaim`. A call that it moves to staff may have been automatic, and so have no preview yet. */
  async function checkFacts(
    conversation: ConversationTransaction,
    call: Call,
    tool: ResolvedTool,
    context: PolicyContext,
  ): Promise<boolean> {
    const mayStart = await checkFactsAtClaim(toolResolver, conversation, call, tool, context);
    if (call.state === 'awaiting_staff') await previewer.updateDetails(conversation, call, tool, context);
    return mayStart;
  }

  /** Handles a claim by the call's own claimant: after a lost reply, or before a retry of its request. */
  async function repeatClaim(
    conversation: ConversationTransaction,
    call: Call,
    context: PolicyContext,
  ): Promise<GrantedClaim | undefined> {
    const tool = getRetryableTool(call, await getEvaluationInput(toolResolver, conversation, call, context));
    const claim = tool && (await tryGrantClaim(conversation, call, tool, context));
    // An earlier attempt may have taken effect, so only the claimant can report the outcome.
    return claim instanceof ApiError ? undefined : claim;
  }

  return {
    async advanceCall(conversation, call, context) {
      const hasEnded = call.expiresAt === null;
      const evaluation = hasEnded
        ? undefined
        : await reevaluateCall(toolResolver, conversation, call, context);
      if (evaluation) await previewer.addMissingDetails(conversation, call, evaluation, context);
      const tool = evaluation?.action === 'start' ? evaluation.tool : undefined;
      if (
        tool?.executor &&
        tool.runsOn === 'server' &&
        (await checkFacts(conversation, call, tool, context))
      ) {
        const { executor } = tool;
        const { identity, requester } = conversation;
        const claimant = generateId();
        await startCall(conversation, call, tool, claimant);
        const invocation = await buildInvocation(conversation, call, context);
        conversation.tx.afterCommit(() => {
          void background.run('call', () =>
            executeOnServer(dependencies, { executor, invocation, claimant, identity, requester }),
          );
        });
      }
      await saveCall(conversation, call);
    },

    async claimCall(conversation, call, { tab, claimant }, context) {
      // Any tab may make a preview read, since any tab may show the dialog.
      if (call.previewOf && call.state === 'ready') call.tab = tab;
      if (call.runsOn === 'server' || call.tab !== tab) return undefined;
      if (call.claimant === claimant) return repeatClaim(conversation, call, context);
      if (call.state !== 'ready' || call.needsConfirmation) return undefined;
      if (await hasEarlierOpenAbility(conversation, call)) return undefined;

      const evaluation = await reevaluateCall(toolResolver, conversation, call, context);
      if (evaluation.action !== 'start') {
        await previewer.addMissingDetails(conversation, call, evaluation, context);
        if (evaluation.action === 'end' || call.needsConfirmation) await saveCall(conversation, call);
        return undefined;
      }

      const { tool } = evaluation;
      if (
        tool.getFingerprint() !== call.fingerprint &&
        !areArgumentsValid(tool, call.argsJson, conversation)
      ) {
        transitionCall(call, { state: 'cancelled', actor: 'policy', reason: 'changed' }, conversation.now);
        await saveCall(conversation, call);
        return undefined;
      }

      const mayStart = await checkFacts(conversation, call, tool, context);
      if (mayStart) await startCall(conversation, call, tool, claimant);
      await saveCall(conversation, call);
      if (!mayStart) return undefined;
      const claim = await tryGrantClaim(conversation, call, tool, context);
      if (!(claim instanceof ApiError)) return claim;
      const { result, cause } = splitFailureText(claim);
      const outcome = prepareOutcome(dependencies, { state: 'failed', result }, conversation.requester);
      await settleCall(dependencies, conversation, call, claimant, {
        ...outcome,
        hasNoEffect: true,
        failure: { cause },
      });
      return undefined;
    },
  };
}
