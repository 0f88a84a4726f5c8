import { expect, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../../protocol/limits.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { createVisitor, createId } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const countAbility = createAbility('count', { permission: 'read' });
const orderAbility = createAbility('order', {
  permission: 'read',
  inputSchema: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
});

test('a streamed reply is stored', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit();
  model.enqueueReplies({ text: ['Hel', 'lo'] });
  await visitor.send('Hi');
  await visitor.waitForReply('Hello');
  const { token, conversation } = visitor.state;
  expect((await visit({ token, conversation })).getMessageTexts()).toEqual(['Hi', 'Hello']);
});

test('a message that is sent twice is answered once', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit();
  const message = { id: createId(), text: 'Hi' };
  await Promise.all([visitor.sendCommand('send', message), visitor.sendCommand('send', message)]);
  await visitor.waitForReply('Done.');
  await visitor.sendCommand('send', message);
  expect(visitor.getMessageTexts()).toEqual(['Hi', 'Done.']);
  expect(model.requests).toHaveLength(1);
});

test('the same call three times in a turn is three calls, even if the model repeats the id', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [countAbility] });
  model.enqueueReplies(...[1, 2, 3].map(() => ({ calls: [{ name: 'count', id: 'call_0' }] })));
  await visitor.send('Count to three');
  for (const total of [1, 2, 3]) {
    const call = await waitUntil(() => visitor.getCalls()[total - 1]);
    expect((await visitor.perform(call, { state: 'succeeded', result: `${total}` })).granted).toBe(true);
    const repeatedClaim = await visitor.perform(call);
    expect(repeatedClaim).toMatchObject({ granted: false, call: { result: `${total}` } });
  }
  await visitor.waitForReply('Done.');
  expect(model.getToolResults()).toEqual(['1', '2', '3']);
  const ids = model.requests.at(-1).messages.flatMap((message) => message.tool_call_id ?? []);
  expect(new Set(ids).size).toBe(3);
});

test.each([false, true])(
  'two calls to one tool keep their own arguments (interleaved: %s)',
  async (interleave) => {
    const { model, visit } = await startAssistant();
    const visitor = await visit({ abilities: [orderAbility] });
    model.enqueueReplies({ interleave, calls: [7, 8].map((id) => ({ name: 'order', args: { id } })) });
    await visitor.send('Orders 7 and 8');
    await waitUntil(() => visitor.getCalls().length === 2);
    expect(visitor.getCalls().map((call) => call.args)).toEqual([{ id: 7 }, { id: 8 }]);
  },
);

test('the abilities of one step start only in the order asked', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [countAbility] });
  model.enqueueReplies({ calls: [{ name: 'count' }, { name: 'count' }] });
  await visitor.send('Twice');
  const [first, second] = await waitUntil(() => visitor.getCalls().length === 2 && visitor.getCalls());
  expect((await visitor.perform(second)).granted).toBe(false);
  expect((await visitor.perform(second, undefined, { confirm: true })).granted).toBe(false);
  expect((await visitor.perform(first)).granted).toBe(true);
  expect((await visitor.perform(second)).granted).toBe(true);
  await visitor.waitForReply('Done.');
  expect(model.requests).toHaveLength(2);
});

test('during concurrent turns, each live event stream ends in the same state as a new one', async () => {
  const { model, visit, server } = await startAssistant();
  const visitors = await Promise.all(Array.from({ length: 8 }, () => visit({ abilities: [countAbility] })));
  const createReply = ({ messages }) =>
    messages.at(-1).role === 'user' ? { text: 'Counting.', ...createToolCallReply('count') } : 'Counted.';
  model.enqueueReplies(...Array(16).fill(createReply));
  await Promise.all(
    visitors.map(async (visitor) => {
      await visitor.send('Count');
      await visitor.perform(await visitor.waitForCall('ready'));
      await visitor.waitForReply('Counted.');
      const newVisitor = createVisitor(server.url, visitor.state);
      await newVisitor.connect();
      newVisitor.disconnect();
      expect(visitor.getItems()).toHaveLength(4);
      expect([visitor.getItems(), visitor.view.rev]).toEqual([newVisitor.getItems(), newVisitor.view.rev]);
    }),
  );
});

test('each open call is reported to the model in its current state when the visitor writes again', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [countAbility] });
  model.enqueueReplies({ calls: [{ name: 'count' }, { name: 'count' }, { name: 'count' }] });
  await visitor.send('Thrice');
  const [first, second] = await waitUntil(() => visitor.getCalls().length === 3 && visitor.getCalls());
  await visitor.perform(first, { state: 'succeeded', result: '1' });
  await visitor.sendCommand('claim', { call: second.id, claimant: createId() });
  await visitor.send('Well?');
  await visitor.waitForReply('Done.');
  expect(model.getToolResults()).toEqual([
    '1',
    expect.stringContaining('not known yet'),
    expect.stringContaining('Not run'),
  ]);
});

test.each([
  ['of the wrong type', { id: 'seven' }, 'id must be integer'],
  ['missing', {}, "required property 'id'"],
  ['not JSON', '{"id": 7', 'not valid JSON'],
  ['not an object', '[7]', 'must be a JSON object'],
  ['too precise for a page', '{"id": 9007199254740993}', 'more digits'],
])(
  'arguments that are %s are returned to the model as an error, so that it can retry',
  async (_, args, expectedMessage) => {
    const { model, visit } = await startAssistant();
    const visitor = await visit({ abilities: [orderAbility] });
    model.enqueueReplies(createToolCallReply('order', args), createToolCallReply('order', { id: 7 }));
    await visitor.send('Order 7');
    await visitor.waitForCall('ready');
    expect(model.getToolResults()).toEqual([expect.stringContaining(expectedMessage)]);
    expect(visitor.getCalls().map((call) => call.args)).toEqual([{ id: 7 }]);
  },
);

test('a model that keeps calling tools is stopped at the step limit', async () => {
  const { model, admin, visit } = await startAssistant({ model: createToolCallReply('nothing_like_it') });
  await admin.patch('/settings', { limits: { stepsPerTurn: 3 } });
  const visitor = await visit();
  await visitor.send('Go');
  await visitor.waitForNotice('step_limit');
  expect(model.requests).toHaveLength(3);
});

test.each([
  [undefined, 'returned no value'],
  ['null', 'null'],
  ['false', 'false'],
  ['0', '0'],
  ['""', '""'],
])('the result %s reaches the model as %s', async (result, expectedText) => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [countAbility] });
  model.enqueueReplies(createToolCallReply('count'));
  await visitor.send('Go');
  await visitor.perform(await visitor.waitForCall('ready'), { state: 'succeeded', result });
  await visitor.waitForReply('Done.');
  expect(model.getToolResults()).toEqual([result ?? expect.stringContaining(expectedText)]);
});

test('a result that a browser did not cap is capped before it is stored', async () => {
  const { model, admin, visit } = await startAssistant();
  const visitor = await visit({ abilities: [countAbility] });
  model.enqueueReplies(createToolCallReply('count'));
  await visitor.send('Go');
  await visitor.perform(await visitor.waitForCall('ready'), {
    state: 'succeeded',
    result: 'x'.repeat(500_000),
  });
  await visitor.waitForReply('Done.');
  const [{ result }] = (await admin.get('/calls')).items;
  expect(result.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
  expect(model.getToolResults()).toEqual([
    expect.stringMatching(/^Showing 31000 of 500000 characters.*\nx+$/),
  ]);
});

test('an overdue call becomes unknown, and only its claimant can settle it late', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [{ ...countAbility, timeoutMs: 1 }] });
  model.enqueueReplies(createToolCallReply('count'), 'I don’t know.');
  await visitor.send('Go');
  const { id: call } = await visitor.waitForCall('ready');
  const claimant = createId();
  await visitor.sendCommand('claim', { call, claimant });
  await visitor.waitForReply('I don’t know.');
  expect(model.getToolResults()).toEqual([expect.stringContaining('outcome is unknown')]);
  expect((await visitor.sendCommand('claim', { call, claimant })).granted).toBe(false);

  const outcome = { state: 'succeeded', result: '41' };
  expect((await visitor.request('settle', { call, claimant: createId(), outcome })).status).toBe(409);
  await visitor.sendCommand('settle', { call, claimant, outcome });
  await visitor.waitForReply('Done.');
  expect(model.getPrompt().messages.at(-1)!.text).toMatch(/is now: succeeded.*\n41\n/);
});

test('after an ability navigates, the model continues with the next page’s abilities', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [countAbility] });
  model.enqueueReplies(createToolCallReply('count'));
  await visitor.send('Go');
  const { id: call } = await visitor.waitForCall('ready');
  const claimant = createId();
  await visitor.sendCommand('claim', { call, claimant });
  await visitor.sendCommand('settle', { call, claimant, outcome: { state: 'succeeded' }, leaving: true });
  visitor.state.page = { url: 'http://127.0.0.1:1/orders', abilities: [orderAbility] };
  await visitor.sendCommand('page');
  await visitor.waitForReply('Done.');
  expect(model.getToolNames()).toEqual(['order']);
});

test('Stop keeps the text so far, and Try again regenerates the reply', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit();
  async function* streamWithoutEnd() {
    yield 'Once upon';
    await new Promise(() => {});
  }
  model.enqueueReplies({ text: streamWithoutEnd() });
  await visitor.send('A story');
  await waitUntil(() => visitor.view.events.some((event) => event.text === 'Once upon'));

  const { token, conversation } = visitor.state;
  const lateVisitor = await visit({ token, conversation });
  await waitUntil(() =>
    lateVisitor.view.events.some((event) => event.text === 'Once upon' && event.offset === 0),
  );

  await visitor.sendCommand('stop');
  await visitor.waitForNotice('stopped');
  expect(visitor.getMessageTexts()).toEqual(['A story', 'Once upon']);
  await Promise.all([visitor.sendCommand('retry'), visitor.sendCommand('retry')]);
  await visitor.waitForReply('Done.');
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].messages).toEqual(model.requests[0].messages);
});

test('a long conversation stays within its budget, and its prompt prefix rarely changes', async () => {
  let turn = 0;
  const { model, admin, visit } = await startAssistant({ model: () => `Reply ${++turn}` });
  await admin.patch('/settings', { limits: { historyCharacters: 12_000 } });
  const visitor = await visit();
  for (let questionNumber = 1; questionNumber <= 30; questionNumber++) {
    await visitor.send(`Question ${questionNumber} ${'x'.repeat(400)}`);
    await visitor.waitForReply(`Reply ${questionNumber}`);
  }
  const prompts = model.requests.map(({ messages }) => JSON.stringify(messages.slice(1)).slice(0, -1));
  expect(Math.max(...prompts.map((prompt) => prompt.length))).toBeLessThan(12_000);
  expect(
    prompts.filter((prompt, index) => index && !prompt.startsWith(prompts[index - 1])).length,
  ).toBeLessThanOrEqual(3);
  expect(model.requests.every(({ messages }) => messages[1].role === 'user')).toBe(true);

  const { token, conversation } = visitor.state;
  const reopened = await visit({ token, conversation });
  const loadedItems = reopened.getItems();
  expect(loadedItems.length).toBeLessThan(30);
  for (let before = reopened.view.events.at(-1).more; before;) {
    const page = await reopened.sendCommand('history', { before });
    loadedItems.unshift(...page.items);
    before = page.more;
  }
  expect(loadedItems).toEqual(visitor.getItems());
});

test('the owner’s lists show the calls of one step in the order asked, newest first', async () => {
  const { server, model, visit } = await startAssistant();
  const visitor = await visit({ abilities: [orderAbility] });
  const orderIds = [1, 2, 3, 4, 5, 6, 7, 8];
  model.enqueueReplies({ calls: orderIds.map((id) => ({ name: 'order', args: { id } })) });
  await visitor.send('Eight orders');
  await waitUntil(() => visitor.getCalls().length === orderIds.length);
  for (const list of ['/calls', '/audit?type=call'])
    expect((await server.admin.get(list)).items.map(({ args }) => args.id)).toEqual(orderIds.toReversed());
});
