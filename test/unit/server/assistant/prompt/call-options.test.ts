import type { LanguageModelV4Message } from '@ai-sdk/provider';
import { expect, test } from 'vitest';
import { normalizeToolCallIds } from '../../../../../server/assistant/prompt/call-ids.ts';
import { createMemoryConversation, MODELS } from './memory-conversation.ts';

const providerMetadata = { any: { signature: 'signed' } };
const listParts = (messages: LanguageModelV4Message[]): any[] =>
  messages.flatMap(({ content }): any => content);

/** Makes a turn whose reply has the reasoning `text`. Returns the reasoning that its request replayed. */
function runTurn(conversation: ReturnType<typeof createMemoryConversation>, text: string): string[] {
  conversation.send('Hi');
  const { messages } = conversation.request([
    { type: 'reasoning', text, providerMetadata },
    { type: 'text', text: 'Done.' },
  ]);
  return listParts(messages).flatMap((part) => (part.type === 'reasoning' ? part.text : []));
}

const GATEWAY_CLAUDE = {
  id: 'gateway',
  fingerprint: 'gateway',
  config: { provider: 'compatible', name: 'anthropic/claude-opus' },
} as const;

test.each([
  ['instructions', MODELS.claude, { instructions: 'Be terse.' }, []],
  ['tools', MODELS.claude, { tools: [{ type: 'function', name: 'order', inputSchema: {} }] }, []],
  ['instructions', GATEWAY_CLAUDE, { instructions: 'Be terse.' }, []],
  ['page', MODELS.claude, { pageState: { url: '/next' } }, ['1', '2']],
  ['instructions', MODELS.gpt, { instructions: 'Be terse.' }, ['1', '2']],
  ['model', MODELS.gpt, { model: MODELS.local }, []],
])(
  'after a change of the %s, %j is sent only the reasoning that it accepts',
  (_, model, change, expected) => {
    const conversation = createMemoryConversation();
    conversation.state.model = model;
    runTurn(conversation, '1');
    expect(runTurn(conversation, '2')).toEqual(['1']);
    Object.assign(conversation.state, change);
    expect(runTurn(conversation, '3')).toEqual(expected);
    expect(runTurn(conversation, '4')).toEqual([...expected, '3']);
  },
);

test('a model gets its own call ids and signatures back, and another model gets 9 alphanumerics', () => {
  const conversation = createMemoryConversation();
  conversation.send('Hi');
  const part = conversation.addCall('functions.order:0', { state: 'succeeded' });
  conversation.request(normalizeToolCallIds([{ ...part, providerMetadata }], []));
  const listCallParts = () => listParts(conversation.request([]).messages.slice(1));
  expect(listCallParts()).toMatchObject([
    { toolCallId: 'functions.order:0', providerOptions: providerMetadata },
    { toolCallId: 'functions.order:0' },
  ]);

  conversation.state.model = MODELS.gpt;
  const [call, result] = listCallParts();
  expect(call).toMatchObject({
    toolCallId: expect.stringMatching(/^[a-zA-Z\d]{9}$/),
    providerOptions: undefined,
  });
  expect(result.toolCallId).toBe(call.toolCallId);
  expect(listCallParts()).toEqual([call, result]);
});

test('Anthropic gets breakpoints at the system prompt and the ends of two requests, and OpenAI a cache key', () => {
  const conversation = createMemoryConversation();
  conversation.state.model = MODELS.claude;
  for (const text of ['1', '2']) runTurn(conversation, text);
  conversation.send('Hi');
  const { prompt } = conversation.request([]).options;
  expect(prompt.flatMap(({ providerOptions }, index) => (providerOptions ? index : []))).toEqual([0, 3, 5]);
  conversation.state.model = MODELS.gpt;
  expect(conversation.request().options.providerOptions).toEqual({
    openai: { store: false, promptCacheKey: 'key' },
  });
});
