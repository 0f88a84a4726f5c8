import { expect, onTestFinished, test, vi } from 'vitest';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

const padding = 'x'.repeat(990_000);
/** Bodies with `padding` that one address may have in progress. */
const MAX_BODY_COUNT = 16;

async function startUnpaced() {
  const { server, admin } = await startAssistant();
  await admin.patch('/settings', { limits: { requestsPerAddressMinute: 10_000_000 } });
  const connections = new AbortController();
  onTestFinished(() => connections.abort());
  return { server, connections };
}

test('a command that waits holds its body’s capacity, even after its client has disconnected', async () => {
  const { server, connections } = await startUnpaced();
  const released = Promise.withResolvers<void>();
  onTestFinished(() => released.resolve());
  let waitingCount = 0;
  vi.spyOn(server.services.pacer, 'acquire').mockImplementation(async (key) => {
    if (key.startsWith('guests:') && ++waitingCount <= MAX_BODY_COUNT) await released.promise;
  });
  const visitor = createVisitor(server.url);
  for (let index = 0; index < MAX_BODY_COUNT; index++)
    visitor.post('conversations', { padding }, connections.signal).catch(() => {});
  await waitUntil(() => waitingCount === MAX_BODY_COUNT);
  connections.abort();

  const getStatus = async () => (await visitor.request('conversations', { padding })).status;
  expect(await getStatus()).toBe(429);
  released.resolve();
  await waitUntil(async () => (await getStatus().catch(() => 0)) === 200);
});

test('an event stream holds no capacity for its body, whatever its URL', async () => {
  const { server, connections } = await startUnpaced();
  const visitor = createVisitor(server.url);
  const responses = [];
  for (let index = 0; index <= MAX_BODY_COUNT; index++)
    responses.push(await visitor.post('events?query', { after: 0, padding }, connections.signal));
  expect(responses.filter(({ ok }) => !ok)).toEqual([]);
});

test('100 users of one address can each report a page with 128 abilities at once', async () => {
  const { server } = await startAssistant();
  const field = {
    type: 'string',
    maxLength: 200,
    description: 'One field of the record, as the form shows it',
  };
  const inputSchema = {
    type: 'object',
    properties: { a: field, b: field, c: field, d: field, e: field, f: field },
  };
  const abilities = Array.from({ length: 128 }, (_, index) =>
    createAbility(`action_${index}`, { inputSchema }),
  );
  const statuses = await Promise.all(
    Array.from({ length: 100 }, async (_, index) => {
      const identity = await signToken({ sub: `${index}` });
      return (await createVisitor(server.url, { abilities, identity }).request('page')).status;
    }),
  );
  expect(new Set(statuses)).toEqual(new Set([200]));
}, 60_000);
