// Moves a waiting call to staff.
import type { ModeReason } from '../../../protocol/policy.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { getWaitTimeoutMs, type Call, type StaffApproval } from '../calls/call.ts';
import { transitionCall } from '../calls/transitions.ts';
import type { PolicyContext } from '../policy-context.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { tryJoinStaffQueue } from './staff-queue.ts';

export function createStaffApproval(
  { requester }: ConversationTransaction,
  { visitor }: PolicyContext,
  reason: ModeReason,
): StaffApproval {
  return { context: visitor.context, requester, isOverQuota: reason === 'over_quota' || undefined };
}

/**
 * Moves `call` from `awaiting_visitor` or `ready` to `awaiting_staff`, in memory: the caller must save it. Returns
 * false, and changes nothing, if the staff queue is full.
 */
export async function tryMoveToStaff(
  conversation: ConversationTransaction,
  call: Call,
  { tool, reason }: { tool: ResolvedTool; reason: ModeReason },
  context: PolicyContext,
): Promise<boolean> {
  const { now } = conversation;
  // Lock order: the catalog, then the usage counters.
  const { settings } = await conversation.getSnapshot();
  if (!(await tryJoinStaffQueue(conversation.tx, conversation.requester))) return false;
  transitionCall(call, { state: 'awaiting_staff', actor: 'policy', modeReason: reason }, now);
  call.staffApproval = createStaffApproval(conversation, context, reason);
  call.expiresAt = now + getWaitTimeoutMs(settings, 'staff');
  // Staff are shown the tool as it is now.
  call.inputSchema = tool.inputSchema;
  call.description = tool.description;
  call.fingerprint = tool.getFingerprint();
  // Staff may take a day, so this confirmation must not start a call that acts as the visitor.
  call.isConfirmed = false;
  return true;
}
