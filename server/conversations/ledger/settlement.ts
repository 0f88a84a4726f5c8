// Records the outcome of a call that has started.
import { getSideEffect } from '../../../protocol/policy.ts';
import { createConflictError } from '../../platform/errors.ts';
import type { StorageBudget } from '../../platform/limits/storage-budget.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { type PreparedOutcome } from '../results/prepare-result.ts';
import { recordResult } from '../results/record-result.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { type Call } from '../calls/call.ts';
import { storePreviewResult } from './preview-results.ts';
import { saveCall } from './save-call.ts';
import { transitionCall } from '../calls/transitions.ts';

/** See `Ledger.settleCall`. */
export async function settleCall(
  { storageBudget, toolResolver }: { storageBudget: StorageBudget; toolResolver: ToolResolver },
  conversation: ConversationTransaction,
  call: Call,
  claimant: string,
  outcome: PreparedOutcome,
): Promise<void> {
  const { state } = outcome;
  if (call.claimant !== claimant)
    throw createConflictError(`"claimant" does not match the claim of call "${call.id}".`);
  const isLateResult = call.state === 'unknown' && state !== 'unknown';
  if (call.state !== 'running' && !isLateResult) return;
  transitionCall(call, { state, actor: 'system' }, conversation.now);
  // A refused read still tells the visitor something, such as that a code is wrong, so it stays counted.
  const mayHaveRevealed = getSideEffect(call.permission) === 'read' && outcome.failure?.isSent !== false;
  if (state === 'failed' && outcome.hasNoEffect && !mayHaveRevealed) {
    call.hasNoEffect = true;
    await conversation.quotas.refundCall(call);
  }
  call.failureCause = state === 'succeeded' ? undefined : outcome.failure?.cause;
  await recordResult(storageBudget, conversation, call, outcome);
  await storePreviewResult(toolResolver, conversation, call, outcome);
  await saveCall(conversation, call);
}
