// Applies the current policy to open calls, with the inputs of a locked conversation.
import { isOpenState } from '../../../protocol/calls.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { PolicyContext } from '../policy-context.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { areArgumentsValid } from './arguments.ts';
import { isOverdue, type Call } from '../calls/call.ts';
import {
  applyEvaluation,
  evaluateCall,
  type CallEvaluation,
  type CallEvaluationInput,
} from '../calls/evaluate-call.ts';
import { chargeModeRules, gatherCallFacts } from './call-facts.ts';
import { tryMoveToStaff } from './escalation.ts';
import type { Previewer } from './previewer.ts';
import { saveCall } from './save-call.ts';
import { transitionCall } from '../calls/transitions.ts';

export async function getEvaluationInput(
  toolResolver: ToolResolver,
  conversation: ConversationTransaction,
  call: Call,
  { page, visitor }: PolicyContext,
): Promise<CallEvaluationInput> {
  const snapshot = await conversation.getSnapshot();
  const tool = toolResolver.findTool(snapshot, page, call.toolName);
  chargeModeRules(conversation, tool, call.argsJson);
  return {
    tool,
    snapshot,
    visitor,
    isVisitorRevoked: conversation.isVisitorRevoked,
    areArgumentsValid: (editedTool, argsJson) => areArgumentsValid(editedTool, argsJson, conversation),
    now: conversation.now,
    hasVisitorToken: !!conversation.identity,
  };
}

/** Evaluates a call that has not started, and applies the result to it in memory. */
export async function reevaluateCall(
  toolResolver: ToolResolver,
  conversation: ConversationTransaction,
  call: Call,
  context: PolicyContext,
): Promise<CallEvaluation> {
  const evaluation = evaluateCall(call, await getEvaluationInput(toolResolver, conversation, call, context));
  applyEvaluation(call, evaluation, conversation.now);
  return evaluation;
}

/**
 * The last check of a claim: `evaluateCall` again, with the call's facts. Returns true if `call` may start. Otherwise
 * it has changed in memory, to `denied` or `awaiting_staff`, and the caller must save it.
 * @param tool From an evaluation with the action `start`.
 */
export async function checkFactsAtClaim(
  toolResolver: ToolResolver,
  conversation: ConversationTransaction,
  call: Call,
  tool: ResolvedTool,
  context: PolicyContext,
): Promise<boolean> {
  const { now } = conversation;
  const facts = await gatherCallFacts(conversation, { stage: 'claim', tool, call, context });
  if (!Object.values(facts).some(Boolean)) return true;
  const input = await getEvaluationInput(toolResolver, conversation, call, context);
  const evaluation = evaluateCall(call, { ...input, facts });
  if (evaluation.action !== 'start') call.exceededQuota = facts.quota;
  if (evaluation.action !== 'escalate') applyEvaluation(call, evaluation, now);
  else if (!(await tryMoveToStaff(conversation, call, { tool, reason: 'over_quota' }, context)))
    transitionCall(call, { state: 'denied', actor: 'policy', reason: 'staff_queue_full' }, now);
  return evaluation.action === 'start';
}

/** Returns a value that differs if a re-evaluation changed `call`. */
function getEvaluationKey({
  state,
  needsConfirmation,
  holdReason,
  fingerprint,
  requestFingerprint,
  maxAuthAgeSeconds,
  inputSchema,
}: Call): string {
  return [
    state,
    needsConfirmation,
    holdReason,
    fingerprint,
    requestFingerprint,
    maxAuthAgeSeconds,
    !inputSchema,
  ].join();
}

/** Re-evaluates each waiting call, ends each overdue running one, and saves those that changed. It starts none. */
export async function reevaluateOpenCalls(
  toolResolver: ToolResolver,
  previewer: Previewer,
  conversation: ConversationTransaction,
): Promise<void> {
  const { now } = conversation;
  const context = conversation.getPolicyContext();
  for (const call of await conversation.calls.listOpen()) {
    // The end of an earlier call in the list cancels its preview read.
    if (!isOpenState(call.state)) continue;
    const previousKey = getEvaluationKey(call);
    if (call.state !== 'running') {
      const evaluation = await reevaluateCall(toolResolver, conversation, call, context);
      await previewer.addMissingDetails(conversation, call, evaluation, context);
    } else if (isOverdue(call, now))
      transitionCall(call, { state: 'unknown', actor: 'system', reason: 'overdue' }, now);
    if (getEvaluationKey(call) !== previousKey) await saveCall(conversation, call);
  }
}
