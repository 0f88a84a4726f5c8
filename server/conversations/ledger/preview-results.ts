// Stores the result of a preview read in the call that it previews.
import type { ToolResolver } from '../../tools/resolver.ts';
import type { Call } from '../calls/call.ts';
import { applyReadResult } from '../previews/read-outcome.ts';
import type { PreparedOutcome } from '../results/prepare-result.ts';
import { findUnreadableReason } from '../results/stored-results.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { findPreviewedCall, saveCall } from './save-call.ts';

/**
 * Call it before `read` is saved. If it has no effect, the listener in save-call.ts marks the preview as failed or
 * unavailable.
 */
export async function storePreviewResult(
  toolResolver: ToolResolver,
  conversation: ConversationTransaction,
  read: Call,
  { state, data, facts }: PreparedOutcome,
): Promise<void> {
  const call = state === 'succeeded' && (await findPreviewedCall(conversation, read));
  if (!call) return;
  const snapshot = await conversation.getSnapshot();
  const tool = toolResolver.findTool(snapshot, undefined, call.toolName);
  const readTool = toolResolver.findTool(snapshot, undefined, read.toolName);
  // The owner may have changed either tool while the read ran.
  if (!readTool || tool?.preview?.tool !== readTool.name) return;
  if (findUnreadableReason(readTool, snapshot, conversation.getPolicyContext(), read)) return;
  conversation.cost.addProcessedBytes(2 * (data?.length ?? 0));
  applyReadResult(call, tool, { read, readTool, data, facts });
  await saveCall(conversation, call);
}
