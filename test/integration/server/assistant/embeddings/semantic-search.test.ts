import { afterAll, expect, onTestFinished, test } from 'vitest';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startEmbeddingModel, TOKENS_PER_TEXT } from '../../../../support/embedding-model.ts';
import { createToolCallReply, startModel } from '../../../../support/model.ts';
import { startTestServer, type TestServer } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

/** It shares no word with the tool that it needs. */
const MESSAGE = 'gimme dough';
const TOPICS = [/dough|reimburse/i, /courier|shipment/i];

const service = await startEmbeddingModel(TOPICS);
const model = await startModel('Done.');
const timing = { embeddingRetryMs: 0, embeddingTimeoutMs: 20_000 };
const server = await startTestServer({ env: { ...model.env, ...service.env }, timing });
const { admin, services } = server;
afterAll(() => Promise.all([server.close(), model.close(), service.close()]));

const saveTool = (name: string, description: string, overrides: object = {}) =>
  admin.put(`/tools/${name}`, {
    kind: 'http',
    description,
    request: { method: 'GET', url: '/hooks/path-secret' },
    ...overrides,
  });

const paths = Array.from({ length: 140 }, (_, index) => [
  `/a${index}`,
  { get: { summary: `Filler ${index}` } },
]);
const document = { openapi: '3.1.0', info: { title: 'API', version: '1' }, paths: Object.fromEntries(paths) };
const { added: fillerNames } = await admin.post('/openapi', {
  name: 'api',
  baseUrl: '/api',
  document: JSON.stringify(document),
});
await saveTool('reimburse', 'Reimburses a purchase.');
await saveTool('reimburse_staff', 'Reimburses expenses.', {
  rule: { claim: 'role', op: 'eq', value: 'staff' },
});
await saveTool('reimburse_retired', 'Reimburses the old way.', { enabled: false });
await saveTool('track', 'Tracks a shipment.');
await services.semanticSearch.refresh();

const countRequests = (text: string) => service.requests.filter((texts) => texts.includes(text)).length;
const listAlerts = async () => (await admin.get('/alerts')).items;

/** Sends `text` in a new conversation, and returns the tool names in the turn's last model request. */
async function sendMessage(text: string, { url }: TestServer = server): Promise<string[]> {
  const visitor = createVisitor(url);
  onTestFinished(visitor.disconnect);
  await visitor.connect();
  await visitor.send(text);
  await visitor.waitForReply('Done.');
  return model.getToolNames();
}

test('a message finds an offered tool by meaning, and no hidden one', async () => {
  const names = await sendMessage(MESSAGE);
  expect(names.filter((name) => name.startsWith('reimburse'))).toEqual(['reimburse']);
  expect(service.requests.join()).not.toMatch(/path-secret|retired/);
});

test('the message and the model’s search are each embedded once, and count as tokens', async () => {
  const readTokens = async () =>
    (
      await services.store.db
        .selectFrom('daily_usage')
        .select('amount')
        .where('resource', '=', 'tokens')
        .where('requester', '=', 'total')
        .executeTakeFirstOrThrow()
    ).amount;
  model.enqueueReplies(createToolCallReply('search-tools', { query: 'courier' }));
  await sendMessage('more dough');
  expect(model.getToolResults().at(-1)).toContain('"track"');
  expect([countRequests('more dough'), countRequests('courier')]).toEqual([1, 1]);
  // With the previous test: three model replies of 110 tokens, and three embeddings.
  await expect.poll(readTokens).toBe(3 * 110 + 3 * TOKENS_PER_TEXT);
});

test('one reply embeds at most three searches', async () => {
  const queries = ['q1', 'q2', 'q3', 'q4'];
  model.enqueueReplies({ calls: queries.map((query) => ({ name: 'search-tools', args: { query } })) });
  await sendMessage(MESSAGE);
  expect(queries.map(countRequests)).toEqual([1, 1, 1, 0]);
});

test('a catalog change embeds only the tool that changed', async () => {
  service.requests.length = 0;
  await saveTool('track', 'Tracks a shipment to its door.');
  await services.semanticSearch.refresh();
  expect(service.requests).toEqual([['track. Tracks a shipment to its door.']]);
});

test('a message that the service rejects is answered, and affects no other', async () => {
  service.state.getFailure = (texts) => (texts.includes('poison') ? 400 : undefined);
  await sendMessage('poison');
  expect(await sendMessage(MESSAGE)).toContain('reimburse');
  expect(await listAlerts()).toEqual([]);
  expect(server.logs.join()).not.toMatch(/poison|embedding-test-key/);
});

test('while the service is down, no message is sent to it, and the owner is told', async () => {
  service.state.getFailure = () => 503;
  await sendMessage('dough, first');
  const [alert] = await waitUntil(async () => (await listAlerts()).length && listAlerts());
  expect(alert).toMatchObject({ kind: 'embedding_model', message: expect.stringContaining('HTTP 503') });
  expect(await sendMessage('track my dough')).toContain('track');
  expect(countRequests('track my dough')).toBe(0);
  await expect(services.semanticSearch.testModel()).rejects.toThrow(/compatible:mock-embedding.*HTTP 503/);

  service.state.getFailure = () => undefined;
  await services.semanticSearch.refresh();
  expect(await listAlerts()).toEqual([]);
  expect(await sendMessage(MESSAGE)).toContain('reimburse');
});

test('after a change of dimension, the tools are embedded again', async () => {
  service.state.topics = [/unused/, ...TOPICS];
  await sendMessage(MESSAGE);
  await services.semanticSearch.refresh();
  expect(server.logs.join()).toMatch(/changed from 3 to 4.*embedding_model/s);
  expect(await sendMessage(MESSAGE)).toContain('reimburse');
});

test('nothing is embedded for a catalog that fits, or without tokens', async () => {
  await admin.patch('/settings', { limits: { tokensPerDay: 1 } });
  const visitor = createVisitor(server.url);
  await visitor.send('dough, over budget');
  await admin.patch('/settings', { limits: { tokensPerDay: 1e9 } });

  await admin.post('/bulk', { names: fillerNames, action: 'disable' });
  await sendMessage('dough, small catalog');
  await admin.post('/bulk', { names: fillerNames, action: 'enable' });
  expect(['dough, over budget', 'dough, small catalog'].map(countRequests)).toEqual([0, 0]);
});

test('a restarted server embeds no tool, and stops waiting for a service that timed out', async () => {
  service.requests.length = 0;
  const secondTiming = { embeddingTimeoutMs: 20_000, embeddingRetryMs: 600_000 };
  await server.stop();
  const second = closeAfterTest(
    await startTestServer({ dataDir: server.dataDir, env: server.env, timing: secondTiming }),
  );
  await second.services.semanticSearch.refresh();
  expect(await sendMessage(MESSAGE, second)).toContain('reimburse');
  expect(service.requests.join()).not.toMatch(/Filler|Reimburses/);

  second.services.timing.embeddingTimeoutMs = 20;
  service.state.getFailure = () => 'hang';
  await sendMessage('dough, slow', second);
  await sendMessage('dough, skipped', second);
  expect(second.logs.join()).toContain('timed out after 20 ms');
  expect(countRequests('dough, skipped')).toBe(0);
});
