import { computed, type ReadonlySignal } from '@preact/signals';
import type { Item } from '../../protocol/wire/events.ts';
import type { Failure } from '../../protocol/wire/replies.ts';
import type { Confirmation } from './chat-model.ts';
import type { ServerClient } from './server-client.ts';
import type { Transcript } from './transcript.ts';
import type { TurnTracker } from './turn-tracker.ts';

interface McpCallsDependencies {
  client: ServerClient;
  transcript: Transcript;
  turn: TurnTracker;
}

/** Calls from the signed-in user's MCP clients. They run on the server, outside the conversation and the gate. */
export interface McpCalls {
  confirmations: ReadonlySignal<Confirmation[]>;
  /** The transcript's items, with a card for each MCP call that was answered while this tab was connected. */
  items: ReadonlySignal<readonly Item[]>;
  hasCall(callId: string): boolean;
  confirmCall(callId: string): Promise<Failure | undefined>;
}

export function createMcpCalls({ client, transcript, turn }: McpCallsDependencies): McpCalls {
  const calls = computed(() => client.setup.value?.mcpCalls);
  const findCall = (callId: string) => calls.value?.find((call) => call.id === callId);
  const seqById = new Map<string, number>();

  return {
    confirmations: computed(
      () => calls.value?.flatMap((call) => (call.ask ? { call, question: call.question } : [])) ?? [],
    ),
    items: computed(() => {
      const items = transcript.items.value;
      const cards = calls.value?.flatMap((call) => {
        if (call.ask) return [];
        // A card stays after the item that was last when the call was answered.
        const seq = seqById.get(call.id) ?? (items.at(-1)?.seq ?? 0) + 0.5;
        seqById.set(call.id, seq);
        return { ...call, seq };
      });
      return cards?.length ? [...items, ...cards].sort((a, b) => a.seq - b.seq) : items;
    }),
    hasCall: (callId) => !!findCall(callId),
    async confirmCall(callId) {
      const version = findCall(callId)?.version ?? 0;
      const { error } = await turn.sendCommand('decide', () => ({
        call: callId,
        answer: 'confirm' as const,
        version,
      }));
      return error;
    },
  };
}
