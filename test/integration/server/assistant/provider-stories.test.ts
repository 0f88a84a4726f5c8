import { expect, test } from 'vitest';
import { closeAfterTest, createAbility, startAssistant } from '../../../support/assistant.ts';
import {
  createToolCallReply,
  DEFAULT_REASONING,
  startModel,
  type MockModel,
} from '../../../support/model.ts';
import { listPrefixBreaks } from '../../../support/model/prefix.ts';
import { PROVIDER_NAMES } from '../../../support/model/providers.ts';
import { startTestServer } from '../../../support/server.ts';
import { createVisitor, type Visitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const ABILITIES = [
  createAbility('look', { permission: 'read' }),
  createAbility('buy'),
  createAbility('refund', { permission: 'financial' }),
];
/** `compatible` has the format and all the rules of `openai-chat`. */
const SERVICES = PROVIDER_NAMES.filter((name) => name !== 'openai-chat');
const CONTEXT_TOKENS = 10_000;
/** The services that lose context, or reject the request, unless they get their reasoning back. */
const NEEDS_REASONING = ['anthropic', 'openai', 'google', 'openrouter', 'deepseek'];

/** Waits for the reply `text`, and fails at once if `model` rejects a request. */
async function expectReply(model: MockModel, visitor: Visitor, text: string): Promise<void> {
  await waitUntil(
    () => model.rejections.length || (!visitor.view.busy && visitor.getMessageTexts().includes(text)),
  );
  expect(model.rejections.map(({ rule, message }) => ({ rule, message }))).toEqual([]);
}

function navigateTo({ state }: Visitor, path: string): void {
  state.page = { ...state.page, url: state.origin + path, context: { path } };
}

test.each(SERVICES)('%s accepts an append-only history of a long conversation', async (provider) => {
  const { model, admin, visit } = await startAssistant({
    modelOptions: { provider, contextTokens: CONTEXT_TOKENS },
  });
  const visitor = await visit({ abilities: ABILITIES });

  // Parallel calls after text, with a navigation before their results.
  model.enqueueReplies({ text: 'Looking.', calls: [{ name: 'look' }, { name: 'look' }] }, 'Found.');
  await visitor.send('look');
  await waitUntil(() => model.rejections.length || visitor.getCalls().length === 2);
  navigateTo(visitor, '/mugs');
  for (const call of visitor.getCalls()) await visitor.perform(call);
  await expectReply(model, visitor, 'Found.');

  // A message during a dialog, after white space that some models send before a call.
  model.enqueueReplies({ text: '\n\n', calls: [{ name: 'buy' }] }, 'Cancelled.');
  navigateTo(visitor, '/cart');
  await visitor.send('buy');
  await visitor.waitForCall('awaiting_visitor');
  await visitor.send('no, wait');
  await expectReply(model, visitor, 'Cancelled.');

  // A failure, a reply that is cut off while it thinks, and a retry from another page.
  model.enqueueReplies({ status: 400 }, { isTruncated: true }, 'Recovered.');
  for (const text of ['hello', 'hello?']) {
    const requestCount = model.requests.length;
    await visitor.send(text);
    await waitUntil(
      () => model.requests.length > requestCount && visitor.getItems().at(-1).type === 'notice',
    );
  }
  navigateTo(visitor, '/orders');
  await visitor.sendCommand('retry');
  await expectReply(model, visitor, 'Recovered.');

  // A staff decision after a later turn.
  model.enqueueReplies(createToolCallReply('refund'), 'Asked.', 'Not yet.', 'Declined.');
  await visitor.send('refund');
  const refundCall = await visitor.waitForCall('awaiting_staff');
  await expectReply(model, visitor, 'Asked.');
  await visitor.send('any news?');
  await expectReply(model, visitor, 'Not yet.');
  await admin.post(`/calls/${refundCall.id}/reject`);
  await expectReply(model, visitor, 'Declined.');

  expect(listPrefixBreaks(model.listPrompts())).toEqual([]);
  // The two failed replies and the last one are in no request.
  if (NEEDS_REASONING.includes(provider))
    expect(model.getPrompt().reasoningCount).toBe(model.requests.length - 3);

  // The tools change between a call and its result, which moves the prefix.
  model.enqueueReplies(createToolCallReply('look'), 'Changed.', 'Bye.');
  await visitor.send('look again');
  const lookCall = await visitor.waitForCall('ready');
  await admin.patch('/tools/buy', { enabled: false });
  await visitor.perform(lookCall);
  await expectReply(model, visitor, 'Changed.');
  expect(model.getToolNames()).not.toContain('buy');
  await visitor.send('bye');
  await expectReply(model, visitor, 'Bye.');

  expect(listPrefixBreaks(model.listPrompts())).toHaveLength(1);

  // A reply fills the context window, so the next request overflows and is sent again with less history.
  const longReply = 'word '.repeat(CONTEXT_TOKENS).trim();
  model.enqueueReplies(longReply, 'Trimmed.');
  await visitor.send('tell me everything');
  await expectReply(model, visitor, longReply);
  await visitor.send('and briefly?');
  await expectReply(model, visitor, 'Trimmed.');
  expect(model.overflows).toHaveLength(1);

  expect(model.negotiations.length).toBeLessThanOrEqual(1);
  expect(JSON.stringify(visitor.view.events)).not.toContain(DEFAULT_REASONING);
});

test('a conversation moves through every provider twice, each time between a call and its result', async () => {
  const models = await Promise.all(SERVICES.map((provider) => startModel(undefined, { provider })));
  models.forEach(closeAfterTest);
  let server = closeAfterTest(await startTestServer());
  const { dataDir, env } = server;
  const visitor = createVisitor(server.url, { abilities: ABILITIES });
  let waitingCall: { id: string } | undefined;

  // In the second round, each provider gets the replies of all, including its own.
  for (const [index, model] of [...models, ...models].entries()) {
    await server.stop();
    server = closeAfterTest(await startTestServer({ dataDir, env: { ...env, ...model.env } }));
    visitor.state.url = server.url;
    await visitor.connect();
    if (waitingCall) {
      model.enqueueReplies(`Bought ${index}.`);
      await visitor.perform(waitingCall, undefined, { confirm: true });
      await expectReply(model, visitor, `Bought ${index}.`);
      expect(model.getToolResults()).toHaveLength(index);
    }
    model.enqueueReplies(createToolCallReply('buy'));
    await visitor.send('buy');
    waitingCall = await visitor.waitForCall('awaiting_visitor');
    visitor.disconnect();
  }
});

test('a rejected request gets the provider’s error, consumes no reply, and fails the test', async () => {
  const model = await startModel(undefined, { provider: 'mistral' });
  const messages = [{ role: 'tool' }, { role: 'user' }];
  const response = await fetch(`${model.url}/v1/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ messages }),
  });
  expect([response.status, await response.json()]).toMatchObject([
    400,
    { object: 'error', message: "Unexpected role 'user' after role 'tool'", code: '3230' },
  ]);
  expect(model.requests).toEqual([]);
  await expect(model.close()).rejects.toThrow('violates "role-order"');
});
