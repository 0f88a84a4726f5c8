import type { LanguageModelV4FunctionTool, LanguageModelV4Message } from '@ai-sdk/provider';
import {
  buildCallOptions,
  type CallOptionsInput,
} from '../../../../../server/assistant/prompt/call-options.ts';
import { planHistory } from '../../../../../server/assistant/prompt/history.ts';
import type { Call } from '../../../../../server/conversations/calls/call.ts';
import type { Entry, EntryData, Part } from '../../../../../server/conversations/entries.ts';
import type { PageState } from '../../../../../server/conversations/request-record.ts';
import { parseEntryRow, serializeEntry } from '../../../../../server/conversations/stored-entry.ts';

export const MODELS = {
  claude: { id: 'claude', fingerprint: 'claude', config: { provider: 'anthropic', name: 'claude' } },
  gpt: { id: 'gpt', fingerprint: 'gpt', config: { provider: 'openai', name: 'gpt' } },
  local: { id: 'local', fingerprint: 'local', config: { provider: 'compatible', name: 'local' } },
} satisfies Record<string, CallOptionsInput['model']>;

/** Returns the texts of a message, including those of its tool results. */
export function getText({ content }: LanguageModelV4Message): string {
  return (content as any[]).map((part) => part.output?.value ?? part.text ?? '').join('|');
}

/** A conversation without a database. Entries pass through their stored form. Mutate `state` to change the requests. */
export function createMemoryConversation() {
  const state = {
    model: MODELS.local as CallOptionsInput['model'],
    pageState: { url: '/', time: 'Friday 2027-01-08 09:00', signedIn: false } as PageState,
    tools: [] as LanguageModelV4FunctionTool[],
    instructions: '',
    maxLength: Infinity,
  };
  const calls = new Map<string, Call>();
  let entries: Entry[] = [];
  let lastSeq = 0;

  function append(entry: EntryData, seq = ++lastSeq): void {
    entries.push(parseEntryRow({ id: `${seq}`, seq, data: serializeEntry(entry) }));
  }

  function updateCall(id: string, changes: Partial<Call>): void {
    calls.set(id, { ...calls.get(id)!, ...changes });
  }

  return {
    state,
    append,
    updateCall,
    send: (text: string) => append({ type: 'visitor', text }),

    /** Adds the call `id`, and returns the part that proposes it. */
    addCall(id: string, fields: Partial<Call>): Part {
      updateCall(id, { id, seq: calls.size, toolName: 'order', argsJson: '{}', via: 'model', ...fields });
      return { type: 'tool', id, name: 'order', input: '{}', callId: id };
    },

    /** Ends a call that a request has already shown. */
    endCall(id: string, changes: Pick<Call, 'state'> & Partial<Call>): void {
      updateCall(id, changes);
      append({ type: 'update', callId: id, state: changes.state });
    },

    /** Makes a request, and stores `reply` as the answer to it. */
    request(reply: string | Part[] = 'Done.') {
      const { model, pageState, tools, instructions, maxLength } = state;
      const history = planHistory({ entries, calls, pageState, requestSeq: ++lastSeq, maxLength });
      const assistant = { name: '', instructions };
      const { segments, record } = history;
      const { options, origin } = buildCallOptions({ model, assistant, segments, tools, cacheKey: 'key' });
      const parts: Part[] = typeof reply === 'string' ? [{ type: 'text', text: reply }] : reply;
      entries = [...history.entries];
      append({ type: 'assistant', parts, request: record, origin }, lastSeq);
      const messages = options.prompt.slice(1);
      return {
        history,
        options,
        messages,
        texts: messages.map(getText),
        roles: messages.map(({ role }) => role),
      };
    },
  };
}
