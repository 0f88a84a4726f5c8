import { DEFAULT_GOVERNANCE, getHiddenReason, type CallFacts } from '../../../protocol/policy.ts';
import type { CallReason, HoldReason } from '../../../protocol/reasons.ts';
import type { RuleInput } from '../../../protocol/rules.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { findUnusedArgument, isWriteTool, type ResolvedTool } from '../../tools/resolved-tool.ts';
import { evaluateCallMode, getDenialReason } from './call-mode.ts';
import type { Call } from './call.ts';
import { computeClaimsFingerprint } from './claims-fingerprint.ts';
import { getMaxAuthAge, isStepUpMissing } from './step-up.ts';
import { getFullArgsJson } from './bound-arguments.ts';

export type CallPolicyResult =
  | { verdict: 'end'; state: 'denied' | 'cancelled'; reason: CallReason }
  /** The call needs or has staff approval, and stays open until policy allows it again. */
  | { verdict: 'hold'; reason: HoldReason }
  /** The ability is not registered on the page. The page cancels the call if the ability does not return. */
  | { verdict: 'absent' }
  /** The call would exceed a quota, and needs staff approval for that. */
  | { verdict: 'escalate'; tool: ResolvedTool }
  | { verdict: 'allowed'; tool: ResolvedTool; needsConfirmation: boolean };

export interface CallPolicyInput {
  /** The call's tool as it is now, or undefined if it no longer exists. */
  tool: ResolvedTool | undefined;
  snapshot: Pick<Snapshot, 'settings' | 'tools'>;
  visitor: RuleInput;
  /** Given only at the claim. */
  facts?: CallFacts;
  isVisitorRevoked: boolean;
  /** Validates against the tool's current schema. It is called only if the tool was edited. */
  areArgumentsValid(tool: ResolvedTool, argsJson: string): boolean;
}

function cancelCall(reason: CallReason): CallPolicyResult {
  return { verdict: 'end', state: 'cancelled', reason };
}

function denyCall(reason: CallReason): CallPolicyResult {
  return { verdict: 'end', state: 'denied', reason };
}

/** A visitor can repeat a request at once, whereas staff may take a day, so only their calls are put on hold. */
function blockCall(call: Call, reason: HoldReason): CallPolicyResult {
  return call.staffApproval && call.via !== 'undo' ? { verdict: 'hold', reason } : denyCall(reason);
}

/** Whether the call would now do something other than what was proposed. */
function hasEffectChanged(call: Call, tool: ResolvedTool, input: CallPolicyInput): boolean {
  if (tool.kind !== call.kind) return true;
  // An earlier release proposed the call, and shows an argument that would not be sent.
  if (findUnusedArgument(tool, call.argsJson) !== undefined) return true;
  if (tool.getFingerprint() === call.fingerprint) return false;
  // A page rewrites an ability's description and schema as its state changes. That matters only if a person was
  // shown the previous ones.
  if (call.kind === 'ability') return !!call.inputSchema;
  return (
    tool.getRequestFingerprint?.() !== call.requestFingerprint ||
    !input.areArgumentsValid(tool, call.argsJson)
  );
}

/** Evaluates the current policy for a call that was proposed earlier. */
export function evaluateCallPolicy(call: Call, input: CallPolicyInput): CallPolicyResult {
  const { tool, snapshot } = input;
  const { staffApproval } = call;
  if (input.isVisitorRevoked) return cancelCall('signed_out');
  if (!tool && call.kind !== 'ability') return cancelCall('missing');
  if (tool && hasEffectChanged(call, tool, input)) return cancelCall('changed');
  if (call.via === 'mcp' && !snapshot.settings.mcp.enabled) return blockCall(call, 'mcp_off');

  const governedTool = tool ?? {
    ...DEFAULT_GOVERNANCE,
    ...snapshot.tools.get(call.toolName),
    kind: call.kind,
    inputSchema: call.inputSchema,
  };
  const visitor = staffApproval ? { ...input.visitor, context: staffApproval.context } : input.visitor;
  const hiddenReason = getHiddenReason(snapshot.settings, governedTool, visitor);
  if (hiddenReason) return blockCall(call, hiddenReason);
  if (computeClaimsFingerprint(governedTool, visitor.claims) !== call.claimsFingerprint)
    return cancelCall('claims_changed');

  const callMode = evaluateCallMode(governedTool, visitor, getFullArgsJson(call), input.facts);
  const { mode } = callMode;
  if (mode === 'never') {
    const reason = getDenialReason(callMode);
    return reason === 'over_quota' ? denyCall(reason) : blockCall(call, reason);
  }
  if (!tool) return { verdict: 'absent' };
  // A preview must have no side effect, and nobody is asked to approve it.
  if (call.via === 'preview' && (mode !== 'auto' || isWriteTool(tool)))
    return denyCall(getDenialReason(callMode));
  if (mode === 'staff' && !staffApproval)
    return callMode.reason === 'over_quota' ? { verdict: 'escalate', tool } : denyCall('needs_staff');

  const needsVisitor = tool.runsOn !== 'server' || tool.forwardsToken || !!tool.maxAuthAgeSeconds;
  const needsConfirmation =
    !call.isConfirmed &&
    ((mode === 'visitor' && !staffApproval?.isOverQuota) || (!!staffApproval && needsVisitor));
  const needsStepUp = isStepUpMissing(call, getMaxAuthAge(call, tool));
  return { verdict: 'allowed', tool, needsConfirmation: needsConfirmation || needsStepUp };
}
