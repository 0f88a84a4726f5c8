import { expect, test } from 'vitest';
import { createModelClient } from '../../../../../server/assistant/providers/clients.ts';
import { copySnapshot } from '../../../../../server/catalog/snapshot.ts';
import { testModel } from '../../../../../server/features/settings/test-model.ts';
import { createChatResponse, createEventResponse } from '../../assistant/providers/provider-stub.ts';

const API_KEY = 'sk-model-key';

const createCall = (name = 'get_test_code', args = '{"test":"connection"}'): Response =>
  createChatResponse(
    [{ tool_calls: [{ index: 0, id: 'call_1', function: { name, arguments: args } }] }],
    'tool_calls',
  );
const createText = (content: string, finishReason?: string): Response =>
  createChatResponse([{ content }], finishReason);

function runModelTest(responses: Response[]) {
  const fetch = async (): Promise<Response> => responses.shift()!;
  const config = {
    provider: 'compatible',
    name: 'stub',
    baseURL: 'http://model.invalid',
    apiKey: API_KEY,
    fetch,
  } as const;
  const model = {
    id: 'compatible:stub',
    fingerprint: 'stub',
    config,
    getClient: () => createModelClient(config),
  };
  return testModel(model, copySnapshot().settings);
}

test.each([
  ['tool_call', 'did not call the tool', [createText('The code is 1.')]],
  ['tool_call', 'was not offered', [createCall('other')]],
  ['tool_call', 'not valid JSON', [createCall(undefined, '{"test":')]],
  ['tool_call', 'limits.outputTokens', [createText('<think>Well', 'length')]],
  ['tool_call', 'refused', [createText('', 'content_filter')]],
  ['tool_result', 'made another call', [createCall(), createCall()]],
  ['tool_result', 'was empty', [createCall(), createText('<think>Well</think>')]],
  [
    'tool_result',
    'in its stream. Bad key •',
    [createCall(), createEventResponse({ error: { message: `Bad key ${API_KEY}` } })],
  ],
  [
    'second_turn',
    'starts a new turn. The provider answered HTTP 400. {"detail":"Roles must alternate for •',
    [
      createCall(),
      createText('4721'),
      Response.json({ detail: `Roles must alternate for ${API_KEY}` }, { status: 400 }),
    ],
  ],
])('the stage %s fails with "%s"', async (failedStage, expectedText, responses) => {
  const result = await runModelTest(responses);
  expect(result).toEqual({ ok: false, failedStage, message: expect.stringContaining(expectedText) });
  expect(result.message).not.toContain(API_KEY);
});

test.each([
  ['It is 4721.', 'used the result'],
  ['Done.', 'may not see results'],
])('a model that answers %j passes, with "%s"', async (answer, expectedText) => {
  expect(await runModelTest([createCall(), createText(answer), createText(answer)])).toEqual({
    ok: true,
    message: expect.stringContaining(expectedText),
  });
});
