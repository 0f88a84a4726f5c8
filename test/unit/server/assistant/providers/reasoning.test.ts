import type { LanguageModelV4Message } from '@ai-sdk/provider';
import { describe, expect, test } from 'vitest';
import type { ModelReply } from '../../../../../server/assistant/providers/stream-reply.ts';
import { joinTextParts } from '../../../../../server/conversations/entries.ts';
import { createChatResponse, createProviderStub, QUESTION } from './provider-stub.ts';

const CALL = { id: 'call_1', type: 'function', function: { name: 'look_up', arguments: '{}' } };
const CALL_DELTA = { tool_calls: [{ index: 0, ...CALL }] };
const FOREIGN_REPLY: ModelReply = { parts: [{ type: 'tool', id: 'call_1', name: 'look_up', input: '{}' }] };
const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';

/** The prompt that follows `reply`, after its parts were stored as JSON. */
function buildPrompt(reply: ModelReply): LanguageModelV4Message[] {
  const parts: ModelReply['parts'] = JSON.parse(JSON.stringify(reply.parts));
  const content = parts.map(({ providerMetadata: providerOptions, ...part }) =>
    part.type === 'tool'
      ? { type: 'tool-call' as const, toolCallId: part.id, toolName: part.name, input: {}, providerOptions }
      : { ...part, providerOptions },
  );
  return [QUESTION, { role: 'assistant', content }];
}

const createRejection = (message: string, fields: object = {}): Response =>
  Response.json({ error: { message, ...fields } }, { status: 400 });

const THINKING_CHUNK = { type: 'thinking', thinking: [{ type: 'text', text: 'Plan' }] };
const createDetailDelta = (detail: object) => ({ reasoning_details: [{ index: 0, ...detail }] });
const GEMINI_SIGNATURE = { extra_content: { google: { thought_signature: 'signed' } } };

test.each([
  [
    'DeepSeek',
    [{ reasoning_content: 'Pl' }, { reasoning_content: 'an' }, CALL_DELTA],
    { reasoning_content: 'Plan' },
  ],
  ['Groq', [{ reasoning: 'Plan' }, CALL_DELTA], { reasoning: 'Plan' }],
  [
    'Mistral',
    [{ content: [THINKING_CHUNK] }, { content: 'One moment.' }, CALL_DELTA],
    { content: [THINKING_CHUNK, { type: 'text', text: 'One moment.' }] },
  ],
  ['a model with think tags', [{ content: '<think>Plan</think>' }, CALL_DELTA], {}],
  [
    'Gemini',
    [{ tool_calls: [{ ...CALL, ...GEMINI_SIGNATURE }] }],
    { tool_calls: [{ ...CALL, ...GEMINI_SIGNATURE }] },
  ],
  [
    'OpenRouter, in fragments',
    [
      {
        reasoning: 'Pl',
        ...createDetailDelta({ type: 'reasoning.text', text: 'Pl', signature: '', format: 'v1' }),
      },
      { reasoning: 'an', ...createDetailDelta({ type: 'reasoning.text', text: 'an' }) },
      createDetailDelta({ type: 'reasoning.text', signature: 'first' }),
      createDetailDelta({ type: 'reasoning.text', text: 'More', signature: 'second' }),
      CALL_DELTA,
    ],
    {
      reasoning_details: [
        { index: 0, type: 'reasoning.text', text: 'Plan', signature: 'first', format: 'v1' },
        { index: 0, type: 'reasoning.text', text: 'More', signature: 'second' },
      ],
    },
  ],
  [
    'OpenRouter, encrypted',
    [CALL_DELTA, ...['a', 'b'].map((data) => createDetailDelta({ type: 'reasoning.encrypted', data }))],
    { reasoning_details: ['a', 'b'].map((data) => ({ index: 0, type: 'reasoning.encrypted', data })) },
  ],
])(
  'the reasoning of %s is replayed only in the form in which it arrived',
  async (_, deltas, expectedFields) => {
    const stub = await createProviderStub();
    stub.responses.push(createChatResponse(deltas, 'tool_calls'));
    const reply = await stub.fetchReply();
    await stub.fetchReply(buildPrompt(reply));
    expect(joinTextParts(reply.parts)).not.toContain('Plan');
    expect(stub.requests[1].messages[1]).toEqual({
      role: 'assistant',
      content: null,
      tool_calls: [CALL],
      ...expectedFields,
    });
  },
);

test('Gemini 3 gets a placeholder signature for another provider’s call', async () => {
  const stub = await createProviderStub('google', 'gemini-3-pro-preview');
  await stub.fetchReply(buildPrompt(FOREIGN_REPLY));
  expect(stub.requests[0].contents[1].parts[0].thoughtSignature).toBe(PLACEHOLDER_SIGNATURE);
});

test('OpenAI is asked for encrypted reasoning by a known model, and by an alias that has sent reasoning', async () => {
  const [known, alias] = [
    await createProviderStub('openai', 'gpt-5'),
    await createProviderStub('openai', 'alias'),
  ];
  const providerMetadata = { openai: { itemId: 'rs_1', reasoningEncryptedContent: null } };
  await known.fetchReply();
  await alias.fetchReply();
  await alias.fetchReply(
    buildPrompt({ parts: [{ type: 'reasoning', text: '', providerMetadata }, ...FOREIGN_REPLY.parts] }),
  );
  const expected = ['reasoning.encrypted_content'];
  expect([...known.requests, ...alias.requests].map(({ include }) => include)).toEqual([
    expected,
    undefined,
    expected,
  ]);
  expect(alias.requests[1].input).not.toContainEqual(expect.objectContaining({ type: 'reasoning' }));
});

describe('a rejection that names a field', () => {
  const createReasonedReply = (replay: Record<string, any>): ModelReply => ({
    parts: [
      { type: 'reasoning', text: 'Plan', providerMetadata: { reasoningReplay: replay } },
      ...FOREIGN_REPLY.parts,
    ],
  });
  const MISSING_SIGNATURE = 'Function call is missing a thought_signature in functionCall parts.';
  const getReply = (request: any) => request.messages[1];

  test.each<[string, ModelReply, object, (request: any) => unknown, unknown]>([
    [
      'The `reasoning_content` in the thinking mode must be passed back to the API.',
      FOREIGN_REPLY,
      {},
      (request) => getReply(request).reasoning_content,
      ' ',
    ],
    [
      MISSING_SIGNATURE,
      FOREIGN_REPLY,
      {},
      (request) => getReply(request).tool_calls[0].extra_content?.google.thought_signature,
      PLACEHOLDER_SIGNATURE,
    ],
    [
      'Provider returned error',
      FOREIGN_REPLY,
      { metadata: { raw: MISSING_SIGNATURE, provider_name: 'Google' } },
      (request) => getReply(request).reasoning_details?.[0].data,
      PLACEHOLDER_SIGNATURE,
    ],
    [
      "property 'reasoning' is unsupported",
      createReasonedReply({ field: 'reasoning' }),
      {},
      (request) => getReply(request).reasoning,
      undefined,
    ],
    [
      'thinking chunks are not supported by this model',
      createReasonedReply({ field: 'content' }),
      {},
      (request) => getReply(request).content,
      '',
    ],
    [
      'Extra inputs are not permitted: stream_options',
      FOREIGN_REPLY,
      {},
      (request) => request.stream_options,
      undefined,
    ],
    [
      "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
      FOREIGN_REPLY,
      {},
      (request) => [request.max_tokens, request.max_completion_tokens],
      [undefined, 100],
    ],
  ])('adjusts this request and later ones: %s', async (message, reply, errorFields, getField, expected) => {
    const stub = await createProviderStub();
    stub.responses.push(createRejection(message, errorFields));
    expect((await stub.fetchReply(buildPrompt(reply))).error).toBeUndefined();
    await stub.fetchReply(buildPrompt(reply));
    expect(getField(stub.requests[0])).not.toEqual(expected);
    expect(stub.requests.slice(1).map(getField)).toEqual([expected, expected]);
  });

  test('adjusts only this request if a signature is invalid', async () => {
    const stub = await createProviderStub();
    const details = [{ type: 'reasoning.encrypted', data: 'signed' }];
    const prompt = buildPrompt(createReasonedReply({ field: 'reasoning_details', details }));
    stub.responses.push(createRejection('Invalid `signature` in `thinking` block'));
    await stub.fetchReply(prompt);
    await stub.fetchReply(prompt);
    expect(stub.requests.map((request) => getReply(request).reasoning_details)).toEqual([
      details,
      undefined,
      details,
    ]);
  });

  test('is retried once, and forgotten if the adjustment does not help', async () => {
    const stub = await createProviderStub();
    stub.responses.push(...[1, 2].map(() => createRejection('Invalid message: "stream_options"')));
    expect((await stub.fetchReply()).error).toMatchObject({
      statusCode: 400,
      message: expect.stringContaining('Invalid message'),
    });
    await stub.fetchReply();
    expect(stub.requests.map((request) => 'stream_options' in request)).toEqual([true, false, true]);
  });
});

describe('a reply with only a closing tag', () => {
  /** `streamContent` returns the listener's events and the stored answer. */
  async function createStreamer() {
    const stub = await createProviderStub();
    async function streamContent(requester: string, deltas: string[], finishReason?: string) {
      const events: string[] = [];
      stub.responses.push(
        createChatResponse(
          deltas.map((content) => ({ content })),
          finishReason,
        ),
      );
      const listener = {
        onText: (text: string) => events.push(text),
        onRetract: () => events.push('retract'),
      };
      const { parts } = await stub.fetchReply(undefined, { listener, requester });
      return [events, joinTextParts(parts)];
    }
    return streamContent;
  }
  const TAGGED = ['Plan', '</think>', 'Answer'];

  test('withholds the later text of its requester until that tag', async () => {
    const streamContent = await createStreamer();
    expect(await streamContent('a', TAGGED)).toEqual([['Plan', 'retract', 'Answer'], 'Answer']);
    // A reply without text, such as a tool call, is no evidence.
    await streamContent('a', ['\n']);
    expect(await streamContent('a', TAGGED)).toEqual([['Answer'], 'Answer']);
    expect(await streamContent('a', ['Plan'], 'length')).toEqual([[], '']);
    // A complete reply without the tag is an answer, and ends the withholding.
    expect(await streamContent('a', ['Three'])).toEqual([[], 'Three']);
    expect(await streamContent('a', ['Four'])).toEqual([['Four'], 'Four']);
  });

  test('does not withhold or discard the text of another requester', async () => {
    const streamContent = await createStreamer();
    await streamContent('a', TAGGED);
    await streamContent('a', TAGGED);
    expect(await streamContent('b', ['Half'], 'length')).toEqual([['Half'], 'Half']);
  });

  test('applies to all once most requesters got one, whatever a single requester gets', async () => {
    const streamContent = await createStreamer();
    await streamContent('a', TAGGED);
    await streamContent('b', TAGGED);
    await streamContent('c', ['Untagged']);
    await streamContent('c', ['Untagged']);
    expect(await streamContent('d', TAGGED)).toEqual([['Answer'], 'Answer']);
  });
});
