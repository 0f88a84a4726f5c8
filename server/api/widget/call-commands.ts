// The widget's commands that create, decide, claim and settle calls.
import { isWaitingState } from '../../../protocol/calls.ts';
import type { Page } from '../../../protocol/wire/commands.ts';
import type { Reply } from '../../../protocol/wire/replies.ts';
import type { Call } from '../../conversations/calls/call.ts';
import type { ClaimRequest } from '../../conversations/ledger/claims.ts';
import type { Ledger } from '../../conversations/ledger/ledger.ts';
import { toCallItem } from '../../conversations/calls/views.ts';
import type { Conversations } from '../../conversations/conversations.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { computeHexDigest } from '../../platform/digest.ts';
import { ApiError } from '../../platform/errors.ts';
import type { GetRequester } from '../../platform/limits/requesters.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { CommandHandlers } from './command-handlers.ts';
import { deriveTitle } from './title.ts';

export interface CallCommandDependencies {
  toolResolver: ToolResolver;
  conversations: Conversations;
  ledger: Ledger;
  getRequester: GetRequester;
}

/** How long the next model request waits for the page that an ability is navigating to. */
const NAVIGATION_TIMEOUT_MS = 10_000;

/** A digest, so that a browser can't choose a call's ID, which is sent out as the Idempotency-Key. */
function deriveCallId(conversationId: string, commandId: string): string {
  return computeHexDigest(`${conversationId} ${commandId}`, 32);
}

export function createCallHandlers({
  toolResolver,
  conversations,
  ledger,
  getRequester,
}: CallCommandDependencies): CommandHandlers<'run' | 'undo' | 'decide' | 'preview' | 'claim' | 'settle'> {
  /** Policy is evaluated with the `page` of the claiming tab, which need not be the active tab. */
  async function claimCall(
    conversation: ConversationTransaction,
    call: Call,
    request: ClaimRequest,
    page: Page | undefined,
  ): Promise<Reply<'claim'>> {
    const claim = await ledger.claimCall(
      conversation,
      call,
      request,
      conversation.getPolicyContext({ page }),
    );
    return { call: toCallItem(call), granted: !!claim, work: claim?.browserRequest };
  }

  return {
    run: ({ conversation: conversationId, id: commandId, tool: toolName, args, via, tab, page }, caller) =>
      conversations.update(conversationId, { caller, create: true }, async (conversation) => {
        const id = deriveCallId(conversationId, commandId);
        const existingCall = await conversation.calls.find(id);
        if (existingCall) return { call: toCallItem(existingCall) };

        conversation.setActiveTab(tab, page);
        const snapshot = await conversation.getSnapshot();
        const tool = toolResolver.findTool(snapshot, page, toolName);
        // These two messages are the tool result that a browser's agent reads.
        if (!tool) throw new ApiError(404, 'not_found', 'There is no such tool.');
        if (via === 'agent' && !(snapshot.settings.webMcp && tool.kind === 'ability'))
          throw new ApiError(403, 'forbidden', 'The owner does not offer this to the browser’s agent.');
        const proposal = { id, tool, argsJson: JSON.stringify(args), via, tab };
        const call = await ledger.proposeCall(conversation, proposal, conversation.getPolicyContext());
        conversation.setDefaultTitle(deriveTitle(call.title));
        return { call: toCallItem(call) };
      }),

    undo: ({ call: callId, tab, page }, caller) =>
      ledger.withCall(callId, { caller, startsWork: true }, async (conversation, call) => {
        conversation.setActiveTab(tab, page);
        const tool = toolResolver.findTool(await conversation.getSnapshot(), page, call.toolName);
        const undo = await ledger.undoCall(
          conversation,
          call,
          { tool, tab },
          conversation.getPolicyContext(),
        );
        return { call: toCallItem(undo) };
      }),

    decide: ({ call: callId, answer, args, version, claimant, tab, page }, caller) =>
      ledger.withCall(callId, { caller, startsWork: !!args }, async (conversation, call) => {
        if (answer === 'confirm' && isWaitingState(call.state) && page) conversation.setActiveTab(tab, page);
        else conversation.updatePage(tab, page);

        if (answer === 'confirm') {
          await ledger.confirmCall(
            conversation,
            call,
            { tab, args, version },
            conversation.getPolicyContext(),
          );
          if (claimant) return claimCall(conversation, call, { tab, claimant }, page);
        } else {
          await ledger.dismissCall(conversation, call, answer);
        }
        return { call: toCallItem(call), granted: false };
      }),

    preview: ({ call: callId, args, fields, question }, caller) =>
      ledger.withCall(callId, { caller, startsWork: true }, async (conversation, call) => {
        await ledger.reportPagePreview(conversation, call, { args, fields, question });
        return { call: toCallItem(call) };
      }),

    claim: ({ call: callId, claimant, tab, page }, caller) =>
      ledger.withCall(callId, { caller }, (conversation, call) => {
        conversation.updatePage(tab, page);
        return claimCall(conversation, call, { tab, claimant }, page);
      }),

    settle: ({ call: callId, claimant, outcome, leaving: isNavigating, tab, page }, caller) => {
      const preparedOutcome = ledger.prepareOutcome(outcome, getRequester(caller));
      return ledger.withCall(callId, { caller }, async (conversation, call) => {
        if (call.state === 'running' && call.claimant === claimant && tab === conversation.activeTab) {
          if (!isNavigating) conversation.setActiveTab(tab, page);
          // If the URLs differ, the next page's `page` command arrived before this result.
          else if (!page || page.url === conversation.page?.url)
            conversation.turn.waitForPage(conversation.now + NAVIGATION_TIMEOUT_MS);
        }
        await ledger.settleCall(conversation, call, claimant, preparedOutcome);
        return { call: toCallItem(call) };
      });
    },
  };
}
