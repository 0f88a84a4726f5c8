import type { ServerResponse } from 'node:http';
import { sendJson } from '../http.ts';
import { isRealSignature } from './gemini-rules.ts';
import type { ModelRequest, OutgoingReply, Prompt, Provider } from './provider.ts';
import { openEventStream, readText, splitInHalf, USAGE, writeData } from './wire.ts';

/** What distinguishes one Chat Completions service from another. */
export interface ChatProfile
  extends Pick<Provider, 'rules' | 'overflow'>, Partial<Pick<Provider, 'createCallId' | 'sendError'>> {
  /** Returns the deltas that precede the reply's text. Without it, the service shows no reasoning. */
  encodeReasoning?(reasoning: string, reply: OutgoingReply, request: ModelRequest): object[];
}

export const writeChunk = (
  response: ServerResponse,
  delta: object,
  finish_reason: string | null = null,
  usage?: object,
): boolean =>
  writeData(response, { id: 'reply', model: 'mock', choices: [{ index: 0, delta, finish_reason }], usage });

export const sendOpenAiError: Provider['sendError'] = (response, { status, ...fields }) => {
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  sendJson(response, { error: { type, param: null, code: null, ...fields } }, status);
};

const hasReasoning = ({ reasoning, reasoning_content, reasoning_details = [], content }: any): boolean =>
  !!(reasoning ?? reasoning_content)?.trim() ||
  reasoning_details.some((detail: any) => isRealSignature(detail.data)) ||
  (Array.isArray(content) && content.some((part) => part.type === 'thinking'));

const readPrompt = ({ tools = [], messages }: any): Prompt => ({
  tools: tools.map((tool: any) => ({ name: tool.function.name, schema: tool.function.parameters })),
  messages: messages
    .filter(({ role, content }: any) => role === 'tool' || (role !== 'system' && content))
    .map(({ role, content }: any) => ({ role, text: readText(content) })),
  reasoningCount: messages.filter(hasReasoning).length,
  blocks: [...tools, ...messages],
});

function listCallFragments({ calls, interleave }: OutgoingReply): object[] {
  const pairs = calls.map(({ id, name, json }, index) => {
    const [head, tail] = splitInHalf(json);
    return [
      { index, id, type: 'function', function: { name, arguments: head } },
      { index, function: { arguments: tail } },
    ];
  });
  return interleave ? [0, 1].flatMap((index) => pairs.map((pair) => pair[index]!)) : pairs.flat();
}

export const createChatProvider = ({ encodeReasoning, ...profile }: ChatProfile): Provider => ({
  model: 'compatible:mock',
  basePath: '/v1',
  path: /^\/chat\/completions$/,
  createCallId: (serial) => `call_${serial}`,
  readPrompt,
  sendError: sendOpenAiError,
  async streamReply(response, reply, request) {
    openEventStream(response);
    if (reply.reasoning !== false)
      for (const delta of encodeReasoning?.(reply.reasoning, reply, request) ?? [])
        writeChunk(response, delta);
    for await (const content of reply.deltas) writeChunk(response, { content });
    for (const fragment of listCallFragments(reply)) writeChunk(response, { tool_calls: [fragment] });
    const finishReason = reply.isTruncated ? 'length' : reply.calls.length ? 'tool_calls' : 'stop';
    writeChunk(response, {}, finishReason, { prompt_tokens: USAGE.input, completion_tokens: USAGE.output });
    response.end('data: [DONE]\n\n');
  },
  ...profile,
});
