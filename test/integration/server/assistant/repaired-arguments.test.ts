import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { createToolCallReply } from '../../../support/model.ts';

const inputSchema = {
  type: 'object',
  properties: { q: { type: 'string' }, colour: { type: 'string' }, count: { type: 'integer' } },
};

test('a call that is written as tagged text is proposed, and is not shown as a message', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [createAbility('order', { inputSchema })] });
  model.enqueueReplies('<tools>\n{"name": "order", "arguments": {"count": 2}}\n</tools>');
  await visitor.send('Two');
  const call = await visitor.waitForCall('awaiting_visitor');
  expect(call.args).toEqual({ count: 2 });

  await visitor.sendCommand('decide', { call: call.id, answer: 'decline' });
  await visitor.waitForReply('Done.');
  expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('<tools>');
});

test('the visitor confirms the repaired arguments, and the model is told of an omitted one', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [createAbility('order', { inputSchema })] });
  const json = JSON.stringify({ q: 'mug', colour: null, count: '2' });
  model.enqueueReplies(createToolCallReply('order', JSON.stringify(json)));
  await visitor.send('Two mugs');
  const call = await visitor.waitForCall('awaiting_visitor');
  expect(call.args).toEqual({ q: 'mug', count: 2 });

  await visitor.sendCommand('decide', { call: call.id, answer: 'decline' });
  await visitor.waitForReply('Done.');
  expect(model.getToolResults()).toEqual([expect.stringContaining('The call omits ["colour"]')]);
  expect(model.requests.at(-1).messages.at(-2).tool_calls[0].function.arguments).toBe(json);
});
