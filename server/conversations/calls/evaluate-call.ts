// Decides the next step of an open call. It does no I/O.
import type { HoldReason } from '../../../protocol/reasons.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { evaluateCallPolicy, type CallPolicyInput } from './call-policy.ts';
import { isOverdue, type Call } from './call.ts';
import { getMaxAuthAge, isStepUpMissing } from './step-up.ts';
import { transitionCall, type CallTransition } from './transitions.ts';

export type CallEvaluation =
  | { action: 'end'; transition: CallTransition }
  | { action: 'hold'; reason: HoldReason }
  /** `tool` is undefined while the ability is not registered on the page. */
  | { action: 'wait'; tool: ResolvedTool | undefined; needsConfirmation: boolean }
  /** A quota requires staff approval. It is not applied by `applyEvaluation`, since the staff queue may be full. */
  | { action: 'escalate'; tool: ResolvedTool }
  /** The call may be claimed now. */
  | { action: 'start'; tool: ResolvedTool };

export interface CallEvaluationInput extends CallPolicyInput {
  now: number;
  /** Whether the transaction has the visitor's JWT. */
  hasVisitorToken: boolean;
}

/** Decides whether a call that has not started must end, is on hold, keeps waiting, or may start. */
export function evaluateCall(call: Call, input: CallEvaluationInput): CallEvaluation {
  if (isOverdue(call, input.now)) return { action: 'end', transition: { state: 'expired', actor: 'system' } };
  const policy = evaluateCallPolicy(call, input);
  if (policy.verdict === 'end')
    return { action: 'end', transition: { state: policy.state, actor: 'policy', reason: policy.reason } };
  if (policy.verdict === 'hold') return { action: 'hold', reason: policy.reason };
  if (policy.verdict === 'escalate') return { action: 'escalate', tool: policy.tool };

  const isReady = call.state === 'ready';
  if (policy.verdict === 'absent') {
    const isApprovedButUnconfirmed = isReady && !!call.staffApproval && !call.isConfirmed;
    const needsConfirmation = call.needsConfirmation || isApprovedButUnconfirmed;
    return { action: 'wait', tool: undefined, needsConfirmation };
  }

  const { tool } = policy;
  if (!isReady) return { action: 'wait', tool, needsConfirmation: call.needsConfirmation };
  // The visitor's token is never stored, so a call that forwards it waits for a confirmation, which carries one.
  const isTokenMissing = tool.forwardsToken && call.runsOn === 'server' && !input.hasVisitorToken;
  // A hold closed the call's dialog. It must reopen even if policy no longer requires it, since only a confirmation
  // starts a call that is already approved.
  const hasAskedVisitor = call.needsConfirmation || !!call.holdReason;
  return policy.needsConfirmation || hasAskedVisitor || isTokenMissing
    ? { action: 'wait', tool, needsConfirmation: true }
    : { action: 'start', tool };
}

/** Updates `call` in memory to match `evaluation`. It does not start the call. */
export function applyEvaluation(call: Call, evaluation: CallEvaluation, now: number): void {
  if (evaluation.action === 'end') {
    transitionCall(call, evaluation.transition, now);
  } else if (evaluation.action === 'hold') {
    call.holdReason = evaluation.reason;
    call.needsConfirmation = false;
    // A hold can last hours, so an earlier confirmation must not start the call when the hold ends.
    call.isConfirmed = false;
  } else {
    call.holdReason = undefined;
    call.needsConfirmation = evaluation.action === 'wait' && evaluation.needsConfirmation;
    if (evaluation.tool) call.maxAuthAgeSeconds = getMaxAuthAge(call, evaluation.tool);
    // The setting was saved or lowered after the confirmation, which therefore no longer counts.
    if (isStepUpMissing(call, call.maxAuthAgeSeconds)) call.isConfirmed = false;
    // After an edit of the tool that left its request unchanged, the arguments are validated only once.
    if (evaluation.tool?.getRequestFingerprint) {
      call.fingerprint = evaluation.tool.getFingerprint();
      // Release 0.1.0 stores none, and may still create calls during a rolling deployment.
      call.requestFingerprint = evaluation.tool.getRequestFingerprint();
    }
  }
}

/** Returns the tool of a running call if policy allows another attempt of it, and otherwise undefined. */
export function getRetryableTool(call: Call, input: CallPolicyInput): ResolvedTool | undefined {
  if (call.state !== 'running') return undefined;
  const policy = evaluateCallPolicy(call, input);
  return policy.verdict === 'allowed' && !policy.needsConfirmation ? policy.tool : undefined;
}
