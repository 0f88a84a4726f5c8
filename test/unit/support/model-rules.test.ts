import { describe, expect, test } from 'vitest';
import { getBinding, listBlocks } from '../../support/model/anthropic-prompt.ts';
import { listPrefixBreaks } from '../../support/model/prefix.ts';
import {
  findViolation,
  PROVIDER_NAMES,
  PROVIDERS,
  type ProviderName,
} from '../../support/model/providers.ts';
import { createDigest, createSigner } from '../../support/model/signer.ts';

/** Changes a valid request so that it violates one rule. */
type Mutations = Record<string, (body: any) => unknown>;

const signer = createSigner();
const FOREIGN_SIGNATURE = createSigner().sign({ thinking: createDigest('') });
const CALL_ID = 'abcdefghi';
const createSchema = () => ({ type: 'object', properties: { query: { type: 'string' } } });
const findRule = (provider: ProviderName, body: object, headers = {}) =>
  findViolation(PROVIDERS[provider], { body, headers, signer })?.rule;

/** Has the messages user, call, result, assistant, user, assistant, user. Each reply starts with signed thinking. */
function createAnthropicBody(): any {
  const body = {
    tools: [{ name: 'find', input_schema: createSchema() }],
    system: 'Be brief.',
    messages: [{ role: 'user', content: 'Hello' }] as object[],
  };
  for (const [block, content] of [
    [
      { type: 'tool_use', id: CALL_ID, name: 'find', input: {} },
      [{ type: 'tool_result', tool_use_id: CALL_ID }],
    ],
    [{ type: 'text', text: 'Found.' }, 'Thanks'],
    [{ type: 'text', text: 'Welcome.' }, 'Bye'],
  ]) {
    const signature = signer.sign({ ...getBinding(body, listBlocks(body)), thinking: createDigest('') });
    const thinking = { type: 'thinking', thinking: '', signature };
    body.messages.push({ role: 'assistant', content: [thinking, block] }, { role: 'user', content });
  }
  return body;
}

const createResponsesBody = (): any => ({
  store: false,
  tools: [{ type: 'function', name: 'find', parameters: createSchema() }],
  input: [
    { role: 'user', content: 'Hello' },
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: signer.sign({}) },
    { type: 'function_call', call_id: CALL_ID, name: 'find', arguments: '{}' },
    { type: 'function_call_output', call_id: CALL_ID, output: 'ok' },
  ],
});

const createGeminiBody = (): any => ({
  tools: [{ functionDeclarations: [{ name: 'find', parameters: createSchema() }] }],
  contents: [
    { role: 'user', parts: [{ text: 'Hello' }] },
    {
      role: 'model',
      parts: [{ functionCall: { name: 'find', args: {} }, thoughtSignature: signer.sign({}) }],
    },
    { role: 'user', parts: [{ functionResponse: { name: 'find', response: {} } }] },
  ],
});

const createChatBody = (reasoningFields: object = {}): any => ({
  tools: [{ type: 'function', function: { name: 'find', parameters: createSchema() } }],
  messages: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Hello' },
    { role: 'assistant', tool_calls: [{ id: CALL_ID, function: { name: 'find' } }], ...reasoningFields },
    { role: 'tool', tool_call_id: CALL_ID, content: 'ok' },
  ],
});

const getFunction = ({ tools: [tool] }: any) => tool.function ?? tool;
const setChatCallId = ({ messages }: any, id: string) =>
  (messages[2].tool_calls[0].id = messages[3].tool_call_id = id);

const OPENAI_TOOLS: Mutations = {
  'tool-count': (body) => (body.tools = Array(129).fill(body.tools[0])),
  'tool-name': (body) => (getFunction(body).name = 'a.b'),
  'tool-name-length': (body) => (getFunction(body).name = 'a'.repeat(65)),
  'top-level-union': (body) => (getFunction(body).parameters.anyOf = []),
  'array-without-items': (body) => (getFunction(body).parameters.properties.query.type = 'array'),
  'strict-optional-property': (body) => (getFunction(body).strict = true),
};
const PAIRING: Mutations = {
  'call-without-result': ({ messages }) => messages.pop(),
  'result-without-call': ({ messages }) => messages.splice(2, 1),
};
const OPENAI_CHAT: Mutations = {
  ...OPENAI_TOOLS,
  ...PAIRING,
  'call-id-length': (body) => setChatCallId(body, 'a'.repeat(41)),
};
const ROLE_ORDER: Mutations = {
  'last-role': ({ messages }) => messages.push({ role: 'assistant', content: 'Found.' }),
  'role-order': ({ messages }) => messages.push({ role: 'user', content: 'Stop' }),
};
const ALTERNATING: Mutations = {
  'alternating-roles': ({ messages }) => messages.splice(1, 0, messages[1]),
};
const REASONING_CONTENT: Mutations = {
  'unknown-field': ({ messages }) => (messages[2].reasoning_content = 'Hm.'),
};

const CASES: Record<ProviderName, [createBody: () => any, mutations: Mutations]> = {
  anthropic: [
    createAnthropicBody,
    {
      'tool-name': ({ tools }) => (tools[0].name = 'a.b'),
      'duplicate-tool-name': ({ tools }) => tools.push(tools[0]),
      'top-level-union': ({ tools }) => (tools[0].input_schema.oneOf = []),
      'property-name': ({ tools }) => (tools[0].input_schema.properties['ids[]'] = {}),
      'empty-message': ({ messages }) => (messages[6].content = []),
      'blank-text': ({ messages }) => (messages[6].content = '\n'),
      'last-role': ({ messages }) => messages.pop(),
      'unknown-field': ({ messages }) => (messages[1].content[0].cache_control = { type: 'ephemeral' }),
      'cache-breakpoint-count': (body) =>
        (body.system = Array.from({ length: 5 }, () => ({ type: 'text', text: 'a', cache_control: {} }))),
      'call-id-format': ({ messages }) => (messages[1].content[1].id = 'functions.find:0'),
      'duplicate-call-id': ({ messages }) => messages.push(messages[1], messages[2]),
      'call-without-result': ({ messages }) => messages[2].content.unshift({ type: 'text', text: 'Wait' }),
      'result-without-call': ({ messages }) => messages[1].content.pop(),
      'thinking-signature': ({ messages }) => (messages[1].content[0].signature = FOREIGN_SIGNATURE),
      'thinking-prefix': (body) => (body.system += ' The page is /cart.'),
    },
  ],
  openai: [
    createResponsesBody,
    {
      ...OPENAI_TOOLS,
      'unknown-field': ({ input }) => (input[2].parsed_arguments = {}),
      'call-id-length': ({ input }) => (input[2].call_id = input[3].call_id = 'a'.repeat(65)),
      'call-without-result': ({ input }) => input.pop(),
      'result-without-call': ({ input }) => input.splice(1, 2),
      'item-not-stored': ({ input }) => delete input[1].encrypted_content,
      'encrypted-reasoning': ({ input }) => (input[1].encrypted_content = FOREIGN_SIGNATURE),
      'reasoning-without-output': ({ input }) => input.splice(2, 2, input[0]),
    },
  ],
  google: [
    createGeminiBody,
    {
      'tool-count': (body) => (body.tools = Array(513).fill(body.tools[0])),
      'tool-name': ({ tools }) => (tools[0].functionDeclarations[0].name = '2fa'),
      'unknown-schema-field': ({ tools }) => (tools[0].functionDeclarations[0].parameters.const = {}),
      'empty-message': ({ contents }) => (contents[0].parts = []),
      'role-before-call': ({ contents }) => contents.shift(),
      'result-count': ({ contents }) => contents.pop(),
      'missing-signature': ({ contents }) => delete contents[1].parts[0].thoughtSignature,
      'corrupted-signature': ({ contents }) => (contents[1].parts[0].thoughtSignature = FOREIGN_SIGNATURE),
    },
  ],
  compatible: [createChatBody, { ...OPENAI_CHAT, ...ROLE_ORDER, ...ALTERNATING }],
  'openai-chat': [createChatBody, OPENAI_CHAT],
  mistral: [
    createChatBody,
    {
      ...ROLE_ORDER,
      ...REASONING_CONTENT,
      'stream-options': (body) => (body.stream_options = { include_usage: true }),
      'result-count': ({ messages }) => messages.push(messages[3]),
      'empty-message': ({ messages }) => messages.splice(2, 0, { role: 'assistant', content: '' }),
      'call-id-format': (body) => setChatCallId(body, 'call_1234'),
      'tool-name': ({ messages }) => (messages[2].tool_calls[0].function.name = 'a.b'),
    },
  ],
  cerebras: [() => createChatBody({ reasoning: 'Hm.' }), { ...PAIRING, ...REASONING_CONTENT }],
  alternating: [createChatBody, ALTERNATING],
  openrouter: [
    () => createChatBody({ reasoning_details: [{ type: 'reasoning.encrypted', data: signer.sign({}) }] }),
    {
      ...PAIRING,
      'missing-reasoning-details': ({ messages }) => delete messages[2].reasoning_details,
      'corrupted-signature': ({ messages }) => (messages[2].reasoning_details[0].data = FOREIGN_SIGNATURE),
    },
  ],
  deepseek: [
    () => createChatBody({ reasoning_content: '' }),
    { ...PAIRING, 'missing-reasoning-content': ({ messages }) => delete messages[2].reasoning_content },
  ],
};

describe.each(PROVIDER_NAMES)('the %s mock', (provider) => {
  const [createBody, mutations] = CASES[provider];

  test('accepts a valid request', () => expect(findRule(provider, createBody())).toBeUndefined());

  test.each(PROVIDERS[provider].rules.map(({ name }) => name))('rejects a violation of %s', (rule) => {
    const body = createBody();
    mutations[rule](body);
    expect(findRule(provider, body)).toBe(rule);
  });
});

test.each<[string, (body: any) => unknown, string | undefined]>([
  ['a changed tool', ({ tools }) => (tools[0].description = 'Finds.'), 'thinking-prefix'],
  ['a rewritten result', ({ messages }) => (messages[2].content[0].content = 'late'), 'thinking-prefix'],
  ['trimmed messages', ({ messages }) => messages.splice(0, 4), 'thinking-prefix'],
  ['thinking removed from between others', ({ messages }) => messages[3].content.shift(), 'thinking-prefix'],
  ['edited thinking', ({ messages }) => (messages[1].content[0].thinking = 'Hm.'), 'thinking-signature'],
  ['the oldest thinking removed', ({ messages }) => messages[1].content.shift(), undefined],
  ['a moved cache breakpoint', ({ messages }) => (messages[2].content[0].cache_control = {}), undefined],
  ['a change after the last thinking', ({ messages }) => (messages[6].content = 'More'), undefined],
])('Anthropic’s prefix check, with %s', (_, mutate, expectedRule) => {
  const body = createAnthropicBody();
  mutate(body);
  expect(findRule('anthropic', body)).toBe(expectedRule);
});

test('`drop_block` waives Anthropic’s prefix check only with its beta header', () => {
  const thinking = { block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  const body = { ...createAnthropicBody(), system: 'Changed.', thinking };
  expect(findRule('anthropic', body)).toBe('thinking-prefix');
  expect(
    findRule('anthropic', body, { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' }),
  ).toBeUndefined();
});

test('Gemini needs no signature on a call of an earlier turn', () => {
  const body = createGeminiBody();
  delete body.contents[1].parts[0].thoughtSignature;
  body.contents.push({ role: 'model', parts: [{ text: 'Found.' }] }, body.contents[0]);
  expect(findRule('google', body)).toBeUndefined();
});

test('`listPrefixBreaks` reports a changed block, and not an appended one', () => {
  const prompts = [['a'], ['a', 'b'], ['a', 'c', 'd']].map((contents) =>
    PROVIDERS.compatible.readPrompt({ messages: contents.map((content) => ({ role: 'user', content })) }),
  );
  expect(listPrefixBreaks(prompts)).toMatchObject([{ index: 2 }]);
});
