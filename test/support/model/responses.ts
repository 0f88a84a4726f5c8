import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { sendOpenAiError } from './chat-completions.ts';
import type { PromptMessage, Provider } from './provider.ts';
import { RESPONSES_RULES } from './responses-rules.ts';
import { openEventStream, readText, splitInHalf, USAGE, writeEvent } from './wire.ts';

const createItemId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function startResponse(response: ServerResponse): void {
  openEventStream(response);
  const fields = { response: { id: createItemId('resp'), created_at: 0, model: 'mock' } };
  writeEvent(response, 'response.created', { ...fields, sequence_number: 0 });
  writeEvent(response, 'response.in_progress', { ...fields, sequence_number: 1 });
}

/** OpenAI's Responses API, with a reasoning model. */
export const responses: Provider = {
  model: 'openai:gpt-5.6',
  basePath: '/v1',
  path: /^\/responses$/,
  rules: RESPONSES_RULES,
  overflow: {
    source: { report: 'https://github.com/dyad-sh/dyad/issues/1672' },
    describe: () => ({
      status: 200,
      message: 'Your input exceeds the context window of this model. Please adjust your input and try again.',
      param: 'input',
      code: 'context_length_exceeded',
    }),
  },
  createCallId: (serial) => `call_${String(serial).padStart(24, '0')}`,

  readPrompt: ({ tools = [], instructions = [], input }) => ({
    tools: tools.map((tool: any) => ({ name: tool.name, schema: tool.parameters })),
    messages: input.flatMap(({ type, role, content, output }: any): PromptMessage[] => {
      if (type === 'function_call_output') return [{ role: 'tool', text: readText(output) }];
      return role === 'user' || role === 'assistant' ? [{ role, text: readText(content) }] : [];
    }),
    reasoningCount: input.filter((item: any) => item.encrypted_content).length,
    blocks: [tools, instructions, input].flat(),
  }),

  /** A `status` of 200 sends the error as an event of the stream, as the API does for an overflow. */
  sendError(response, violation) {
    const { status, ...error } = violation;
    if (status !== 200) return sendOpenAiError(response, violation);
    startResponse(response);
    writeEvent(response, 'error', { sequence_number: 2, error: { type: 'invalid_request_error', ...error } });
    writeEvent(response, 'response.failed', { sequence_number: 3, response: { status: 'failed', error } });
    response.end();
  },

  async streamReply(response, { deltas, calls, reasoning, isTruncated }, { body, signer }) {
    let output_index = -1;
    const startItem = (item: object) =>
      writeEvent(response, 'response.output_item.added', { output_index: ++output_index, item });
    const finishItem = (item: object) =>
      writeEvent(response, 'response.output_item.done', {
        output_index,
        item: { ...item, status: 'completed' },
      });
    const writeDelta = (type: string, item_id: string, delta: string) =>
      writeEvent(response, `response.${type}.delta`, { output_index, item_id, delta });

    startResponse(response);
    if (reasoning !== false) {
      const item = { type: 'reasoning', id: createItemId('rs'), summary: [] };
      const isEncrypted = body.include?.includes('reasoning.encrypted_content');
      startItem(item);
      finishItem({ ...item, encrypted_content: isEncrypted ? signer.sign({ id: item.id }) : undefined });
    }
    const message = { type: 'message', id: createItemId('msg'), role: 'assistant' };
    let text: string | undefined;
    for await (const delta of deltas) {
      if (text === undefined) startItem(message);
      text = (text ?? '') + delta;
      writeDelta('output_text', message.id, delta);
    }
    if (text !== undefined)
      finishItem({ ...message, content: [{ type: 'output_text', text, annotations: [] }] });
    for (const { id, name, json } of calls) {
      const item = { type: 'function_call', id: createItemId('fc'), call_id: id, name };
      startItem({ ...item, arguments: '' });
      for (const delta of splitInHalf(json)) writeDelta('function_call_arguments', item.id, delta);
      finishItem({ ...item, arguments: json });
    }
    const status = isTruncated ? 'incomplete' : 'completed';
    writeEvent(response, `response.${status}`, {
      response: {
        status,
        incomplete_details: isTruncated ? { reason: 'max_output_tokens' } : null,
        usage: { input_tokens: USAGE.input, output_tokens: USAGE.output },
      },
    });
    response.end();
  },
};
