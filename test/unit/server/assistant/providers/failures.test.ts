import { APICallError } from '@ai-sdk/provider';
import { expect, test } from 'vitest';
import { createModelClient, type Provider } from '../../../../../server/assistant/providers/clients.ts';
import {
  classifyFailure,
  describeModelFailure,
  getRetryAfterMs,
  isServiceWideFailure,
} from '../../../../../server/assistant/providers/failures.ts';
import { createEventResponse, createProviderStub, QUESTION } from './provider-stub.ts';

const wrapError = (message: string, fields: object = {}) => ({ error: { message, ...fields } });
const createApiError = (statusCode?: number, responseBody = '', responseHeaders = {}) =>
  new APICallError({
    message: '',
    url: '',
    requestBodyValues: {},
    statusCode,
    responseBody,
    responseHeaders,
  });

const OPENAI_OVERFLOW = {
  type: 'invalid_request_error',
  code: 'context_length_exceeded',
  message: 'Your input exceeds the context window of this model. Please adjust your input and try again.',
  param: 'input',
};
const GEMINI_OVERFLOW = wrapError(
  'The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).',
  { code: 400, status: 'INVALID_ARGUMENT' },
);
const ANTHROPIC_OVERFLOW = {
  type: 'error',
  ...wrapError('prompt is too long: 213462 tokens > 200000 maximum', { type: 'invalid_request_error' }),
};

test.each<[string, Provider, number, unknown]>([
  ['OpenAI', 'openai', 400, { error: OPENAI_OVERFLOW }],
  [
    'OpenAI, for more than a minute’s tokens',
    'openai',
    429,
    wrapError(
      'Request too large for gpt-5 in organization org-1 on tokens per min (TPM): Limit 30000, Requested 36055.',
      { type: 'tokens', code: 'rate_limit_exceeded' },
    ),
  ],
  ['Anthropic', 'anthropic', 400, ANTHROPIC_OVERFLOW],
  [
    'Anthropic, by size',
    'anthropic',
    413,
    { type: 'error', ...wrapError('Too big', { type: 'request_too_large' }) },
  ],
  ['Gemini', 'google', 400, GEMINI_OVERFLOW],
  ['Gemini’s compatible endpoint', 'compatible', 400, [GEMINI_OVERFLOW]],
  ['llama.cpp', 'compatible', 400, wrapError('Too long', { code: 400, type: 'exceed_context_size_error' })],
  [
    'llama.cpp, with status 500',
    'compatible',
    500,
    wrapError('Context size has been exceeded.', { code: 500 }),
  ],
  [
    'vLLM',
    'compatible',
    400,
    { object: 'error', message: "This model's maximum context length is 4096 tokens." },
  ],
  ['Ollama', 'compatible', 400, { error: 'the input length exceeds the context length' }],
  [
    'Mistral',
    'compatible',
    400,
    { message: 'Prompt contains 40000 tokens, too large for model with 32768 maximum context length' },
  ],
  ['Cerebras', 'compatible', 400, { message: 'Please reduce the length of the messages or completion.' }],
  [
    'OpenRouter',
    'compatible',
    400,
    wrapError("This endpoint's maximum context length is 8192 tokens.", { code: 400 }),
  ],
  [
    'OpenRouter’s upstream',
    'compatible',
    400,
    wrapError('Provider returned error', { metadata: { raw: JSON.stringify(ANTHROPIC_OVERFLOW) } }),
  ],
])('the overflow response of %s is recognised, and not retried', async (_, provider, status, body) => {
  const stub = await createProviderStub(provider);
  stub.responses.push(Response.json(body, { status }));
  expect(await stub.fetchReply()).toMatchObject({ isContextOverflow: true });
  expect(stub.requests).toHaveLength(1);
});

test.each<[Provider, object]>([
  ['openai', { type: 'error', sequence_number: 1, error: OPENAI_OVERFLOW }],
  ['anthropic', ANTHROPIC_OVERFLOW],
  ['google', GEMINI_OVERFLOW],
  ['compatible', wrapError('the request exceeds the available context size', { code: 400 })],
  ['compatible', { error: 'the input length exceeds the context length' }],
])('an overflow event in a stream of %s is recognised: %j', async (provider, event) => {
  const stub = await createProviderStub(provider);
  stub.responses.push(createEventResponse(event));
  expect(await stub.fetchReply()).toMatchObject({ isContextOverflow: true });
});

test.each([
  ...[undefined, 401, 402, 404, 408, 429, 500, 529].map((status) => [
    `status ${status}`,
    createApiError(status),
  ]),
  ['a rate limit on tokens', createApiError(429, 'Please reduce the length of the messages, or wait.')],
  ['an empty balance', createApiError(400, 'Your credit balance is too low to access the API.')],
  ['an error event', { message: 'Upstream error', code: 502 }],
  ['an unknown host', Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' })],
])('%s means that the model is unavailable', (_, error) => {
  expect(classifyFailure(error)).toBe('unavailable');
});

test.each([
  ...[400, 403, 422].map((status) => [`status ${status}`, createApiError(status)]),
  ['an error event with a status', { message: 'Flagged', code: 403 }],
  ['an error event with a type', { message: 'Bad tool', type: 'invalid_request_error' }],
])('%s concerns only one request', (_, error) => {
  expect(classifyFailure(error)).toBe('request');
});

test('only a failure that no prompt can cause is service-wide', () => {
  const statuses = [undefined, 200, 400, 401, 408, 429, 500, 503, 504];
  expect(statuses.filter((status) => isServiceWideFailure(createApiError(status)))).toEqual([
    undefined,
    401,
    429,
    503,
  ]);
  expect(isServiceWideFailure(Object.assign(new Error('connect'), { syscall: 'connect' }))).toBe(true);
  expect(isServiceWideFailure({ message: 'Failed to parse the tool call' })).toBe(false);
});

test('a Retry-After date beyond the limit prevents a retry', async () => {
  const headers = { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() };
  const stub = await createProviderStub();
  stub.responses.push(Response.json(wrapError('Slow down'), { status: 429, headers }));
  const { error } = await stub.fetchReply();
  expect(stub.requests).toHaveLength(1);
  expect(getRetryAfterMs(error)).toBeGreaterThan(3_000_000);
});

test('a model without a key sends nothing, so the SDK can’t add a key from the process environment', async () => {
  const urls: unknown[] = [];
  const client = await createModelClient({
    provider: 'openai',
    name: 'stub',
    fetch: async (url) => Response.json(urls.push(url)),
  });
  const failure = await client.doStream({ prompt: [QUESTION] }).then(undefined, describeModelFailure);
  expect(failure).toBe('No API key is set for openai:stub.');
  expect(urls).toEqual([]);
});
