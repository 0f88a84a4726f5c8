import type { NoticeCode } from '../../protocol/wire/events.ts';
import { createAddressGuard } from '../conversations/addresses/address-guard.ts';
import { isBlockingTurn } from '../conversations/calls/call.ts';
import { joinTextParts, type Entry, type Part, type ReplyEntry } from '../conversations/entries.ts';
import type { ConversationTransaction } from '../conversations/transaction.ts';
import { dispatchToolCalls, type CallDispatcherDependencies } from './call-dispatcher.ts';
import type { ModelStep } from './model-step.ts';
import { normalizeToolCallIds } from './prompt/call-ids.ts';
import type { ModelReply } from './providers/stream-reply.ts';

/** Releases the lease, stores the reply and proposes its calls in one transaction, so a crash before it has run nothing. */
export type ReplyRecorder = (
  conversation: ConversationTransaction,
  step: ModelStep,
  reply: ModelReply,
) => Promise<void>;

/** Returns the notice that explains why `reply` is incomplete, or undefined if it is complete. */
export function findCutoffNotice({ error, cutoff, hasToolInput, parts }: ModelReply): NoticeCode | undefined {
  if (error) return 'model_failed';
  if (cutoff === 'content-filter') return 'refused';
  if (cutoff === 'length')
    return hasToolInput || !joinTextParts(parts).trim() ? 'truncated_call' : 'truncated';
  return undefined;
}

function storeReply(
  conversation: ConversationTransaction,
  { id, seq, entryBytes }: ModelStep,
  reply: Pick<ReplyEntry, 'parts' | 'request' | 'origin' | 'knownLinks'>,
): Promise<void> {
  return conversation.replaceEntry({ type: 'assistant', id, seq, ...reply }, entryBytes);
}

/** Requests the reply again with less history, or fails if that was already tried. */
async function recordOverflow(conversation: ConversationTransaction, step: ModelStep): Promise<void> {
  // The model never read the request, so without its record the next one takes its place instead of extending it.
  await storeReply(conversation, step, { parts: [] });
  if (!conversation.turn.recordOverflow(step.history.length))
    await conversation.appendEntry({ type: 'notice', code: 'model_failed' });
}

/** Whether the last thing that the visitor or the model added to `entries` is a visitor's message. */
function endsInVisitorMessage(entries: Entry[]): boolean {
  const hasContent = (entry: Entry): boolean =>
    entry.type === 'assistant' ? entry.parts.length > 0 : entry.type !== 'notice';
  return entries.findLast(hasContent)?.type === 'visitor';
}

export function createReplyRecorder(dependencies: CallDispatcherDependencies): ReplyRecorder {
  return async (conversation, step, reply) => {
    const { wasStopped } = conversation.turn.releaseLease();
    if (reply.isContextOverflow && !wasStopped && !joinTextParts(reply.parts)) {
      await recordOverflow(conversation, step);
      return;
    }
    if (!reply.error) conversation.turn.clearOverflow();

    const { history, origin } = step;
    const cutoffNotice = wasStopped ? 'stopped' : findCutoffNotice(reply);
    // An incomplete reply keeps only its text. Its calls never run, and their signed reasoning is dropped with them.
    const parts: Part[] = cutoffNotice
      ? [{ type: 'text', text: joinTextParts(reply.parts) }]
      : normalizeToolCallIds(reply.parts, history.entries);
    const toolParts = parts.filter((part) => part.type === 'tool');
    const { settings } = await conversation.getSnapshot();
    const addressGuard = createAddressGuard(conversation, settings, step.pageUrl);
    const calls = toolParts.length
      ? await dispatchToolCalls(dependencies, conversation, step, toolParts, addressGuard)
      : [];

    const text = joinTextParts(parts);
    const knownLinks = await addressGuard.listKnownLinks(text);
    const hasContent = toolParts.length > 0 || !!text.trim();
    if (hasContent)
      await storeReply(conversation, step, { parts, request: history.record, origin, knownLinks });
    if (toolParts.length && !calls.some(isBlockingTurn)) conversation.turn.requestReply();
    // An empty reply is acceptable after a tool result, which has its own card, but not after a visitor's message.
    if (cutoffNotice || (!hasContent && endsInVisitorMessage(history.entries)))
      await conversation.appendEntry({ type: 'notice', code: cutoffNotice ?? 'model_failed' });
  };
}
