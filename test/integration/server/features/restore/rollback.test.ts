import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { prepareEdit } from '../../../../../server/catalog/prepare-edit.ts';
import { openCore } from '../../../../../server/app/core.ts';
import { markRestored } from '../../../../../server/platform/database/restore-marks.ts';
import type { Store } from '../../../../../server/platform/database/store.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { runCli } from '../../../../support/process.ts';
import type { TestServer } from '../../../../support/server.ts';
import { createId } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { startWithOpenCalls } from './restore-scenario.ts';

/** In foreign-key order: a referenced table comes first. */
const TABLE_NAMES =
  'catalog records database_state visitors conversations entries calls deliveries links alerts';

/** Returns a function that restores every row, as reverting a disk snapshot does. */
async function takeSnapshot(store: Store) {
  const tables = TABLE_NAMES.split(' ') as any[];
  const rows = await store.transact(async ({ db }) => {
    const rowsByTable = [];
    for (const table of tables) rowsByTable.push(await db.selectFrom(table).selectAll().execute());
    return rowsByTable;
  });
  return () =>
    store.transact(async ({ db, dialect }) => {
      if (dialect === 'postgres') await sql.raw(`lock table conversations, ${tables.join()}`).execute(db);
      for (const table of tables.toReversed()) await db.deleteFrom(table).execute();
      for (const [index, table] of tables.entries())
        if (rows[index].length) await db.insertInto(table).values(rows[index]).execute();
    });
}

/** Opens the database as a CLI command other than `serve` does. */
async function openAsCommand({ dataDir, env }: TestServer) {
  const core = await openCore({ dataDir, env });
  closeAfterTest(core.store);
  return core;
}

async function simulateRestore({ services }: TestServer) {
  await markRestored(services.store.db);
  await services.catalog.refresh();
}

test('a rollback of calls alone is detected by a running server', async () => {
  const { server, runOpenCalls, expectRecovered } = await startWithOpenCalls();
  const { store } = server.services;
  const getWatermark = async () =>
    (await store.db.selectFrom('database_state').select('watermark').executeTakeFirstOrThrow()).watermark;
  const revertSnapshot = await takeSnapshot(store);
  const watermark = await getWatermark();
  await runOpenCalls();
  await waitUntil(async () => (await getWatermark()) > watermark);
  await revertSnapshot();
  await expectRecovered(server);
});

test('the first approval after a rollback starts no call', async () => {
  const { server, admin, api, refund, runOpenCalls, expectRecovered } = await startWithOpenCalls();
  const revertSnapshot = await takeSnapshot(server.services.store);
  await runOpenCalls();
  await admin.patch('/settings', { retentionDays: 90 });
  await revertSnapshot();
  expect([409, 503]).toContain((await admin.request('POST', `/calls/${refund.id}/approve`)).status);
  await expectRecovered(server);
  expect(api.received).toHaveLength(2);
});

test('open event streams resync to the database after a rollback', async () => {
  const { server, admin, visitor, removal, visit } = await startWithOpenCalls();
  const revertSnapshot = await takeSnapshot(server.services.store);
  await visitor.decide(removal, 'decline');
  await visitor.waitForCall('declined');
  const newVisitor = await visit();
  await newVisitor.run('remove');
  await newVisitor.waitForCall('awaiting_visitor');
  await admin.patch('/settings', { retentionDays: 90 });
  await revertSnapshot();
  await visitor.waitForCall('unknown', removal.id);
  await waitUntil(() => newVisitor.view.ended || newVisitor.view.rev === 0);
  expect(visitor.getCalls().map(({ state }) => state)).toEqual(['unknown', 'unknown']);
});

test('a catalog change right after a rollback is kept, and the rolled-back records are not', async () => {
  const { server, admin, saveTool, visitor } = await startWithOpenCalls();
  const { store, catalog } = server.services;
  const revertSnapshot = await takeSnapshot(store);
  for (const name of ['first', 'second', 'third']) await saveTool(name);
  await revertSnapshot();
  await catalog.change('owner', (draft) =>
    draft.putSettings({ ...draft.current.settings, killSwitch: true }),
  );
  expect([...catalog.current.tools.keys()].sort()).toEqual(['post', 'refund', 'remove']);
  expect(await visitor.run('post')).toMatchObject({ state: 'denied', reason: 'paused' });
  await admin.patch('/settings', { retentionDays: 90 });
  expect(await admin.get('/settings')).toMatchObject({ paused: true, killSwitch: true });
});

test.each([0, 1, 2])(
  'a catalog that was rolled back by one version and then changed %i times is fully reloaded',
  async (changeCount) => {
    const { server } = await startWithOpenCalls();
    await server.stop();
    const reader = await openAsCommand(server);
    const revertSnapshot = await takeSnapshot(reader.store);
    await reader.catalog.change('owner', (draft) => draft.remove('tools', 'refund'));
    const { tools } = reader.catalog.current;
    const preparedEdit = await prepareEdit(reader.catalog, (draft) => draft.current.tools.has('refund'));
    await revertSnapshot();

    const writer = await openAsCommand(server);
    for (let days = 1; days <= changeCount; days++)
      await writer.catalog.change('owner', (draft) =>
        draft.putSettings({ ...draft.current.settings, retentionDays: days }),
      );
    const reloaded = await reader.catalog.refresh();
    expect(reloaded).toEqual(writer.catalog.current);
    expect(reloaded.tools.has('refund')).toBe(true);
    expect(reloaded.tools.get('post')).toBe(tools.get('post'));
    expect(await preparedEdit.save('owner')).toBe(true);
  },
);

test('a restored database resumes no turn, and adds a restored notice', async () => {
  const { server, model, api, startTurn, startServer, connectVisitor, expectRecovered } =
    await startWithOpenCalls();
  await startTurn();
  await server.stop();
  expect((await runCli(['mark-restored', '--data', server.dataDir], server.env)).code).toBe(0);
  const restored = await startServer();
  await expectRecovered(restored);

  const visitor = connectVisitor(restored);
  closeAfterTest({ close: visitor.disconnect });
  await visitor.connect();
  await visitor.waitForNotice('restored');
  await restored.services.turns.resumeOverdueTurns();
  expect([visitor.view.busy, model.requests.length, api.received.length]).toEqual([false, 1, 0]);
});

test('a reply that was in progress during a restore starts no call', async () => {
  const { server, admin, api, visitor, startTurn } = await startWithOpenCalls();
  const finishReply = await startTurn();
  await simulateRestore(server);
  await admin.patch('/settings', { paused: false });
  finishReply();
  await waitUntil(() => !server.services.turns.activeRequestCount);
  await visitor.waitForNotice('restored');
  expect((await admin.get('/calls?tool=post')).items).toEqual([]);
  expect(api.received).toEqual([]);
});

test('a recovery that was interrupted is finished by the next server', async () => {
  const { server, startServer, expectRecovered } = await startWithOpenCalls();
  await server.stop();
  const { store } = await openAsCommand(server);
  await store.db.updateTable('database_state').set({ recovering: 1 }).execute();
  await expectRecovered(await startServer());
});

test('after a restore, a finished call can’t be undone and a running one can still be settled', async () => {
  const { server, admin, visitor } = await startWithOpenCalls();
  const [finished, running] = [await visitor.run('count'), await visitor.run('count')];
  await visitor.perform(finished);
  const claim = { call: running.id, claimant: createId() };
  await visitor.sendCommand('claim', claim);
  await simulateRestore(server);
  await admin.patch('/settings', { paused: false });

  expect((await visitor.request('undo', { call: finished.id })).status).toBe(409);
  expect((await visitor.sendCommand('claim', claim)).granted).toBe(false);
  const settled = await visitor.sendCommand('settle', { ...claim, outcome: { state: 'succeeded' } });
  expect(settled.call.state).toBe('succeeded');
});

test('a command first sent before a restore is rejected, and a later one is accepted', async () => {
  const { server, admin, api, model, visitor } = await startWithOpenCalls();
  const run = { id: createId(), tool: 'post', args: {}, via: 'command' };
  await visitor.sendCommand('run', { ...run, id: createId(), tool: 'count', ageMs: 60_000 });
  await simulateRestore(server);
  await admin.patch('/settings', { paused: false });

  for (const [name, body] of Object.entries({ run, send: { id: createId(), text: 'Post it' } }))
    expect(await visitor.request(name, { ...body, ageMs: 60_000 })).toMatchObject({
      status: 409,
      body: { error: { code: 'restored' } },
    });
  expect([api.received, model.requests]).toEqual([[], []]);
  await visitor.sendCommand('run', { ...run, ageMs: 0 });
  await waitUntil(() => api.received.length);
});

test('a restored database delivers only the policy.changed event of its pause, and deletes one-time links', async () => {
  const { server, admin, api } = await startWithOpenCalls();
  const { db } = server.services.store;
  await admin.put('/webhooks/ops', { url: `${api.url}/events` });
  await waitUntil(async () => (await admin.get('/webhooks/ops/deliveries?state=delivered')).items.length);
  await db
    .updateTable('deliveries')
    .set({ state: 'pending', next_at: Date.now() + 60_000 })
    .execute();
  const link = { id: createId(), kind: 'invitation', role: 'owner', email: null, issued_by: 'owner' } as any;
  await db
    .insertInto('links')
    .values({ ...link, created_at: Date.now(), expires_at: Date.now() + 60_000 })
    .execute();
  api.received.length = 0;

  await simulateRestore(server);
  await waitUntil(async () => !(await admin.get('/webhooks/ops/deliveries?state=pending')).items.length);
  expect(api.received.map(({ body }) => JSON.parse(body))).toMatchObject([
    { type: 'policy.changed', data: { by: 'restore' } },
  ]);
  const { items: failed } = await admin.get('/webhooks/ops/deliveries?state=failed');
  expect(failed.map(({ attempts }) => attempts.at(-1).error)).toEqual(
    Array(3).fill(expect.stringContaining('the database was restored')),
  );
  expect(await db.selectFrom('links').selectAll().execute()).toEqual([]);
});
