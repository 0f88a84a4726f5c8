import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { MAX_WAITING_CALLS } from '../../../../protocol/limits.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { writeChunk } from '../../../support/model.ts';
import { waitUntil } from '../../../support/wait.ts';

const abilities = [createAbility('clear', { permission: 'read' })];
const createToolCallDelta = (args: string) => ({
  tool_calls: [{ index: 0, id: 'a', type: 'function', function: { name: 'clear', arguments: args } }],
});

const createFinishingHandler = (finishReason: string, delta: object) => (_, response) => {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  writeChunk(response, delta);
  writeChunk(response, {}, finishReason);
  response.end('data: [DONE]\n\n');
};

test.each([
  ['length', 'before its arguments', createToolCallDelta(''), 'truncated_call'],
  ['length', 'within its arguments', createToolCallDelta('{"only":'), 'truncated_call'],
  ['length', 'after its arguments', createToolCallDelta('{}'), 'truncated_call'],
  ['length', 'during reasoning', { reasoning_content: 'First' }, 'truncated_call'],
  ['content_filter', 'before its arguments', createToolCallDelta(''), 'refused'],
])('finish_reason %s drops a call %s, and adds a notice', async (finishReason, _, delta, code) => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities });
  model.enqueueReplies(createFinishingHandler(finishReason, delta));
  await visitor.send('Clear the old ones');
  await visitor.waitForNotice(code);
  expect(visitor.getCalls()).toEqual([]);

  await visitor.sendCommand('retry');
  await visitor.waitForReply('Done.');
  expect(model.requests[1].messages.map(({ role }) => role)).toEqual(['system', 'user']);
});

test('a truncated text is kept and marked, and Continue asks for the rest', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit();
  model.enqueueReplies(createFinishingHandler('length', { content: 'The first half' }), 'and the second.');
  await visitor.send('Explain');
  await visitor.waitForNotice('truncated');
  await visitor.sendCommand('retry');
  await visitor.waitForReply('and the second.');
  expect(visitor.getMessageTexts()).toEqual(['Explain', 'The first half', 'and the second.']);
  expect(model.requests[1].messages.slice(2)).toMatchObject([
    { role: 'assistant', content: 'The first half' },
    { role: 'user', content: expect.stringContaining('Continue it') },
  ]);
});

test('a new message after a truncated text is not a request to continue', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit();
  model.enqueueReplies(createFinishingHandler('length', { content: 'The first half' }));
  await visitor.send('Explain');
  await visitor.waitForNotice('truncated');
  await visitor.send('Never mind');
  await visitor.waitForReply('Done.');
  expect(JSON.stringify(model.requests[1])).not.toContain('Continue it');
});

test('a stream that never ends is aborted at the reply deadline', async () => {
  const { model, server, visit } = await startAssistant({ timing: { modelDeadlineMs: 500 } });
  const visitor = await visit();
  model.enqueueReplies(async (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    while (!response.closed) {
      writeChunk(response, { content: '.' });
      await sleep(20);
    }
  });
  await visitor.send('Hi');
  await visitor.waitForNotice('model_failed');
  expect(server.logs.join('')).toContain('not finished after 500 ms');
});

test.each([0, 5])(
  'each of 70 calls in one reply gets a result, and the limit is stated once (%i open already)',
  async (openCount) => {
    const { model, visit } = await startAssistant();
    const visitor = await visit({ abilities: [...abilities, createAbility('ask')] });
    for (let index = 0; index < openCount; index++) await visitor.run('ask');
    model.enqueueReplies({ calls: Array.from({ length: 70 }, () => ({ name: 'clear' })) });
    await visitor.send('Go');
    const listReadyCalls = () => visitor.getCalls().filter(({ state }) => state === 'ready');
    await waitUntil(() => listReadyCalls().length);
    for (const call of listReadyCalls()) await visitor.perform(call);
    await visitor.waitForReply('Done.');

    const results = model.getToolResults();
    const runCount = MAX_WAITING_CALLS - openCount;
    expect(results.slice(0, runCount)).toEqual(Array(runCount).fill('"ok"'));
    expect(results.slice(runCount)).toEqual(Array(70 - runCount).fill(expect.stringMatching(/^Not run/)));
    expect(results.filter((text) => text.includes(`${MAX_WAITING_CALLS}`))).toHaveLength(1);
  },
);
