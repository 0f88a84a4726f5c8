import assert from 'node:assert';
import { copyCall } from '../../support/copied-calls.ts';
import { startCluster } from '../../support/postgres-cluster.ts';
import { startTestServer, type TestServer } from '../../support/server.ts';
import { createId, createVisitor } from '../../support/visitor.ts';
import { formatNumber, getMedian, measureMs, reportFigure, runSequentially } from '../figures.ts';

const CALL_COUNT = 100_000;
const WINDOW_MINUTES = 30 * 1_440;
const QUOTAS = ['user', 'global'].map((scope) => ({
  scope,
  windowMinutes: WINDOW_MINUTES,
  sumArgument: 'amount',
  max: 1e9,
}));
const TOOL_NAMES = ['unlimited', 'unused', 'busy'];
const inputSchema = { type: 'object', properties: { amount: { type: 'number' } } };
const abilities = TOOL_NAMES.map((name) => ({ name, description: 'Pays.', permission: 'read', inputSchema }));

async function measureDatabase(label: string, { url, admin, services }: TestServer) {
  await admin.patch('/settings', {
    limits: { messagesPerAddressMinute: 1e9, requestsPerAddressMinute: 1e9 },
  });
  async function measureClaim(toolName: string) {
    const visitor = createVisitor(url, { abilities });
    const claim = { call: (await visitor.run(toolName, { amount: 0.01 })).id, claimant: createId() };
    const durationMs = await measureMs(async () =>
      assert((await visitor.sendCommand('claim', claim)).granted),
    );
    await visitor.sendCommand('settle', { ...claim, outcome: { state: 'succeeded' } });
    return { id: claim.call, durationMs };
  }

  // The calls of one guest address, spread over the whole window, so that a claim reads the most buckets.
  const intervalMs = Math.floor((WINDOW_MINUTES * 60_000) / CALL_COUNT);
  await copyCall(services.store, (await measureClaim('busy')).id, CALL_COUNT - 1, intervalMs);
  for (const name of ['unused', 'busy'])
    await admin.put(`/tools/${name}`, { kind: 'ability', quotas: QUOTAS });
  const backfillMs = await measureMs(services.quotas.maintainCharges);
  await admin.patch('/tools/busy', { title: 'Pay' });
  const rescanMs = await measureMs(services.quotas.maintainCharges);

  const rounds = await runSequentially(60, () =>
    runSequentially(TOOL_NAMES.length, (index) => measureClaim(TOOL_NAMES[index])),
  );
  const [unlimitedMs, unusedMs, busyMs] = TOOL_NAMES.map((_, index) =>
    getMedian(rounds.map((round) => round[index].durationMs)),
  );
  const overQuotaCall = await createVisitor(url, { abilities }).run('busy', { amount: 1e9 });
  assert(Number((await admin.get(`/calls/${overQuotaCall.id}`)).exceededQuota.used) >= 1_000);

  const formatMs = (durationMs: number) => `${formatNumber(durationMs)} ms`;
  reportFigure({
    measure: `${label}: a claim under two quotas, 100,000 calls in the window`,
    result: formatMs(busyMs),
    comparison: `an empty window ${formatMs(unusedMs)}, no quota ${formatMs(unlimitedMs)}`,
    ratio: busyMs / unusedMs,
  });
  reportFigure({ measure: `${label}: a new quota counts those calls`, result: formatMs(backfillMs) });
  reportFigure({
    measure: `${label}: the recount after another edit of the tool`,
    result: formatMs(rescanMs),
  });
}

export async function runBenchmark() {
  const cluster = await startCluster();
  const postgresEnv = { DATABASE_URL: cluster.url, SYNCANIX_SECRET_KEY: 'the-key-of-the-quota-benchmark' };
  try {
    for (const [label, env] of Object.entries({ SQLite: {}, PostgreSQL: postgresEnv })) {
      const server = await startTestServer({ env });
      await measureDatabase(label, server).finally(server.close);
    }
  } finally {
    await cluster.close();
  }
}
