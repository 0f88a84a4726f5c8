import type { ServerResponse } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { raiseAlert } from '../../../../../server/platform/outbox/alerts.ts';
import { pruneDeliveryLog } from '../../../../../server/features/webhooks/delivery-log.ts';
import { createAbility, closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { startBackend, type ReceivedRequest } from '../../../../support/http.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { startTestServer } from '../../../../support/server.ts';
import { waitUntil } from '../../../../support/wait.ts';

type RequestHandler = (request: ReceivedRequest, response: ServerResponse) => unknown;

async function startWithWebhook(
  handleRequest: RequestHandler = (_, response) => response.end(),
  events = ['policy.changed'],
) {
  const receiver = closeAfterTest(await startBackend(handleRequest));
  const assistant = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: receiver.host } });
  const { admin, server } = assistant;
  const { secret } = await admin.put('/webhooks/ops', { url: `${receiver.url}/ops`, events });
  const listDeliveries = async (name = 'ops') => (await admin.get(`/webhooks/${name}/deliveries`)).items;
  const waitForAttempts = (attemptCount: number) =>
    waitUntil(async () =>
      (await listDeliveries()).find((delivery: any) => delivery.attempts.length === attemptCount),
    );
  /** Makes pending deliveries due, as if their retry delay or lease had expired. */
  async function makeDeliveriesDue() {
    const { store } = server.services;
    await store.db.updateTable('deliveries').set({ next_at: 0 }).where('state', '=', 'pending').execute();
    store.publish('deliveries');
  }
  return { ...assistant, receiver, secret, listDeliveries, waitForAttempts, makeDeliveriesDue };
}

const verifySignature = (secret: string, { body, headers }: ReceivedRequest): any =>
  new Webhook(secret).verify(body, headers as any);

describe('signing', () => {
  test('each of the four event types has a signature that standardwebhooks verifies', async () => {
    const events = ['conversation.started', 'approval.requested', 'call.finished', 'policy.changed'];
    const { admin, visit, receiver, secret } = await startWithWebhook(undefined, events);
    await admin.put('/tools/refund', { kind: 'ability', mode: 'staff' });
    const visitor = await visit({ abilities: [createAbility('refund')] });
    const call = await visitor.run('refund', { note: 'größe ☃' });
    if (call.state === 'awaiting_visitor') await visitor.decide(call, 'confirm');
    await admin.post(`/calls/${call.id}/reject`, {});

    await waitUntil(
      () =>
        receiver.received.some(({ body }) => body.includes('call.finished')) && receiver.received.length >= 5,
    );
    const sent = receiver.received.map((request) => verifySignature(secret, request));
    expect(new Set(sent.map(({ type }) => type))).toEqual(new Set(events));
    expect(sent.find(({ type }) => type === 'call.finished').data).toMatchObject({
      id: call.id,
      state: 'denied',
      args: { note: 'größe ☃' },
    });
  });

  test('the secret is returned once, and is never stored or logged in plain text', async () => {
    const { admin, server, receiver, secret, waitForAttempts } = await startWithWebhook();
    expect(secret).toMatch(/^whsec_/);
    await waitForAttempts(1);
    const { db } = server.services.store;
    const exposedText = JSON.stringify([
      await admin.put('/webhooks/ops', { url: `${receiver.url}/moved` }),
      await admin.patch('/webhooks/ops', { enabled: true }),
      await admin.get('/webhooks'),
      await admin.get('/webhooks/ops'),
      await admin.post('/webhooks/ops/test'),
      await Promise.all(
        (['records', 'changes', 'deliveries'] as const).map((table) =>
          db.selectFrom(table).selectAll().execute(),
        ),
      ),
      server.logs,
    ]);
    expect(exposedText).not.toContain(secret.slice(6));
    expect(verifySignature(secret, receiver.received.at(-1)!).type).toBeTruthy();
  });

  test('a new secret replaces the old one', async () => {
    const { admin, receiver, secret } = await startWithWebhook(undefined, ['call.finished']);
    const next = (await admin.post('/webhooks/ops/secret')).secret;
    await admin.post('/webhooks/ops/test');
    expect(verifySignature(next, receiver.received[0]!)).toMatchObject({
      type: 'webhook.test',
      data: { webhook: 'ops' },
    });
    expect(() => verifySignature(secret, receiver.received[0]!)).toThrow('No matching signature');
  });
});

describe('retries', () => {
  test('a failed delivery is retried with the same id and increasing delays, and fails after 10 attempts', async () => {
    const { receiver, waitForAttempts, makeDeliveriesDue } = await startWithWebhook((_, response) =>
      response.writeHead(500).end(),
    );
    const delaysMs = [];
    for (let attemptCount = 1; attemptCount < 10; attemptCount++) {
      const { nextAttemptAt, attempts } = await waitForAttempts(attemptCount);
      delaysMs.push(Date.parse(nextAttemptAt) - Date.parse(attempts.at(-1).at));
      await makeDeliveriesDue();
    }
    expect(await waitForAttempts(10)).toMatchObject({ state: 'failed', nextAttemptAt: null });
    expect(delaysMs.slice(0, 8)).toEqual(delaysMs.slice(0, 8).toSorted((a, b) => a - b));
    expect(delaysMs[7]).toBeGreaterThanOrEqual(86_400_000);
    expect(new Set(receiver.received.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  });

  test('Retry-After extends the delay, and a later success completes the delivery', async () => {
    const statuses = [429, 204];
    const { waitForAttempts, makeDeliveriesDue } = await startWithWebhook((_, response) =>
      response.writeHead(statuses.shift()!, { 'retry-after': '3600' }).end(),
    );
    const first = await waitForAttempts(1);
    expect(Date.parse(first.nextAttemptAt) - Date.parse(first.createdAt)).toBeGreaterThanOrEqual(3_600_000);
    await makeDeliveriesDue();
    expect(await waitForAttempts(2)).toMatchObject({
      state: 'delivered',
      attempts: [{ status: 429 }, { status: 204 }],
    });
  });

  test('status 410 fails a delivery, which the owner can still retry manually', async () => {
    const statuses = [410, 200];
    const { admin, waitForAttempts } = await startWithWebhook((_, response) =>
      response.writeHead(statuses.shift()!).end(),
    );
    const { id, state } = await waitForAttempts(1);
    expect(state).toBe('failed');
    expect(await admin.post(`/deliveries/${id}/retry`)).toMatchObject({ id, state: 'delivered' });
  });

  test('manual attempts are logged, and neither consume nor postpone the automatic ones', async () => {
    const { admin, waitForAttempts } = await startWithWebhook((_, response) =>
      response.writeHead(500, { 'retry-after': '3600' }).end(),
    );
    const { id, nextAttemptAt } = await waitForAttempts(1);
    for (let count = 0; count < 24; count++) await admin.post(`/deliveries/${id}/retry`);
    const delivery = await admin.post(`/deliveries/${id}/retry`);
    expect(delivery).toMatchObject({ state: 'pending', nextAttemptAt });
    expect(delivery.attempts).toHaveLength(21);
    expect([delivery.attempts[0], delivery.attempts.at(-1)]).toMatchObject([
      { number: 1 },
      { number: 26, manual: true },
    ]);
  });

  test('a redirect is a failure, and is not followed', async () => {
    const { admin, receiver } = await startWithWebhook(
      (_, response) => response.writeHead(302, { location: '/login' }).end(),
      ['call.finished'],
    );
    expect(await admin.post('/webhooks/ops/test')).toMatchObject({
      state: 'failed',
      attempts: [{ status: 302, error: expect.stringContaining('Redirects') }],
    });
    expect(receiver.received.map(({ url }) => url)).toEqual(['/ops']);
  });

  test('a disabled webhook keeps its pending deliveries until it is enabled', async () => {
    const statuses = [500];
    const { admin, server, receiver, listDeliveries, waitForAttempts, makeDeliveriesDue } =
      await startWithWebhook((_, response) =>
        response.writeHead(statuses.shift() ?? 200, { 'retry-after': '3600' }).end(),
      );
    const { id } = await waitForAttempts(1);
    await admin.patch('/webhooks/ops', { enabled: false });
    await makeDeliveriesDue();
    await server.services.webhooks.sendDue();
    const row = await server.services.store.db.selectFrom('deliveries').select('next_at').executeTakeFirst();
    expect([row?.next_at, receiver.received.length]).toEqual([0, 1]);
    expect(await listDeliveries()).toMatchObject([{ state: 'pending', nextAttemptAt: null }]);
    await admin.patch('/webhooks/ops', { enabled: true });
    expect(await waitForAttempts(2)).toMatchObject({ id, state: 'delivered' });
  });
});

describe('the queue', () => {
  test('a receiver that never responds does not block another webhook', async () => {
    const { admin, receiver, listDeliveries } = await startWithWebhook(
      ({ url }, response) => url === '/quick' && response.end(),
    );
    await admin.put('/webhooks/quick', { url: `${receiver.url}/quick` });
    for (let count = 1; count <= 20; count++) await admin.patch('/settings', { retentionDays: count });
    await waitUntil(
      async () =>
        (await listDeliveries('quick')).filter(({ state }: any) => state === 'delivered').length === 21,
    );
    expect(receiver.received.filter(({ url }) => url === '/ops')).toHaveLength(8);
  });

  test('approval.requested is sent while the receiver hangs on a backlog of other events', async () => {
    const { admin, visit, receiver, listDeliveries } = await startWithWebhook(
      ({ body }, response) => body.includes('approval.requested') && response.end(),
      ['policy.changed', 'approval.requested'],
    );
    await admin.put('/tools/refund', { kind: 'ability', mode: 'staff' });
    for (let count = 1; count <= 30; count++) await admin.patch('/settings', { retentionDays: count });
    await waitUntil(() => receiver.received.length === 8);
    await (await visit({ abilities: [createAbility('refund')] })).run('refund');
    await waitUntil(async () => (await listDeliveries()).some(({ state }: any) => state === 'delivered'));
    // No other attempt has timed out, so the approval did not wait for a free slot.
    expect((await listDeliveries()).flatMap(({ attempts }: any) => attempts)).toMatchObject([
      { status: 200 },
    ]);
    expect(receiver.received.slice(8).map(({ body }) => JSON.parse(body).type)).toEqual([
      'approval.requested',
    ]);
  });

  test('an alert that recurs is sent once a day', async () => {
    const { server, listDeliveries } = await startWithWebhook(undefined, ['alert.raised']);
    for (const message of ['First.', 'Second.'])
      await raiseAlert(server.services.store, 'token_budget', message);
    expect((await listDeliveries()).map(({ payload }: any) => JSON.parse(payload))).toMatchObject([
      { type: 'alert.raised', data: { kind: 'token_budget', message: 'First.' } },
    ]);
  });

  test('a delivery that a shutdown interrupted is sent by the next server', async () => {
    let shouldRespond = false;
    const { server, receiver } = await startWithWebhook((_, response) => shouldRespond && response.end());
    await waitUntil(() => receiver.received.length);
    await server.stop();
    shouldRespond = true;
    const next = closeAfterTest(await startTestServer({ dataDir: server.dataDir, env: server.env }));
    const { items } = await waitUntil(async () => {
      const page = await next.admin.get('/webhooks/ops/deliveries?state=delivered');
      return page.items.length ? page : undefined;
    });
    expect(items[0].attempts).toHaveLength(1);
  });

  test('a delivery whose lease has expired is claimed again', async () => {
    let requestCount = 0;
    const { receiver, waitForAttempts, makeDeliveriesDue } = await startWithWebhook((_, response) => {
      requestCount++;
      // The first request gets no response.
      if (requestCount > 1) response.end();
    });
    await waitUntil(() => receiver.received.length);
    await makeDeliveriesDue();
    expect(await waitForAttempts(1)).toMatchObject({ state: 'delivered' });
  });

  test.runIf(POSTGRES_URL)('two servers share the queue, and send no delivery twice', async () => {
    const { admin, server, receiver, listDeliveries } = await startWithWebhook();
    const second = closeAfterTest(await startTestServer({ dataDir: server.dataDir, env: server.env }));
    await Promise.all(
      Array.from({ length: 60 }, (_, index) =>
        (index % 2 ? admin : second.admin).patch('/settings', { retentionDays: index + 1 }),
      ),
    );
    await waitUntil(async () => (await listDeliveries()).every(({ state }: any) => state === 'delivered'));
    const ids = receiver.received.map(({ headers }) => headers['webhook-id']);
    expect([ids.length, new Set(ids).size]).toEqual([61, 61]);
  });

  test('the log is paginated, and retains the newest 1,000 finished deliveries and recent pending ones', async () => {
    const { admin, server } = await startWithWebhook(undefined, ['call.finished']);
    const { store } = server.services;
    const now = Date.now();
    const createRow = (id: string, age: number, state: 'delivered' | 'pending') => ({
      id,
      webhook: 'ops',
      type: 'call.finished',
      visitor_id: null,
      payload: '{}',
      attempts: '[]',
      state,
      created_at: now - age,
      next_at: state === 'pending' ? now + 1e9 : null,
    });
    const rows = Array.from({ length: 1_020 }, (_, index) => createRow(`m${index}`, index, 'delivered'));
    await store.db
      .insertInto('deliveries')
      .values([...rows, createRow('waits', 5_000, 'pending'), createRow('old', 3e9, 'pending')])
      .execute();
    await pruneDeliveryLog(store);

    const ids = [];
    for (let cursor = ''; cursor !== 'null';) {
      const page = await admin.get(`/webhooks/ops/deliveries?limit=400${cursor && `&cursor=${cursor}`}`);
      ids.push(...page.items.map(({ id }: any) => id));
      cursor = String(page.nextCursor);
    }
    expect(ids).toEqual([...rows.slice(0, 1_000).map(({ id }) => id), 'waits']);
  });
});

describe('the routes', () => {
  test('deleting a webhook also deletes its deliveries and its secret', async () => {
    const { admin, receiver, secret, waitForAttempts, listDeliveries } = await startWithWebhook(
      (_, response) => response.writeHead(500).end(),
    );
    await waitForAttempts(1);
    await admin.delete('/webhooks/ops');
    expect((await admin.request('POST', '/webhooks/ops/test')).status).toBe(404);
    const recreated = await admin.put('/webhooks/ops', { url: receiver.url, events: ['call.finished'] });
    expect(recreated.secret).toMatch(/^whsec_/);
    expect(recreated.secret).not.toBe(secret);
    expect(await listDeliveries()).toEqual([]);
  });

  test('the outbound rules are enforced on save, and again on delivery', async () => {
    const { admin, receiver } = await startWithWebhook(undefined, ['call.finished']);
    const other = closeAfterTest(await startBackend((_, response) => response.end()));
    expect((await admin.request('PUT', '/webhooks/other', { url: other.url })).body.error.code).toBe(
      'outbound_refused',
    );
    await admin.patch('/settings', { outboundDomains: ['example.com'] });
    expect((await admin.post('/webhooks/ops/test')).attempts).toMatchObject([
      { status: null, error: expect.stringContaining('outboundDomains') },
    ]);
    expect([...receiver.received, ...other.received]).toEqual([]);
  });

  test('invalid input is rejected with the path of the field', async () => {
    const { admin, receiver } = await startWithWebhook();
    const getErrorMessage = async (name: string, body: object) =>
      (await admin.request('PUT', `/webhooks/${name}`, body)).body.error.message;
    expect(await getErrorMessage('a', { url: 'not a url' })).toMatch(/^url: /);
    expect(await getErrorMessage('a', { url: `http://user:word@${receiver.host}` })).toMatch(
      /^url: .*password/,
    );
    expect(await getErrorMessage('a', { url: receiver.url, events: ['nothing'] })).toMatch(/^events\[0\]: /);
    expect(await getErrorMessage('a%20b', { url: receiver.url })).toMatch(/^name: /);
    expect(await getErrorMessage('ops', { url: receiver.url, version: 0 })).toMatch(/exists already/);
  });
});
