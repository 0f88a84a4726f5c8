import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { applyRetention } from '../../../../server/features/audit/retention.ts';
import { markRestored } from '../../../../server/platform/database/restore-marks.ts';
import { createAbility, closeAfterTest } from '../../../support/assistant.ts';
import { copyCall } from '../../../support/copied-calls.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { connectMcp } from '../../../support/mcp-client.ts';
import { signToken, startTestServer, type TestServer } from '../../../support/server.ts';
import { createId, createVisitor, type Visitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const DAY_MS = 86_400_000;
const SUM_QUOTA = { scope: 'user', windowMinutes: 60, sumArgument: 'amount', max: 100, onExceeded: 'deny' };
const COUNT_QUOTA = { scope: 'global', windowMinutes: 60, max: 1, onExceeded: 'deny' };

let server: TestServer;
let backend: Awaited<ReturnType<typeof startBackend>>;

beforeAll(async () => {
  // The argument `statuses` has the status of each attempt of a call.
  backend = await startBackend(({ body, headers }, response) => {
    const key = headers['idempotency-key'];
    const attempts = backend.received.filter((request) => request.headers['idempotency-key'] === key);
    sendJson(response, {}, JSON.parse(body).statuses?.[attempts.length - 1]);
  });
  server = await startTestServer({
    env: { SYNCANIX_PRIVATE_HOSTS: backend.host, SYNCANIX_TRUSTED_PROXIES: 'loopback' },
  });
  await server.admin.patch('/settings', {
    limits: { messagesPerAddressMinute: 1e6, messagesPerVisitorMinute: 1e6 },
    mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
  });
});
afterEach(() => vi.useRealTimers());
afterAll(() => Promise.all([server.close(), backend.close()]));

async function saveTool(quotas: object[] | null, fields: object = {}, name = `tool_${createId()}`) {
  await server.admin.put(`/tools/${name}`, {
    kind: 'http',
    description: 'Refunds.',
    mode: 'auto',
    inputSchema: { type: 'object', properties: { amount: {}, fee: {}, statuses: {} } },
    request: { method: 'POST', url: backend.url },
    quotas,
    ...fields,
  });
  return name;
}

const createGuest = (options: object = {}) => createVisitor(server.url, options);
const createUser = async (sub: string) =>
  createGuest({ identity: await signToken({ sub }, { expires: '9d' }) });

/** Resolves to the admin API's view of a call, once it has ended or waits for a person. */
const waitForCall = ({ id }: { id: string }) =>
  waitUntil(async () => {
    const call = await server.admin.get(`/calls/${id}`);
    return call.state !== 'running' && call;
  });

const runCall = async (visitor: Visitor, tool: string, args: object = {}) =>
  waitForCall(await visitor.run(tool, args));

/** Returns the total that the tool's first quota has for `visitor`, from a call that exceeds it. */
const readUsed = async (visitor: Visitor, tool: string) =>
  (await runCall(visitor, tool, { amount: 1e9, fee: 1e9 })).exceededQuota.used;

function advanceClock(durationMs: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + durationMs });
}

test('a user has one exact total across browsers and MCP, and only staff see it', async () => {
  const tool = await saveTool([{ ...SUM_QUOTA, max: 0.3 }]);
  expect((await runCall(await createUser('exact'), tool, { amount: 0.1 })).state).toBe('succeeded');
  const mcpClient = closeAfterTest(await connectMcp(server, { sub: 'exact' }));
  expect((await mcpClient.call(tool, { amount: 0.2 })).state).toBe('succeeded');
  expect(await mcpClient.call(tool, { amount: 0.01 })).toMatchObject({ state: 'denied', isError: true });

  const id = createId();
  const reply = await (
    await createUser('exact')
  ).request('run', { id, tool, args: { amount: 1 }, via: 'command' });
  expect(reply.body.call).toMatchObject({ state: 'denied', reason: 'over_quota' });
  expect(JSON.stringify(reply.body)).not.toContain('0.3');
  expect((await waitForCall(reply.body.call)).exceededQuota).toMatchObject({ max: 0.3, used: '0.3' });
  expect(await readUsed(await createUser('other'), tool)).toBe('0');
});

test('guests count by IPv4 address or IPv6 /64, whatever their visitor token', async () => {
  const tool = await saveTool([SUM_QUOTA]);
  await runCall(createGuest({ address: '192.0.2.1' }), tool, { amount: 10 });
  await runCall(createGuest({ address: '2001:db8::1' }), tool, { amount: 20 });
  const addresses = ['192.0.2.1', '192.0.2.2', '2001:db8::2', '2001:db8:0:1::1'];
  const totals = await Promise.all(addresses.map((address) => readUsed(createGuest({ address }), tool)));
  expect(totals).toEqual(['10', '0', '20', '0']);
});

test('a call leaves the window at the exact millisecond, and its rows are then deleted', async () => {
  const tool = await saveTool([SUM_QUOTA]);
  const guest = createGuest();
  advanceClock(0);
  await runCall(guest, tool, { amount: 60 });
  advanceClock(1_800_000);
  await runCall(guest, tool, { amount: 40 });
  advanceClock(1_799_999);
  expect(await readUsed(guest, tool)).toBe('100');
  advanceClock(1);
  expect(await readUsed(guest, tool)).toBe('40');

  advanceClock(DAY_MS);
  const { quotas, store } = server.services;
  await quotas.maintainCharges();
  for (const table of ['quota_charges', 'quota_buckets'] as const)
    expect(await store.db.selectFrom(table).selectAll().execute()).toEqual([]);
});

test.each([
  { statuses: [422], state: 'failed', used: '0' },
  { statuses: [429, 422], state: 'failed', used: '0' },
  { statuses: [500, 422], state: 'failed', used: '10' },
  { statuses: [500, 200], state: 'succeeded', used: '10' },
  { statuses: [504, 504], state: 'unknown', used: '10' },
  { statuses: [422], permission: 'read', state: 'failed', used: '10' },
])(
  'a call with the statuses $statuses is $state, and uses $used',
  async ({ statuses, permission, state, used }) => {
    const tool = await saveTool([SUM_QUOTA], { retries: 1, idempotent: true, permission });
    expect((await runCall(createGuest(), tool, { amount: 10, statuses })).state).toBe(state);
    expect(await readUsed(createGuest(), tool)).toBe(used);
    // The backfill after an edit agrees.
    await server.admin.patch(`/tools/${tool}`, { description: 'Refunds an invoice.' });
    expect(await readUsed(createGuest(), tool)).toBe(used);
  },
);

test('a request that was never sent does not count', async () => {
  const tool = await saveTool([SUM_QUOTA], {
    request: { method: 'POST', url: `${backend.url}/{amount}/{fee}` },
  });
  expect((await runCall(createGuest(), tool, { amount: 10, fee: '..' })).state).toBe('failed');
  expect(await readUsed(createGuest(), tool)).toBe('0');
});

test('a browser can’t reduce a total by a reported failure or an undo, and a repeated claim counts once', async () => {
  await server.admin.put('/tools/gift', { kind: 'ability', mode: 'auto', quotas: [SUM_QUOTA] });
  const inputSchema = { type: 'object', properties: { amount: {}, fee: {} } };
  const guest = createGuest({ abilities: [createAbility('gift', { undo: true, inputSchema })] });
  const claim = { call: (await guest.run('gift', { amount: 30 })).id, claimant: createId() };
  await guest.sendCommand('claim', claim);
  expect((await guest.sendCommand('claim', claim)).granted).toBe(true);
  await guest.sendCommand('settle', { ...claim, outcome: { state: 'failed', facts: { httpStatus: 422 } } });

  const call = await guest.run('gift', { amount: 70 });
  await guest.perform(call);
  const { call: undo } = await guest.sendCommand('undo', { call: call.id });
  expect((await guest.perform(undo)).granted).toBe(true);
  await server.admin.patch('/tools/gift', { title: 'Gift' });
  expect(await readUsed(guest, 'gift')).toBe('100');
});

test('staff approval satisfies a staff quota and counts, but does not satisfy one that denies', async () => {
  const tool = await saveTool([
    { ...SUM_QUOTA, onExceeded: 'staff' },
    { ...COUNT_QUOTA, max: 2 },
  ]);
  const guest = createGuest();
  const calls = [];
  for (const amount of [150, -500, 200]) calls.push(await runCall(guest, tool, { amount }));
  expect(calls.map(({ state }) => state)).toEqual(Array(3).fill('awaiting_staff'));
  const outcomes = [];
  for (const { id } of calls)
    outcomes.push(await waitForCall(await server.admin.post(`/calls/${id}/approve`)));
  expect(outcomes).toMatchObject([
    { state: 'succeeded' },
    { state: 'succeeded', exceededQuota: { hasInvalidValue: true } },
    { state: 'denied', reason: 'over_quota', exceededQuota: { scope: 'global', used: '2' } },
  ]);
  await server.admin.patch(`/tools/${tool}`, { quotas: [SUM_QUOTA] });
  expect(await readUsed(guest, tool)).toBe('150');
});

test('a quota that is added, edited or restored sees the calls already in its window', async () => {
  const tool = await saveTool(null, {
    modeRules: [{ when: { arg: 'amount', op: 'gt', value: 1e3 }, mode: 'never' }],
  });
  const user = await createUser('edits');
  const { store } = server.services;
  // More calls than the backfill charges, and more than it examines, in one transaction.
  await copyCall(store, (await runCall(user, tool, { amount: 0.5, fee: 0.1 })).id, 101, 1_000);
  await runCall(user, tool, { amount: 1e3, statuses: [422] });
  await copyCall(store, (await runCall(user, tool, { amount: 1e3 + 1 })).id, 300, 0);
  await runCall(createGuest(), tool, { amount: 7 });
  await saveTool([SUM_QUOTA], {}, tool);
  expect([await readUsed(user, tool), await readUsed(createGuest(), tool)]).toEqual(['51', '7']);
  await saveTool([{ ...SUM_QUOTA, sumArgument: 'fee' }], {}, tool);
  expect(await readUsed(user, tool)).toBe('10.2');

  await server.admin.delete(`/tools/${tool}`);
  await saveTool(null, {}, tool);
  await runCall(user, tool, { amount: 2 });
  await saveTool([{ ...SUM_QUOTA, scope: 'global' }], {}, tool);
  expect(await readUsed(user, tool)).toBe('60');

  advanceClock(2 * 3_600_000);
  await server.services.quotas.maintainCharges();
  expect(await readUsed(user, tool)).toBe('0');
  await saveTool([{ ...COUNT_QUOTA, windowMinutes: 1_440 }], {}, tool);
  expect(await readUsed(user, tool)).toBe('104');
});

test('retention resets no total, and erasure removes the person but keeps the global total', async () => {
  const quota = { ...SUM_QUOTA, windowMinutes: 7 * 1_440 };
  const tool = await saveTool([quota]);
  const guest = createGuest({ address: '192.0.2.9' });
  const calls = [
    await runCall(await createUser('erased'), tool, { amount: 40 }),
    await runCall(guest, tool, { amount: 5 }),
  ];
  await runCall(createGuest({ address: '192.0.2.9' }), tool, { amount: 1 });

  await server.admin.patch('/settings', { retentionDays: 1 });
  advanceClock(2 * DAY_MS);
  await applyRetention(server.services);
  expect((await server.admin.request('GET', `/calls/${calls[0].id}`)).status).toBe(404);
  expect(JSON.parse(await server.admin.get('/visitor-data?user=erased'))).toMatchObject({
    type: 'quota_charge',
    tool,
    amount: '40',
  });
  expect(await readUsed(await createUser('erased'), tool)).toBe('40');

  await server.admin.delete('/visitor-data?user=erased');
  await server.admin.delete(`/visitor-data?visitor=${calls[1].visitor}`);
  const { db } = server.services.store;
  const charges = await db.selectFrom('quota_charges').selectAll().where('tool', '=', tool).execute();
  expect(charges.filter(({ subject, visitor_id }) => subject || visitor_id)).toMatchObject([{ amount: '1' }]);
  for (const { id } of calls) expect(JSON.stringify(charges)).not.toContain(id);
  expect(await readUsed(await createUser('erased'), tool)).toBe('0');
  expect(await readUsed(createGuest({ address: '192.0.2.9' }), tool)).toBe('1');
  await saveTool([{ ...quota, scope: 'global' }], {}, tool);
  expect(await readUsed(createGuest(), tool)).toBe('46');
});

test('after a restore, a call that was waiting counts, since it may have run', async () => {
  const tool = await saveTool([SUM_QUOTA], { mode: 'visitor' });
  const call = await createGuest().run(tool, { amount: 25 });
  await markRestored(server.services.store.db);
  await server.services.catalog.refresh();
  expect(await waitForCall(call)).toMatchObject({ state: 'unknown', reason: 'restored' });
  await server.admin.patch('/settings', { paused: false });
  expect(await readUsed(createGuest(), tool)).toBe('25');
});
