// Stores a call, and runs the listeners that react to its new state in the same transaction.
import { isOpenState, isWaitingState } from '../../../protocol/calls.ts';
import { enqueueWebhookEvent } from '../../platform/outbox/queue.ts';
import type { ConversationTransaction } from '../transaction.ts';
import type { CallWrite } from '../call-repository.ts';
import { hasEndedOrEscalated, isBlockingTurn, type Call } from '../calls/call.ts';
import { acceptsPreviewResult, isUndecided, lacksPreviewResult } from '../calls/preview-state.ts';
import { transitionCall } from '../calls/transitions.ts';
import { toCallView } from '../calls/views.ts';
import { applyReadFailure } from '../previews/read-outcome.ts';

/** Runs after `call` was inserted, or written in a new state. If it throws, the transaction is rolled back. */
type TransitionListener = (
  conversation: ConversationTransaction,
  call: Call,
  write: CallWrite,
) => Promise<void>;

async function enqueueCallWebhook(
  conversation: ConversationTransaction,
  call: Call,
  { rowBytes }: CallWrite,
): Promise<void> {
  if (!hasEndedOrEscalated(call)) return;
  const snapshot = await conversation.getSnapshot();
  // At most one delivery for each webhook holds a copy of the call.
  conversation.cost.addStoredBytes(rowBytes * snapshot.webhooks.size);
  await enqueueWebhookEvent(conversation.tx, snapshot, {
    type: call.state === 'awaiting_staff' ? 'approval.requested' : 'call.finished',
    visitor: call.visitorId,
    data: () => toCallView(call),
  });
}

/** An undo that policy denied has not run, so the original call becomes undoable again. */
async function restoreDeniedUndo(conversation: ConversationTransaction, call: Call): Promise<void> {
  if (!call.undoOf || call.state !== 'denied') return;
  const originalCall = await conversation.calls.find(call.undoOf);
  if (!originalCall) return;
  originalCall.isUndoable = true;
  originalCall.deniedUndoCount = (originalCall.deniedUndoCount ?? 0) + 1;
  await saveCall(conversation, originalCall);
}

/** Tells the model of the end of a call that it did not propose, or that an earlier prompt showed as open. */
async function appendHistoryUpdate(conversation: ConversationTransaction, call: Call): Promise<void> {
  if (isOpenState(call.state)) return;
  if (call.replySeq === undefined || call.seq < conversation.turn.state.lastPromptSeq)
    await conversation.appendEntry({ type: 'update', callId: call.id, state: call.state });
}

/** Requests the next model step when the last blocking call of a reply has ended or has moved to staff. */
async function resumeTurn(
  conversation: ConversationTransaction,
  call: Call,
  { previousState }: CallWrite,
): Promise<void> {
  // For a new call, the reply is still being recorded, and the recorder decides whether the turn continues.
  if (!hasEndedOrEscalated(call) || !call.resumesTurn || !previousState) return;
  const openCalls = await conversation.calls.listOpen();
  if (!openCalls.some((openCall) => openCall.replySeq === call.replySeq && isBlockingTurn(openCall)))
    conversation.turn.requestReply();
}

/** Cancels the preview read of `call` if it has not started. */
export async function cancelPreviewRead(conversation: ConversationTransaction, call: Call): Promise<void> {
  const { previewReadId } = call;
  const read = previewReadId && lacksPreviewResult(call) && (await conversation.calls.find(previewReadId));
  if (!read || !isWaitingState(read.state)) return;
  transitionCall(read, { state: 'cancelled', actor: 'system', reason: 'superseded' }, conversation.now);
  await saveCall(conversation, read);
}

async function cancelUnneededPreviewRead(conversation: ConversationTransaction, call: Call): Promise<void> {
  if (!isUndecided(call)) await cancelPreviewRead(conversation, call);
}

/** Returns the call that waits for the result of `read`, unless it has been decided, or edited to need another read. */
export async function findPreviewedCall(
  conversation: ConversationTransaction,
  read: Call,
): Promise<Call | undefined> {
  const call = read.previewOf && (await conversation.calls.find(read.previewOf));
  return call && call.previewReadId === read.id && acceptsPreviewResult(call) ? call : undefined;
}

/** A read's result is stored before the read is saved, so a preview that still lacks one has failed. */
async function reportFailedPreviewRead(conversation: ConversationTransaction, read: Call): Promise<void> {
  if (isOpenState(read.state) || read.reason === 'superseded') return;
  const call = await findPreviewedCall(conversation, read);
  if (!call) return;
  applyReadFailure(call, read);
  await saveCall(conversation, call);
}

/** Neither webhooks nor the model are told of a preview read. */
const PREVIEW_READ_LISTENERS: readonly TransitionListener[] = [reportFailedPreviewRead];

const TRANSITION_LISTENERS: readonly TransitionListener[] = [
  enqueueCallWebhook,
  restoreDeniedUndo,
  appendHistoryUpdate,
  resumeTurn,
  cancelUnneededPreviewRead,
];

/** Writes `call` and publishes the change. If its state changed, runs the transition listeners in order. */
export async function saveCall(conversation: ConversationTransaction, call: Call): Promise<void> {
  const write = await conversation.calls.write(call, conversation.allocateRevision());
  conversation.tx.publish('calls');
  if (call.state === write.previousState) return;
  const listeners = call.previewOf ? PREVIEW_READ_LISTENERS : TRANSITION_LISTENERS;
  for (const listener of listeners) await listener(conversation, call, write);
}
