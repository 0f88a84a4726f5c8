import { describeLongString, OPENAI_TOOL_RULES } from './openai-tool-rules.ts';
import type { Rule } from './provider.ts';

export const listCallIds = (message: any): string[] => message?.tool_calls?.map((call: any) => call.id) ?? [];

/** Returns the `tool_call_id` of each result that directly follows the message at `index`. */
export function listResultIds(messages: any[], index: number): string[] {
  const ids: string[] = [];
  for (let next = index + 1; messages[next]?.role === 'tool'; next++) ids.push(messages[next].tool_call_id);
  return ids;
}

export const PAIRING_RULES: Rule[] = [
  {
    name: 'call-without-result',
    source: { report: 'https://github.com/BerriAI/litellm/issues/10083' },
    *findViolations({ body: { messages } }) {
      for (const [index, message] of messages.entries()) {
        const resultIds = listResultIds(messages, index);
        const missingIds = listCallIds(message).filter((id) => !resultIds.includes(id));
        if (missingIds.length)
          yield `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${missingIds.join(', ')}`;
      }
    },
  },
  {
    name: 'result-without-call',
    source: { report: 'https://github.com/Haervwe/open-webui-tools/issues/12' },
    *findViolations({ body: { messages } }) {
      let callIds: string[] = [];
      for (const [index, message] of messages.entries())
        if (message.role !== 'tool') callIds = listCallIds(message);
        else if (!callIds.includes(message.tool_call_id))
          yield {
            message:
              "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
            param: `messages.[${index}].role`,
          };
    },
  },
];

export const OPENAI_CHAT_RULES: Rule[] = [
  ...OPENAI_TOOL_RULES,
  ...PAIRING_RULES,
  {
    name: 'call-id-length',
    source: { report: 'https://github.com/camel-ai/camel/pull/3845' },
    *findViolations({ body }) {
      for (const [index, message] of body.messages.entries())
        for (const [callIndex, id] of listCallIds(message).entries())
          if (id.length > 40)
            yield describeLongString(`messages[${index}].tool_calls[${callIndex}].id`, id, 40);
    },
  },
];

/** The check in Mistral's chat templates, which skips calls and results, as llama.cpp reports it. */
export const ALTERNATING_ROLES: Rule = {
  name: 'alternating-roles',
  source: { report: 'https://github.com/ggml-org/llama.cpp/issues/19851' },
  *findViolations({ body: { messages } }) {
    const turns = messages
      .slice(messages[0]?.role === 'system' ? 1 : 0)
      .filter((message: any) => message.role !== 'tool' && !listCallIds(message).length);
    if (turns.some(({ role }: any, index: number) => role !== (index % 2 ? 'assistant' : 'user')))
      yield {
        status: 500,
        code: 500,
        message:
          'Error: Jinja Exception: After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.',
      };
  },
};
