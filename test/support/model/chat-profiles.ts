import { sendJson } from '../http.ts';
import type { ChatProfile } from './chat-completions.ts';
import { ALTERNATING_ROLES, listCallIds, OPENAI_CHAT_RULES, PAIRING_RULES } from './chat-rules.ts';
import { describeMissingSignature, isRealSignature } from './gemini-rules.ts';
import { MISTRAL_LAST_ROLE, MISTRAL_ROLE_ORDER, MISTRAL_RULES } from './mistral-rules.ts';
import type { Provider, Violation } from './provider.ts';
import { listUnknownFields, splitInHalf } from './wire.ts';

/** For a service whose error body has no `error` wrapper. */
const createErrorSender =
  (defaults: object): Provider['sendError'] =>
  (response, { status, ...fields }) =>
    sendJson(
      response,
      { ...defaults, type: 'invalid_request_error', param: null, code: null, ...fields },
      status,
    );

const describeUpstreamError = (message: string): Violation => ({
  message: 'Provider returned error',
  metadata: {
    raw: JSON.stringify({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
    provider_name: 'Google AI Studio',
  },
});

export const openaiChat: ChatProfile = {
  rules: OPENAI_CHAT_RULES,
  overflow: {
    source: { report: 'https://github.com/AsyncFuncAI/deepwiki-open/issues/144' },
    describe: (tokenCount, limit) => ({
      message: `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokenCount} tokens. Please reduce the length of the messages.`,
      param: 'messages',
      code: 'context_length_exceeded',
    }),
  },
};

/** OpenAI's format with every other service's rules of role order, so that each test checks the history that it builds. */
export const compatible: ChatProfile = {
  ...openaiChat,
  rules: [...OPENAI_CHAT_RULES, MISTRAL_LAST_ROLE, MISTRAL_ROLE_ORDER, ALTERNATING_ROLES],
};

export const mistral: ChatProfile = {
  rules: MISTRAL_RULES,
  overflow: {
    source: { report: 'No URL: the message as several open-source API clients quote it' },
    describe: (tokenCount, limit) => ({
      message: `Prompt contains ${tokenCount} tokens and 0 draft tokens, too large for model with ${limit} maximum context length`,
    }),
  },
  createCallId: (serial) => String(serial).padStart(9, 'm'),
  sendError: createErrorSender({ object: 'error' }),
  encodeReasoning: (text) => [{ content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }] }],
};

export const cerebras: ChatProfile = {
  rules: [
    ...PAIRING_RULES,
    {
      name: 'unknown-field',
      source: { report: 'https://github.com/QwenLM/qwen-code/issues/11045' },
      *findViolations({ body }) {
        for (const [index, message] of body.messages.entries())
          for (const field of listUnknownFields(
            message,
            'role content reasoning tool_calls tool_call_id name',
          )) {
            const path = `messages.${index}.${message.role}.${field}`;
            yield {
              message: `${path}: property '${path}' is unsupported`,
              param: 'validation_error',
              code: 'wrong_api_format',
            };
          }
      },
    },
  ],
  overflow: {
    source: { report: 'https://github.com/cline/cline/issues/5140' },
    describe: (tokenCount, limit) => ({
      message: `Please reduce the length of the messages or completion. Current length is ${tokenCount} while limit is ${limit}`,
    }),
  },
  sendError: createErrorSender({}),
  encodeReasoning: (reasoning) => [{ reasoning }],
};

/** llama.cpp with a template that demands alternating roles, and a model that thinks in its content. */
export const alternating: ChatProfile = {
  rules: [ALTERNATING_ROLES],
  overflow: {
    source: { report: 'https://github.com/oobabooga/textgen/issues/7257' },
    describe: (tokenCount, limit) => ({
      code: 400,
      message:
        'the request exceeds the available context size. try increasing the context size or enable context shift',
      type: 'exceed_context_size_error',
      n_prompt_tokens: tokenCount,
      n_ctx: limit,
    }),
  },
  encodeReasoning: (text) =>
    [...splitInHalf('<think>'), text, ...splitInHalf('</think>'), '\n\n'].map((content) => ({ content })),
};

/** OpenRouter with a Gemini model, whose thought signature travels in `reasoning_details`. */
export const openrouter: ChatProfile = {
  rules: [
    ...PAIRING_RULES,
    {
      name: 'missing-reasoning-details',
      isNegotiated: true,
      source: { report: 'https://github.com/massgen/MassGen/issues/624' },
      *findViolations({ body: { messages } }) {
        const turnStart = messages.findLastIndex((message: any) => message.role === 'user');
        for (const [index, { tool_calls: calls, reasoning_details: details }] of messages.entries())
          if (index > turnStart && calls?.length && !details?.some((detail: any) => detail.data))
            yield describeUpstreamError(describeMissingSignature(calls[0].function.name, index));
      },
    },
    {
      name: 'corrupted-signature',
      source: { report: 'https://github.com/massgen/MassGen/issues/665' },
      *findViolations({ body, signer }) {
        for (const { type, data } of body.messages.flatMap((message: any) => message.reasoning_details ?? []))
          if (type === 'reasoning.encrypted' && isRealSignature(data) && !signer.verify(data))
            yield describeUpstreamError('Corrupted thought signature.');
      },
    },
  ],
  overflow: {
    source: { report: 'https://github.com/refly-ai/refly/issues/1177' },
    describe: (tokenCount, limit) => ({
      message: `This endpoint's maximum context length is ${limit} tokens. However, you requested about ${tokenCount} tokens (${tokenCount} of text input). Please reduce the length of either one, or use the "middle-out" transform to compress your prompt automatically.`,
    }),
  },
  sendError: (response, { status, message, metadata }) =>
    sendJson(response, { error: { message, code: status, metadata } }, status),
  encodeReasoning(reasoning, { calls }, { signer }) {
    const shared = { format: 'google-gemini-v1', index: 0 };
    const id = calls[0]?.id;
    return [
      ...splitInHalf(reasoning).map((text) => ({
        reasoning: text,
        reasoning_details: [{ type: 'reasoning.text', text, ...shared }],
      })),
      { reasoning_details: [{ type: 'reasoning.encrypted', id, data: signer.sign({ id }), ...shared }] },
    ];
  },
};

export const deepseek: ChatProfile = {
  rules: [
    ...PAIRING_RULES,
    {
      name: 'missing-reasoning-content',
      isNegotiated: true,
      source: { docs: 'https://api-docs.deepseek.com/zh-cn/guides/thinking_mode/' },
      *findViolations({ body }) {
        // Each assistant message of a turn with a call needs the field, in all later requests. It may be empty.
        let turnIndex = 0;
        const turns = Map.groupBy<number, any>(body.messages, ({ role }) =>
          role === 'user' ? ++turnIndex : turnIndex,
        );
        for (const turn of turns.values().filter((messages) => messages.flatMap(listCallIds).length))
          if (turn.some((message) => message.role === 'assistant' && message.reasoning_content == null))
            yield {
              message: 'The `reasoning_content` in the thinking mode must be passed back to the API.',
              code: 'invalid_request_error',
            };
      },
    },
  ],
  overflow: {
    source: { report: 'https://github.com/RooCodeInc/Roo-Code/issues/1767' },
    describe: (tokenCount, limit) => ({
      message: `This model's maximum context length is ${limit} tokens. However, you requested ${tokenCount} tokens (${tokenCount} in the messages, 0 in the completion). Please reduce the length of the messages or completion.`,
      code: 'invalid_request_error',
    }),
  },
  encodeReasoning: (text) => splitInHalf(text).map((reasoning_content) => ({ reasoning_content })),
};
