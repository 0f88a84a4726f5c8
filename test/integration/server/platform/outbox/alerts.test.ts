import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { raiseAlert } from '../../../../../server/platform/outbox/alerts.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startBackend } from '../../../../support/http.ts';
import { runCli } from '../../../../support/process.ts';
import { startTestServer, type TestServer } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

const DAY_MS = 86_400_000;

const startServer = async (options?: object) => closeAfterTest(await startTestServer(options));

async function listKinds({ admin }: TestServer, query = ''): Promise<string[]> {
  const { items } = await admin.get(`/alerts${query}`);
  return items.map(({ kind }: { kind: string }) => kind).sort();
}

/** Moves every stored timestamp of the alerts one day back. */
async function backdateAlerts({ services: { store } }: TestServer): Promise<void> {
  for (const { kind, at, detail } of await store.db.selectFrom('alerts').selectAll().execute()) {
    const earlier = detail.replace(/(?<="dismissedAt":)\d+/, (time) => String(Number(time) - DAY_MS));
    await store.db
      .updateTable('alerts')
      .set({ at: at - DAY_MS, detail: earlier })
      .where('kind', '=', kind)
      .execute();
  }
}

test('budget alerts expire with their UTC day, and the others do not', async () => {
  const server = await startServer();
  const kinds = ['restored', 'storage_budget', 'token_budget', 'token_share', 'untrusted_proxy'] as const;
  for (const kind of kinds) await raiseAlert(server.services.store, kind, 'A message.');
  expect(await listKinds(server)).toEqual(kinds);
  await backdateAlerts(server);
  expect(await listKinds(server)).toEqual(['restored', 'untrusted_proxy']);
});

test('a dismissed alert stays hidden for the day, and returns if it recurs on the next', async () => {
  const server = await startServer();
  const raiseBudgetAlert = () => raiseAlert(server.services.store, 'token_budget', 'A message.');
  await raiseBudgetAlert();
  await server.admin.delete('/alerts/token_budget');
  await raiseBudgetAlert();
  expect(await listKinds(server)).toEqual([]);
  expect(await listKinds(server, '?includeDismissed=true')).toEqual(['token_budget']);

  await backdateAlerts(server);
  expect(await listKinds(server, '?includeDismissed=true')).toEqual([]);
  await raiseBudgetAlert();
  expect(await listKinds(server)).toEqual(['token_budget']);
  expect((await server.admin.request('DELETE', '/alerts/other')).status).toBe(400);
});

test('an alert that recurs is sent to webhooks once a day', async () => {
  const receiver = closeAfterTest(await startBackend((_, response) => response.end()));
  const server = await startServer({ env: { SYNCANIX_PRIVATE_HOSTS: receiver.host } });
  await server.admin.put('/webhooks/hook', { url: receiver.url, events: ['alert.raised'] });
  async function raiseAndCountDeliveries(): Promise<number> {
    await raiseAlert(server.services.store, 'token_budget', 'A message.');
    return (await server.admin.get('/webhooks/hook/deliveries')).items.length;
  }
  expect([await raiseAndCountDeliveries(), await raiseAndCountDeliveries()]).toEqual([1, 1]);
  await backdateAlerts(server);
  expect(await raiseAndCountDeliveries()).toBe(2);
});

test('dismissing one restore does not hide the next', async () => {
  const server = await startServer();
  await raiseAlert(server.services.store, 'restored', 'The first.');
  await server.admin.delete('/alerts/restored');
  expect(await listKinds(server)).toEqual([]);
  await raiseAlert(server.services.store, 'restored', 'The second.');
  expect((await server.admin.get('/alerts')).items).toMatchObject([{ message: 'The second.' }]);
});

test.each(['the API', 'a catalog file'])('resuming through %s clears the restore alert', async (route) => {
  const server = await startServer();
  await server.admin.patch('/settings', { paused: true });
  await raiseAlert(server.services.store, 'restored', 'A message.');
  await server.admin.patch('/settings', { killSwitch: true });
  expect(await listKinds(server)).toEqual(['restored']);

  if (route === 'the API') await server.admin.patch('/settings', { paused: false });
  else {
    const file = join(server.dataDir, 'catalog.yaml');
    writeFileSync(file, 'settings: { paused: false }');
    const applied = await runCli(['apply', file, '--resume', '--data', server.dataDir], server.env);
    expect(applied).toMatchObject({ code: 0 });
  }
  await server.admin.patch('/settings', { paused: true });
  expect(await listKinds(server)).toEqual([]);
});

test('an untrusted proxy is reported by doctor, even if dismissed, until it is trusted', async () => {
  const server = await startServer();
  await fetch(`${server.url}/v1/conversations`, {
    method: 'POST',
    headers: { origin: 'http://localhost', 'x-forwarded-for': '203.0.113.7' },
    body: JSON.stringify({ token: createVisitor(server.url).state.token }),
  });
  await waitUntil(async () => (await listKinds(server)).includes('untrusted_proxy'));
  await server.admin.delete('/alerts/untrusted_proxy');
  const runDoctor = async (env: object) => (await runCli(['doctor', '--data', server.dataDir], env)).output;
  expect(await runDoctor(server.env)).toMatch(/note +proxy .*SYNCANIX_TRUSTED_PROXIES/);

  await server.stop();
  const env = { ...server.env, SYNCANIX_TRUSTED_PROXIES: 'loopback' };
  const restarted = await startServer({ dataDir: server.dataDir, env });
  expect(await listKinds(restarted, '?includeDismissed=true')).toEqual([]);
  expect(await runDoctor(env)).toMatch(/ok +alerts/);
});
