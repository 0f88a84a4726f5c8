// Everything that an open, idle chat does not need. This chunk is fetched with the first turn, or on first use.
import { computed } from '@preact/signals';
import type { Failure } from '../../protocol/wire/replies.ts';
import { createGate, type Gate, type GateDependencies } from '../abilities/gate.ts';
import { proposeCall } from '../abilities/propose.ts';
import { createStepUp } from '../abilities/step-up.ts';
import type { Result } from '../bridge/contract.ts';
import type { ChatModel } from '../state/chat-model.ts';
import type { FailureNotice } from '../state/failure-notice.ts';
import { createMcpCalls } from '../state/mcp-calls.ts';

interface ChatControllerDependencies extends GateDependencies {
  notice: FailureNotice;
}

type DelegatedMember =
  | 'confirmations'
  | 'undoableCallIds'
  | 'resumableCallIds'
  | 'confirm'
  | 'decline'
  | 'withdraw'
  | 'review'
  | 'undo'
  | 'stop'
  | 'runTool'
  | 'searchTools'
  | 'listConversations'
  | 'loadEarlier';

/** The lazily loaded part of `ChatModel`. */
export interface ChatController extends Pick<ChatModel, DelegatedMember> {
  /** The transcript's items and the cards of MCP calls. */
  items: ChatModel['items'];
  hasActiveCalls: Gate['hasActiveCalls'];
  isBusy: Gate['isBusy'];
  /** Requests the model's reply again, after a failure or a stop. */
  retryReply(): Promise<void>;
}

function unwrapReply<T>(reply: Result<T>): T {
  if (reply.error) throw new Error(reply.error.message);
  return reply as T;
}

export function createChatController(dependencies: ChatControllerDependencies): ChatController {
  const { client, notice, registry, transcript, turn } = dependencies;
  const gate = createGate(dependencies);
  const mcpCalls = createMcpCalls({ client, transcript, turn });
  const stepUp = createStepUp(
    dependencies,
    computed(() => [...gate.confirmations.value, ...mcpCalls.confirmations.value]),
  );

  /** Sends a command that has no form to display its failure, and offers Try again if it fails. */
  async function sendWithNotice(sendCommand: () => Promise<{ error?: Failure }>): Promise<void> {
    const { error } = await sendCommand();
    if (error) notice.show(error, () => sendWithNotice(sendCommand));
  }

  function sendDecision(callId: string, answer: 'decline' | 'withdraw'): Promise<void> {
    return sendWithNotice(() => turn.sendCommand('decide', () => ({ call: callId, answer })));
  }

  async function fetchEarlierItems(): Promise<{ error?: Failure }> {
    const conversation = transcript.conversation.value;
    const reply = await client.sendCommand('history', {
      conversation,
      before: transcript.historyCursor.value,
    });
    if (!reply.error && conversation === transcript.conversation.value) {
      // An item that the stream has delivered is at least as recent.
      const newItems = reply.items.filter(({ id }) => !transcript.getItem(id));
      transcript.mergeItems(newItems, reply.more);
    }
    return reply;
  }

  return {
    items: mcpCalls.items,
    confirmations: stepUp.confirmations,
    undoableCallIds: gate.undoableCallIds,
    resumableCallIds: gate.resumableCallIds,
    hasActiveCalls: gate.hasActiveCalls,
    isBusy: gate.isBusy,
    confirm: (callId, editedArgs) =>
      stepUp.confirmCall(callId, () =>
        mcpCalls.hasCall(callId) ? mcpCalls.confirmCall(callId) : gate.confirmCall(callId, editedArgs),
      ),
    decline: (callId) => sendDecision(callId, 'decline'),
    withdraw: (callId) => sendDecision(callId, 'withdraw'),
    review: gate.reviewCall,
    undo: gate.requestUndo,
    stop: () => sendWithNotice(() => turn.sendCommand('stop', (conversation) => ({ conversation }))),
    retryReply: () =>
      sendWithNotice(() =>
        turn.sendCommand('retry', (conversation) => ({ conversation, page: registry.getPage() })),
      ),
    async runTool(tool, args) {
      const { error } = await proposeCall(turn, registry, { tool, args, via: 'command' });
      return error;
    },
    async searchTools(query) {
      return unwrapReply(await client.sendCommand('search', { query, page: registry.getPage() })).tools;
    },
    async listConversations() {
      return unwrapReply(await client.sendCommand('conversations', {})).items;
    },
    loadEarlier: () => sendWithNotice(fetchEarlierItems),
  };
}
