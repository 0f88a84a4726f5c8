import { isWaitingState } from '../../../protocol/calls.ts';
import type { StepUpError } from '../calls/step-up.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { saveCall } from './save-call.ts';

/** Counts a rejected confirmation in the audit record. It needs its own transaction, since `error` rolled back the first. */
export async function recordStepUpFailure(
  conversation: ConversationTransaction,
  callId: string,
  error: StepUpError,
): Promise<void> {
  const call = await conversation.calls.find(callId);
  if (!call || !isWaitingState(call.state)) return;
  call.maxAuthAgeSeconds = error.maxAuthAgeSeconds;
  call.stepUpFailureCount = (call.stepUpFailureCount ?? 0) + 1;
  await saveCall(conversation, call);
}
