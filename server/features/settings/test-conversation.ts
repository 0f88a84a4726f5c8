import type { Settings } from '../../../protocol/admin/settings.ts';
import { normalizeToolCallIds } from '../../assistant/prompt/call-ids.ts';
import { buildCallOptions } from '../../assistant/prompt/call-options.ts';
import { planHistory } from '../../assistant/prompt/history.ts';
import { buildPageState } from '../../assistant/prompt/page-state.ts';
import type { Model } from '../../assistant/providers/models.ts';
import { streamModelReply, type ModelReply } from '../../assistant/providers/stream-reply.ts';
import { createDefinition } from '../../assistant/tool-selection/definitions.ts';
import type { Entry } from '../../conversations/entries.ts';
import type { ToolDefinition } from '../../tools/resolved-tool.ts';

/** A conversation in memory, whose requests are built and read by the same code as a visitor's. */
export interface TestConversation {
  addMessage(text: string): void;
  /** Sends the history and appends the reply. Each tool call in it gets the same result. */
  runStep(): Promise<ModelReply>;
}

const REQUEST_TIMEOUT_MS = 60_000;

/** `tool` must be written in the portable subset of JSON Schema. */
export function createTestConversation(
  model: Model,
  { assistant, limits }: Settings,
  tool: ToolDefinition,
  toolResult: string,
): TestConversation {
  const entries: Entry[] = [];
  const tools = [createDefinition(tool, model.config.provider).modelTool];
  const switches = { paused: false, killSwitch: false };
  const pageState = buildPageState({ page: undefined, isSignedIn: false, switches, now: Date.now() });

  return {
    addMessage(text) {
      entries.push({ type: 'visitor', id: '', seq: entries.length + 1, text });
    },

    async runStep() {
      const seq = entries.length + 1;
      const { segments, record } = planHistory({
        entries,
        calls: new Map(),
        pageState,
        requestSeq: seq,
        maxLength: Infinity,
      });
      const { options, origin } = buildCallOptions({ model, assistant, segments, tools });
      const reply = await streamModelReply(
        await model.getClient(),
        { ...options, maxOutputTokens: limits.outputTokens },
        {
          signal: new AbortController().signal,
          idleTimeoutMs: REQUEST_TIMEOUT_MS,
          deadlineMs: REQUEST_TIMEOUT_MS,
        },
      );
      const inlineResult = { isSuccess: true, text: toolResult };
      const parts = normalizeToolCallIds(reply.parts, entries).map((part) =>
        part.type === 'tool' ? { ...part, inlineResult } : part,
      );
      entries.push({ type: 'assistant', id: '', seq, parts, request: record, origin });
      return reply;
    },
  };
}
