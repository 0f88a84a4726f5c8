import { expect, onTestFinished, test } from 'vitest';
import { createPacer } from '../../../../../server/platform/limits/pacer.ts';
import { createSendBuffers } from '../../../../../server/platform/http/send-buffers.ts';
import { createAbility, closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { startBackend } from '../../../../support/http.ts';
import { openUnreadStream } from '../../../../support/raw-clients.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

/** Creates a conversation with `count` calls of 63 kB each. The first three stay open. */
async function startLargeConversation(count: number, options = {}) {
  const assistant = await startAssistant(options);
  await assistant.admin.patch('/settings', { limits: { requestsPerAddressMinute: 1e6 } });
  const author = createVisitor(assistant.server.url, { abilities: [createAbility('note')] });
  const ids = [];
  for (let index = 0; index < count; index++) {
    const call = await author.run('note', { text: 'x'.repeat(63_000) });
    if (index >= 3) await author.decide(call, 'decline');
    ids.push(call.id);
  }
  const { token, conversation } = author.state;
  return { ...assistant, author, ids, sameVisitor: { token, conversation } };
}

async function pollSyncEvents(visitor, after: number) {
  const { body } = await visitor.request('events', { after, poll: true });
  const events = [...body.matchAll(/^data: (.*)$/gm)].map(([, json]) => ({
    ...JSON.parse(json),
    bytes: json.length,
  }));
  return events.filter(({ type }) => type === 'sync');
}
const listIds = (pages) => pages.flatMap(({ items }) => items.map(({ id }) => id));

test('a catch-up is paginated, and only its last page has the new revision', async () => {
  const { author, ids } = await startLargeConversation(10);
  const events = await pollSyncEvents(author, 1);
  expect(listIds(events)).toEqual(ids.slice(1));
  expect(Math.max(...events.map(({ bytes }) => bytes))).toBeLessThan(135_000);
  expect(events.map(({ rev }) => rev)).toEqual([...Array(events.length - 1).fill(1), 17]);
});

test('a client that is far behind gets a new transcript with every open call, and can page back to the start', async () => {
  const { author, ids } = await startLargeConversation(58);
  const pages = await pollSyncEvents(author, 1);
  expect(pages.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(400_000);
  expect(listIds(pages)).toEqual(expect.arrayContaining([...ids.slice(0, 3), ids.at(-1)]));
  expect(pages.slice(0, -1).map(({ rev }) => rev)).toEqual(Array(pages.length - 1).fill(0));

  for (let before = pages[0].more; before; before = pages.at(-1).more) {
    pages.push(await author.sendCommand('history', { before }));
    expect(JSON.stringify(pages.at(-1)).length).toBeLessThan(135_000);
  }
  expect(new Set(listIds(pages))).toEqual(new Set(ids));
});

test('the stored bytes loaded for the model’s history are bounded, even for calls that the visitor made', async () => {
  const { model, visit, sameVisitor } = await startLargeConversation(40);
  const visitor = await visit(sameVisitor);
  await visitor.send('What now?');
  await visitor.waitForReply('Done.');
  expect(model.requests[0].messages.slice(1)).toEqual([
    { role: 'user', content: expect.stringMatching(/^<page_state>\n.*\n<\/page_state>\n\nWhat now\?$/) },
  ]);
});

test('a visitor’s open calls are bounded in bytes', async () => {
  const { author } = await startLargeConversation(3);
  const states = [];
  for (let index = 3; index < 20; index++)
    states.push((await author.run('note', { text: 'x'.repeat(63_000) })).state);
  expect(states.indexOf('denied')).toBe(13);
});

test('a conversation has at most 32 event streams', async () => {
  const { server, author, visit, sameVisitor } = await startLargeConversation(1);
  const sockets = await Promise.all(Array.from({ length: 50 }, () => openUnreadStream(author, 0)));
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
  await waitUntil(() => server.services.streams.count === 32);
  await expect(visit(sameVisitor)).rejects.toThrow('429');
  await visit();
});

/** Opens `count` HTTP responses whose clients never read. */
async function openUnreadResponses(count: number) {
  const responses = [];
  const backend = closeAfterTest(
    await startBackend((_, response) => responses.push(response.writeHead(200))),
  );
  for (let index = 0; index < count; index++) {
    const socket = await openUnreadStream(createVisitor(backend.url), 0);
    onTestFinished(() => {
      socket.destroy();
    });
  }
  await waitUntil(() => responses.length === count);
  return responses;
}

test('a response is destroyed when its reader stalls for stallMs', async () => {
  const [response] = await openUnreadResponses(1);
  const buffers = createSendBuffers({ stallMs: 100 });
  // More than the kernel buffers for a socket.
  buffers.write(response, 'x'.repeat(20_000_000));
  expect(response.destroyed).toBe(false);
  await buffers.getDrain(response);
  expect(response.destroyed).toBe(true);
});

test('past the total buffer limit, the responses that stalled first are destroyed', async () => {
  const responses = await openUnreadResponses(40);
  const buffers = createSendBuffers({ stallMs: 60_000 });
  for (const response of responses) buffers.write(response, 'x'.repeat(999_000));
  expect(responses.map(({ destroyed }) => destroyed)).toEqual([
    ...Array(8).fill(true),
    ...Array(32).fill(false),
  ]);
});

test('the pacer serves requesters with fewer points first, and rejects an overdrawn one', async () => {
  const pacer = createPacer(() => 2_000);
  const order: string[] = [];
  const acquirePoints = (key: string, points: number) =>
    pacer.acquire(key, points).then(() => order.push(key));
  await Promise.all([
    acquirePoints('heavy', 500),
    acquirePoints('heavy', 500),
    acquirePoints('medium', 100),
    acquirePoints('light', 1),
  ]);
  expect(order).toEqual(['light', 'medium', 'heavy', 'heavy']);

  pacer.charge('heavy', 100_000);
  expect([pacer.isOverdrawn('heavy'), pacer.isOverdrawn('light')]).toEqual([true, false]);
  await expect(acquirePoints('heavy', 1)).rejects.toMatchObject({ status: 429, retryAfterMs: 5_000 });
});
