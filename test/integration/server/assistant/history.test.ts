import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import {
  configureEvents,
  createConversationEvents,
  EVENT_ABILITIES,
} from '../../../support/conversation-events.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { listPrefixBreaks, serializePrompt } from '../../../support/model/prefix.ts';
import { getVisitorWords, listPageStates } from '../../../support/user-message.ts';
import { createVisitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

/** Set HISTORY_RUNS for a longer search. */
const RUN_COUNT = Number(process.env.HISTORY_RUNS ?? 1);

// The mocks reject a wrong role order, call id or signature, which fails the test when the mock is closed.
test.each([
  ['anthropic', 1],
  ['mistral', 2],
] as const)(
  'in any order of events, %s accepts each request, and it extends the previous one',
  async (provider, seed) => {
    const assistant = await startAssistant({ modelOptions: { provider } });
    const { model, admin, server } = assistant;
    await configureEvents(assistant);
    const startEvents = () =>
      createConversationEvents(assistant, createVisitor(server.url, { abilities: EVENT_ABILITIES }));
    const { names } = startEvents();
    const order = fc.shuffledSubarray([...names, ...names], { minLength: 2 * names.length });

    const property = fc.asyncProperty(order, async (eventNames) => {
      model.requests.length = 0;
      await admin.patch('/settings', { paused: false });
      const events = startEvents();
      await events.trigger('send');
      for (const name of eventNames) await events.trigger(name);
      await events.signOut();
      const prompts = model.listPrompts();
      expect(prompts.length).toBeGreaterThan(20);
      expect(model.rejections.map(({ message }) => message)).toEqual([]);
      // A pause hides the tools, which come first in a prompt.
      const hasSameTools = (index: number) =>
        isDeepStrictEqual(prompts[index]!.tools, prompts[index - 1]!.tools);
      expect(listPrefixBreaks(prompts).filter(({ index }) => hasSameTools(index))).toEqual([]);
      for (const [index, { messages }] of prompts.slice(0, -1).entries())
        expect(prompts[index + 1]!.messages.slice(0, messages.length)).toEqual(messages);
    });
    await fc.assert(property, { seed, numRuns: RUN_COUNT, endOnFailure: true });
  },
);

test('a large context is stored and sent once, also by a restarted server, and is erased with the visitor', async () => {
  const { model, server, visit } = await startAssistant({ modelOptions: { provider: 'anthropic' } });
  const catalog = 'x'.repeat(30_000);
  const page = { url: 'https://shop.example/', timeZone: 'Asia/Tokyo', abilities: [], context: { catalog } };
  const visitor = await visit({ page });
  model.enqueueReplies('One.', 'Two.');
  await visitor.send('First');
  await visitor.waitForReply('One.');
  await server.stop();

  const restarted = await startAssistant({ dataDir: server.dataDir, env: server.env });
  const { token, conversation } = visitor.state;
  const returningVisitor = await restarted.visit({
    token,
    conversation,
    page: { ...page, context: { catalog, cart: 1 } },
  });
  await returningVisitor.send('Second');
  await returningVisitor.waitForReply('Two.');
  const { messages, reasoningCount } = model.getPrompt();
  expect(listPrefixBreaks(model.listPrompts())).toEqual([]);
  expect(reasoningCount).toBe(1);
  expect(JSON.stringify(model.requests[1].system)).not.toContain('shop.example');
  expect(messages.flatMap(({ text }) => listPageStates(text))).toEqual([
    {
      url: page.url,
      time: expect.any(String),
      timeZone: 'Asia/Tokyo',
      signedIn: false,
      context: { catalog },
    },
    expect.objectContaining({ context: { cart: 1 } }),
  ]);

  const { db } = restarted.server.services.store;
  const countCopies = async () =>
    (await db.selectFrom('entries').select('data').execute()).filter(({ data }) => data.includes(catalog))
      .length;
  expect(await countCopies()).toBe(1);
  const [{ visitor: visitorId }] = (await restarted.admin.get('/conversations')).items;
  await restarted.admin.delete(`/visitor-data?visitor=${visitorId}`);
  expect(await countCopies()).toBe(0);
});

test('a context overflow trims the history for good, and is tried again once', async () => {
  let replyCount = 0;
  const { model, visit } = await startAssistant({
    model: () => `Reply ${++replyCount}`,
    modelOptions: { provider: 'anthropic', contextTokens: 3_000 },
  });
  const visitor = await visit();
  for (let turn = 1; turn <= 5; turn++) {
    await visitor.send(`${turn} ${'x'.repeat(3_000)}`);
    await visitor.waitForReply(`Reply ${turn}`);
  }
  expect(model.overflows).toHaveLength(1);
  expect(listPrefixBreaks(model.listPrompts())).toMatchObject([{ index: 3 }]);
  const { messages } = model.getPrompt();
  expect(messages.map(({ text }) => getVisitorWords(text)[0])).toEqual(['4', 'R', '5']);
  expect(listPageStates(messages[0]!.text)).toMatchObject([{ url: visitor.state.page.url }]);

  await visitor.send('x'.repeat(15_000));
  await visitor.waitForNotice('model_failed');
  expect(model.overflows).toHaveLength(3);
  await visitor.send('Sorry');
  await visitor.waitForReply('Reply 6');
  expect(visitor.getItems().filter(({ type }) => type === 'notice')).toHaveLength(1);
});

test('the budget binds within a turn of four full results a step', async () => {
  const { model, admin, visit } = await startAssistant({ modelOptions: { provider: 'anthropic' } });
  await admin.patch('/settings', { limits: { historyCharacters: 100_000 } });
  const visitor = await visit({ abilities: [createAbility('list', { permission: 'read' })] });
  const step = { calls: Array.from({ length: 4 }, () => ({ name: 'list' })) };
  const result = JSON.stringify(
    Array.from({ length: 300 }, (_, id) => ({ id, text: `${id}`.padEnd(80, 'x') })),
  );
  model.enqueueReplies(step, step, () => {
    const [, args] = /read-result with (\{.*?\})/.exec(model.getToolResults()[0]!)!;
    return createToolCallReply('read-result', { ...JSON.parse(args!), offset: 299 });
  });
  await visitor.send('List everything');
  for (let index = 0; index < 8; index++)
    await visitor.perform(await waitUntil(() => visitor.getCalls()[index]), { state: 'succeeded', result });
  await visitor.waitForReply('Done.');

  // The escaping of quotes and the tools add to the budget.
  expect(Math.max(...model.listPrompts().map((prompt) => serializePrompt(prompt).length))).toBeLessThan(
    112_000,
  );
  expect(getVisitorWords(model.getPrompt().messages[0]!.text)).toBe('List everything');
  expect(model.getToolResults().at(-1)).toContain('"id":299');
});

test('a turn with more rows than can be loaded keeps its message, and says that steps are missing', async () => {
  const { model, admin, visit } = await startAssistant({
    model: createToolCallReply('unknown_tool'),
    modelOptions: { provider: 'mistral' },
  });
  await admin.patch('/settings', { limits: { historyCharacters: 1_000, stepsPerTurn: 24 } });
  const visitor = await visit();
  await visitor.send('Keep trying');
  await visitor.waitForNotice('step_limit');
  expect(model.getToolResults().length).toBeLessThan(20);
  expect(model.getPrompt().messages[0]!.text).toMatch(/steps .* are omitted[^]*Keep trying$/);
  expect(listPrefixBreaks(model.listPrompts())).toHaveLength(1);
});
