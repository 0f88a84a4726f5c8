import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { applyRetention, RETENTION_INTERVAL_MS } from '../../../../../server/features/audit/retention.ts';
import { recordChanges } from '../../../../../server/catalog/write-changes.ts';
import { getSqlitePath } from '../../../../../server/platform/database/sqlite.ts';
import { createAbility, closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { startBackend } from '../../../../support/http.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { signToken, startTestServer, type TestServer } from '../../../../support/server.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

const abilities = [
  createAbility('count', { permission: 'read' }),
  createAbility('refund', { permission: 'financial' }),
];
const DAY_MS = 86_400_000;

/** Serializes every row of every table, so that a table added later is searched too. */
async function dumpDatabase({ services: { store } }: TestServer) {
  const rows: unknown[] = [];
  for (const { name } of await store.db.introspection.getTables())
    rows.push(
      await store.db
        .selectFrom(name as any)
        .selectAll()
        .execute(),
    );
  return JSON.stringify(rows);
}

const listFilesContaining = ({ dataDir }: TestServer, text: string) =>
  readdirSync(dataDir)
    // The watermark files are empty, and are replaced as the server runs.
    .filter((name) => !name.startsWith('watermark-') && readFileSync(join(dataDir, name)).includes(text));

async function startWithWebhook() {
  const webhookReceiver = closeAfterTest(await startBackend((_, response) => response.end()));
  const assistant = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: webhookReceiver.host } });
  await assistant.admin.put('/webhooks/all', { url: webhookReceiver.url });
  /** Creates a visitor whose data contains `marker` in every field that a visitor controls. */
  async function createMarkedVisitor(marker: string, sub?: string) {
    const identity = sub && (await signToken({ sub, email: `${marker}-claim` }));
    const page = {
      url: `http://127.0.0.1:1/${marker}-url`,
      context: { note: `${marker}-context` },
      abilities: [...abilities, createAbility(`of_${marker}`, { description: `${marker}-description` })],
    };
    const visitor = await assistant.visit({ identity, page });
    await visitor.send(`${marker}-message`);
    await visitor.waitForReply('Done.');
    const call = await visitor.run('count', { note: `${marker}-argument` });
    await visitor.perform(call, { state: 'succeeded', result: `${marker}-result` });
    return visitor;
  }
  return { ...assistant, webhookReceiver, createMarkedVisitor };
}

test('a user’s data is exported, then erased from every table and file, and other users’ data is kept', async () => {
  const { server, admin, createMarkedVisitor } = await startWithWebhook();
  const [phone] = [
    await createMarkedVisitor('alpha', 'alpha-user'),
    await createMarkedVisitor('alpha', 'alpha-user'),
  ];
  const other = await createMarkedVisitor('bravo', 'bravo-user');
  const waiting = await phone.run('refund', { note: 'alpha-refund' });

  const exported: string = await admin.get('/visitor-data?user=alpha-user');
  const types = exported
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).type);
  expect(new Set(types)).toEqual(
    new Set(['visitor', 'conversation', 'entry', 'call', 'delivery', 'sighting']),
  );
  for (const field of ['claim', 'url', 'description', 'context', 'message', 'argument', 'result', 'refund'])
    expect(exported).toContain(`alpha-${field}`);
  expect(exported).toMatch(/"type":"conversation".*alpha-description/);
  expect(exported).not.toContain('bravo');

  const counts = { visitors: 2, conversations: 2, calls: 3, deliveries: 5 };
  expect(await admin.delete('/visitor-data?user=alpha-user')).toEqual(counts);
  await waitUntil(() => phone.view.ended);
  expect(other.view.ended).toBe(false);
  expect(await dumpDatabase(server)).not.toContain('alpha-');
  expect(await dumpDatabase(server)).toContain('bravo-result');
  expect(listFilesContaining(server, 'alpha-')).toEqual([]);
  expect((await admin.request('POST', `/calls/${waiting.id}/approve`)).status).toBe(404);
  expect((await admin.get('/audit?limit=1')).items).toMatchObject([
    { actor: 'admin token', collection: 'erasures', name: 'a user', before: counts, after: null },
  ]);
  expect((await admin.request('DELETE', '/visitor-data?user=alpha-user')).status).toBe(404);
  for (const query of ['', '?user=', '?user=a&visitor=b'])
    expect((await admin.request('DELETE', `/visitor-data${query}`)).status).toBe(400);
});

test.skipIf(POSTGRES_URL).each(['running', 'restarted'])(
  'an erasure during a backup reports a pending purge, and a %s server completes it',
  async (state) => {
    const { server, admin, createMarkedVisitor } = await startWithWebhook();
    await createMarkedVisitor('alpha', 'alpha-user');
    const backup = closeAfterTest(new DatabaseSync(getSqlitePath(server.dataDir)));
    backup.exec('begin; select count(*) from entries');

    // The reader is in this thread, so a checkpoint that waited for it would outlast the test's timeout.
    await sql`pragma busy_timeout = 60000`.execute(server.services.store.db);
    const erasure = await admin.delete('/visitor-data?user=alpha-user');
    expect(erasure).toMatchObject({ conversations: 1, pending: expect.stringContaining('backup') });
    expect(await dumpDatabase(server)).not.toContain('alpha-');
    expect(listFilesContaining(server, 'alpha-')).not.toEqual([]);

    if (state === 'restarted') {
      await server.stop();
      closeAfterTest(await startTestServer({ dataDir: server.dataDir, env: server.env }));
    }
    backup.exec('commit');
    await waitUntil(() => !listFilesContaining(server, 'alpha-').length);
  },
);

test('a user who opened the chat but sent no message can be erased', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const page = { url: 'http://127.0.0.1:1/alpha-url', abilities };
  const visitor = await visit({ page, identity: await signToken({ sub: 'alpha-user' }) });
  await visitor.sendCommand('page');
  await waitUntil(async () => (await dumpDatabase(server)).includes('alpha-url'));
  expect(await admin.get('/visitor-data?user=alpha-user')).toContain('alpha-url');
  await admin.delete('/visitor-data?user=alpha-user');
  expect(await dumpDatabase(server)).not.toContain('alpha-');
  expect((await admin.get('/tools/count')).seen).toMatchObject({ url: '', permission: 'read' });
});

test('after an erasure, a repeated command or a late result runs and stores nothing', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const visitor = await visit({ abilities, identity: await signToken({ sub: 'alpha-user' }) });
  const run = { id: createId(), tool: 'count', args: {}, via: 'command' };
  const claim = { call: (await visitor.sendCommand('run', run)).call.id, claimant: createId() };
  await visitor.sendCommand('claim', claim);
  await admin.delete(`/visitor-data?visitor=${(await admin.get(`/calls/${claim.call}`)).visitor}`);

  const settle = { ...claim, outcome: { state: 'succeeded', result: 'alpha-result' } };
  for (const [name, body] of Object.entries({ run, claim, settle }))
    expect((await visitor.request(name, body)).body.error.code).toBe('identity_changed');
  expect((await admin.get('/calls')).items).toEqual([]);
  expect(await dumpDatabase(server)).not.toContain('alpha-');
});

test('an erasure concurrent with new conversations leaves none stored', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const visitor = await visit({ identity: await signToken({ sub: 'alpha-user' }) });
  await visitor.send('alpha-first');
  const sendInNewConversation = () =>
    visitor.request('send', { id: createId(), conversation: createId(), text: 'alpha-more' });
  const startConcurrentSends = () => Array.from({ length: 10 }, sendInNewConversation);
  const replies = await Promise.all([
    ...startConcurrentSends(),
    admin.request('DELETE', '/visitor-data?user=alpha-user'),
    ...startConcurrentSends(),
  ]);
  expect(replies.filter(({ status }) => status !== 200 && status !== 409)).toEqual([]);
  expect(await dumpDatabase(server)).not.toContain('alpha-');
});

test('retention deletes expired rows, but keeps open calls and recently ended calls', async () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => {
    vi.useRealTimers();
  });
  const { server, admin, createMarkedVisitor } = await startWithWebhook();
  const { store } = server.services;
  await admin.patch('/settings', { expiry: { staffMinutes: 30 * 24 * 60 } });
  await createMarkedVisitor('alpha');
  const activeVisitor = await createMarkedVisitor('bravo');
  const openCall = await activeVisitor.run('refund');
  // The fake clock advances in steps, and calls created in the same millisecond have no defined order.
  vi.setSystemTime(Date.now() + 100);
  const recentCall = await activeVisitor.run('refund');
  const changes = Array(450).fill({ collection: 'tools', name: 'alpha-tool', before: null, after: {} });
  await store.transact((tx) => recordChanges(tx, 'script', changes));
  const pending = store.db.selectFrom('deliveries').select('id').where('state', '=', 'pending');
  await waitUntil(async () => !(await pending.executeTakeFirst()));

  vi.setSystemTime(Date.now() + 8 * DAY_MS);
  await applyRetention(server.services);
  expect(await dumpDatabase(server)).toContain('alpha-message');

  await admin.post(`/calls/${recentCall.id}/reject`);
  await activeVisitor.send('A new message');
  await admin.patch('/settings', { retentionDays: 7 });
  await Promise.all([applyRetention(server.services), applyRetention(server.services)]);
  const remainingData = await dumpDatabase(server);
  expect(remainingData).not.toMatch(/alpha-|bravo-(message|argument|result)/);
  expect(listFilesContaining(server, 'alpha-')).toEqual([]);
  expect(remainingData).toContain('A new message');
  expect(await store.db.selectFrom('visitors').select('id').execute()).toHaveLength(1);
  expect((await admin.get('/audit')).items).toMatchObject([
    { collection: 'settings' },
    { id: recentCall.id },
    { id: openCall.id, state: 'awaiting_staff' },
  ]);
  expect((await admin.post(`/calls/${openCall.id}/approve`)).state).toBe('ready');
});

test('one run of retention removes a visitor together with their webhook deliveries', async () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => {
    vi.useRealTimers();
  });
  const { server, admin, createMarkedVisitor } = await startWithWebhook();
  const { db } = server.services.store;
  await admin.patch('/settings', { retentionDays: 1 });
  await createMarkedVisitor('alpha');
  await waitUntil(
    async () =>
      !(await db.selectFrom('deliveries').select('id').where('state', '=', 'pending').executeTakeFirst()),
  );
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  await applyRetention(server.services);
  expect(await db.selectFrom('visitors').select('id').execute()).toEqual([]);
});

test('the server applies retention periodically', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => {
    vi.useRealTimers();
  });
  const { server, admin } = await startAssistant({ model: false });
  await admin.patch('/settings', { retentionDays: 1 });
  await createVisitor(server.url).send('Hi');
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  vi.advanceTimersByTime(RETENTION_INTERVAL_MS);
  await waitUntil(async () => !(await admin.get('/conversations')).items.length);
  expect(server.logs).toEqual([]);
});

test('a server-run call that ends after its erasure logs no error', async () => {
  const { server, admin, api, saveTool, visit } = await startWithApi(() => {}, { model: false });
  await saveTool('lookup');
  const visitor = await visit({ identity: await signToken({ sub: 'alpha-user' }) });
  await visitor.run('lookup');
  await waitUntil(() => api.received.length);
  await admin.delete('/visitor-data?user=alpha-user');
  // Stopping aborts the request, and waits for the write of its outcome.
  await server.stop();
  expect(server.logs.join('')).not.toContain('Background work failed');
});
