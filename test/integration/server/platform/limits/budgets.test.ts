import { expect, test } from 'vitest';
import { deleteUnusedAbilityLists } from '../../../../../server/conversations/ability-lists.ts';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { createLargePage } from '../../../../support/costly-inputs.ts';
import { sendJson } from '../../../../support/http.ts';
import { writeChunk } from '../../../../support/model.ts';
import { postChunked } from '../../../../support/raw-clients.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { listPageStates } from '../../../../support/user-message.ts';

const env = { SYNCANIX_TRUSTED_PROXIES: 'loopback' };
const [SHARED_ADDRESS, OTHER_ADDRESS] = ['192.0.2.1', '192.0.2.2'];

const waitForAlert = (admin, kind: string) =>
  waitUntil(async () => (await admin.get('/alerts')).items.find((alert) => alert.kind === kind));

/** A reply that uses all the output that the request allows. */
function replyAtFullLength(request, response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  writeChunk(response, { content: 'Done.' }, 'stop', {
    prompt_tokens: 100,
    completion_tokens: request.max_tokens,
  });
  response.end('data: [DONE]\n\n');
}

test('slow replies can’t take the guests of one address past a tenth of the budget', async () => {
  const released = Promise.withResolvers<void>();
  const { model, server, admin, visit } = await startAssistant({
    env,
    model: (request, response) => released.promise.then(() => replyAtFullLength(request, response)),
  });
  await admin.patch('/settings', { limits: { tokensPerDay: 1_000_000 } });
  await Promise.all(
    Array.from({ length: 40 }, () => createVisitor(server.url, { address: SHARED_ADDRESS }).send('Hi')),
  );
  expect((await waitForAlert(admin, 'token_share')).message).toContain('1,000,000');
  released.resolve();
  await waitUntil(() => !server.services.turns.activeRequestCount);
  const billedTokens = model.requests.reduce((sum, request) => sum + 100 + request.max_tokens, 0);
  expect(billedTokens).toBeGreaterThan(80_000);
  expect(billedTokens).toBeLessThanOrEqual(100_000);

  for (const other of [
    { address: OTHER_ADDRESS },
    { address: SHARED_ADDRESS, identity: await signToken({ sub: '7' }) },
  ]) {
    const visitor = await visit(other);
    await visitor.send('Hi');
    await visitor.waitForReply('Done.');
  }
});

test('past the token budget the chat uses command mode, also after a restart, until the budget is raised', async () => {
  const first = await startAssistant({ model: replyAtFullLength });
  await first.admin.patch('/settings', { limits: { tokensPerDay: 20_000 } });
  const firstVisitor = await first.visit();
  await firstVisitor.send('One');
  await firstVisitor.waitForReply('Done.');
  await first.server.stop();

  const { admin, visit } = await startAssistant({ dataDir: first.server.dataDir, env: first.server.env });
  const visitor = await visit({
    abilities: [createAbility('clear_cart', { description: 'Clears the cart.' })],
  });
  await visitor.send('clear cart');
  await visitor.decide(await visitor.waitForCall('awaiting_visitor'), 'decline');
  await visitor.send('something else');
  await visitor.waitForNotice('no_match');
  expect(visitor.getItems().filter(({ code }) => code === 'budget_spent')).toHaveLength(1);
  expect(visitor.view.setup.assistant.ai).toBe(false);
  expect(first.model.requests).toHaveLength(1);

  await admin.patch('/settings', { limits: { tokensPerDay: 1_000_000 } });
  await visitor.send('Hello again');
  await visitor.waitForReply('Done.');
  expect(visitor.view.setup.assistant.ai).toBe(true);
});

test('command mode answers a message whose request is repeated after the budget is spent', async () => {
  const { model, server, admin, visit } = await startAssistant({ model: () => {} });
  const visitor = await visit({ abilities: [createAbility('count', { permission: 'read' })] });
  await visitor.send('count');
  await waitUntil(() => model.requests.length);
  await admin.patch('/settings', { limits: { tokensPerDay: 1 } });
  await server.services.conversations.update(visitor.state.conversation, {}, ({ turn }) => turn.repeatStep());
  await visitor.waitForNotice('budget_spent');
  expect(visitor.getCalls()).toMatchObject([{ tool: 'count' }]);
});

test('only used tokens stay charged, and a failed request costs none', async () => {
  const { model, admin, visit } = await startAssistant();
  await admin.patch('/settings', { limits: { tokensPerDay: 100_000 } });
  const visitor = await visit();
  model.enqueueReplies((_, response) => {
    sendJson(response, {}, 401);
  });
  await visitor.send('Hi');
  await visitor.waitForNotice('model_failed');
  for (let count = 1; count <= 5; count++) {
    await visitor.send('Hi');
    await waitUntil(() => visitor.getMessageTexts().filter((text) => text === 'Done.').length === count);
  }
  expect(model.requests.map((request) => request.max_tokens)).toEqual(Array(6).fill(8_192));
});

test('the page state tells the model of a pause', async () => {
  const { model, admin, visit } = await startAssistant();
  const visitor = await visit();
  for (const [index, settings] of [{}, { killSwitch: true }, { paused: true }].entries()) {
    await admin.patch('/settings', settings);
    await visitor.send('Hi');
    await waitUntil(() => visitor.getMessageTexts().length === 2 * (index + 1));
  }
  expect(model.requests.map(({ messages }) => listPageStates(messages.at(-1).content)[0].paused)).toEqual([
    undefined,
    'the actions of this page',
    'all actions',
  ]);
});

test('a page description is stored once, and deleted when no conversation uses it', async () => {
  const { server, admin } = await startAssistant({ model: false });
  await admin.patch('/settings', { limits: { requestsPerAddressMinute: 1e6 } });
  const { db } = server.services.store;
  const countLists = async () => (await db.selectFrom('ability_lists').select('id').execute()).length;
  const visitors = [1, 2, 3].map(() => createVisitor(server.url, { page: createLargePage('same') }));
  for (const visitor of visitors) await visitor.send('Hi');
  await deleteUnusedAbilityLists(db);
  expect(await countLists()).toBe(1);
  expect(JSON.stringify(await db.selectFrom('conversations').selectAll().execute()).length).toBeLessThan(
    5_000,
  );

  for (const visitor of visitors) await visitor.sendCommand('page', { page: { url: '/', abilities: [] } });
  await deleteUnusedAbilityLists(db);
  expect(await countLists()).toBe(1);
});

test('an address stores at most its share, measured in actual bytes, and can still finish its calls', async () => {
  const { server, admin, visit } = await startAssistant({ model: false, env });
  await admin.patch('/settings', { limits: { storageMegabytesPerDay: 30, requestsPerAddressMinute: 1e6 } });
  const visitor = await visit({
    address: SHARED_ADDRESS,
    abilities: [createAbility('look', { permission: 'read' })],
  });
  const call = await visitor.run('look');
  const sendPage = (address: string) =>
    postChunked(createVisitor(server.url, { address }), 'send', {
      id: createId(),
      text: 'Hi',
      page: createLargePage(),
    });
  const codes = [];
  for (let count = 0; count < 5; count++) codes.push(await sendPage(SHARED_ADDRESS));
  expect(codes).toEqual(['ok', 'ok', 'ok', 'daily_limit', 'daily_limit']);
  await waitForAlert(admin, 'storage_budget');

  await visitor.sendCommand('page', { page: createLargePage() });
  const lists = await server.services.store.db.selectFrom('ability_lists').select('id').execute();
  expect(lists).toHaveLength(4);
  while ((await visitor.request('send', { id: createId(), text: 'x'.repeat(16_000) })).status === 200);
  await visitor.perform(call, { state: 'succeeded', result: 'x'.repeat(30_000) });
  expect((await visitor.waitForCall('succeeded')).result).toContain('not stored');
  expect(await sendPage(OTHER_ADDRESS)).toBe('ok');
});

test('a body with no Content-Length counts against the request rate by its real size', async () => {
  const { server, admin } = await startAssistant({ model: false });
  await admin.patch('/settings', { limits: { requestsPerAddressMinute: 90 } });
  const sendPage = () => postChunked(createVisitor(server.url), 'page', { page: createLargePage() });
  expect(await sendPage()).toBe('ok');
  const { status, body } = await createVisitor(server.url).request('conversations');
  expect([status, body.error.retryAfterMs > 0]).toEqual([429, true]);
});

test('signed-in users behind one address each have their own message rate limit', async () => {
  const { server, admin } = await startAssistant({ model: false });
  await admin.patch('/settings', { limits: { messagesPerAddressMinute: 1 } });
  await createVisitor(server.url).send('Hi');
  await expect(createVisitor(server.url).send('Hi')).rejects.toThrow('429');
  for (const sub of ['1', '2'])
    await createVisitor(server.url, { identity: await signToken({ sub }) }).send('Hi');
});

test.each([
  ['', 1],
  ['loopback', 0],
])('with SYNCANIX_TRUSTED_PROXIES=%j, a forwarded request raises %i alerts', async (proxies, alertCount) => {
  const { server, admin } = await startAssistant({
    model: false,
    env: { SYNCANIX_TRUSTED_PROXIES: proxies },
  });
  await createVisitor(server.url, { address: SHARED_ADDRESS }).send('Hi');
  if (alertCount) await waitForAlert(admin, 'untrusted_proxy');
  const { items } = await admin.get('/alerts');
  expect(items).toEqual(Array(alertCount).fill(expect.objectContaining({ kind: 'untrusted_proxy' })));
});
