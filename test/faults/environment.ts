import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { sendJson, startBackend } from '../support/http.ts';
import { startModel } from '../support/model.ts';
import { startCluster } from '../support/postgres-cluster.ts';
import { spawnServer } from '../support/process.ts';
import { createAdminClient } from '../support/server.ts';
import { waitUntil } from '../support/wait.ts';
import { ARGUMENT_POLICY } from './argument-policy.ts';
import { createSeededRandom } from './seeded-random.ts';
import { startFaultyProxy } from './proxy.ts';
import { takeBackup } from './restore.ts';
import { getVisitorWords } from '../support/user-message.ts';

export const MARK_INPUT_SCHEMA = {
  type: 'object',
  properties: { mark: { type: 'string' }, amount: { type: 'number' } },
  required: ['mark'],
};
export const retryRequest = <T>(attempt: () => Promise<T>) =>
  pRetry(() => attempt().catch((cause) => Promise.reject(new Error(cause.message))), {
    retries: 300,
    factor: 1,
    minTimeout: 200,
  });

/** A message such as "page_auto:a1 server_limited:a2:40" asks for those calls, each with its mark and any amount. */
function createModelReply({ messages }) {
  const { role, content } = messages.at(-1);
  const words = role === 'user' ? getVisitorWords(content).split('\n').at(-1)! : '';
  const requestedCalls = /^\w+:/.test(words) ? words.split(' ').map((word) => word.split(':')) : [];
  return requestedCalls.length
    ? {
        calls: requestedCalls.map(([name, mark, amount]) => ({
          name,
          args: { mark, amount: amount && Number(amount) },
        })),
      }
    : 'Done.';
}

export type FaultEnvironment = Awaited<ReturnType<typeof startFaultEnvironment>>;

/** Two servers on one PostgreSQL behind a faulty proxy, a backend that records executions, and the observed events. */
export async function startFaultEnvironment(seed: number) {
  const record = {
    /** Each time that a tool really ran. */
    runs: [] as { mark: string; amount?: number; at: number }[],
    /** By mark: when the request that can start the call was first sent, and what was answered. */
    requestTimes: new Map<string, number>(),
    answers: new Map<string, string>(),
    acknowledged: {
      messages: [] as { conversation: string; id: string }[],
      decisions: new Map<string, string>(),
    },
    /** From when a switch was known to be on until it was first asked to go off. */
    bans: [] as { setting: string; from: number; to: number }[],
    faults: { kills: 0, databaseCrashes: 0, restores: 0 },
    /** A restore has begun, and is not yet counted in `faults`. */
    isRestoring: false,
  };
  const cluster = await startCluster();
  const backend = await startBackend(({ method, body }, response) => {
    if (method === 'POST') record.runs.push({ ...JSON.parse(body), at: performance.now() });
    sendJson(response.setHeader('access-control-allow-origin', '*'), { ok: true });
  });
  const model = await startModel((request) => {
    model.requests.length = model.received.length = 0;
    return createModelReply(request);
  });
  const env = {
    ...model.env,
    DATABASE_URL: cluster.url,
    SYNCANIX_SECRET_KEY: 'the-key-of-the-fault-run',
    SYNCANIX_PRIVATE_HOSTS: backend.host,
    SYNCANIX_TRUSTED_PROXIES: 'loopback',
    SYNCANIX_LOG_LEVEL: 'error',
  };
  const startServerProcess = () => retryRequest(() => spawnServer({ dataDir: tmpdir(), env }));
  const servers = await Promise.all([startServerProcess(), startServerProcess()]);
  const proxy = await startFaultyProxy(seed, () => servers.map(({ url }) => url));
  const admin = createAdminClient(proxy.url);

  const raisedLimits = Object.fromEntries(
    [
      'messagesPerVisitorMinute',
      'messagesPerAddressMinute',
      'requestsPerAddressMinute',
      'tokensPerDay',
      'storageMegabytesPerDay',
    ].map((limit) => [limit, 1e9]),
  );
  await admin.patch('/settings', {
    limits: raisedLimits,
    expiry: { visitorMinutes: 0.5, staffMinutes: 0.5 },
  });
  await admin.put('/tools/page_limited', { kind: 'ability', ...ARGUMENT_POLICY });
  for (const suffix of ['auto', 'visitor', 'staff', 'limited'])
    await admin.put(`/tools/server_${suffix}`, {
      kind: 'http',
      description: 'Posts.',
      ...(suffix === 'limited' ? ARGUMENT_POLICY : { mode: suffix }),
      inputSchema: MARK_INPUT_SCHEMA,
      timeoutMs: 5_000,
      retries: 1,
      request: { method: 'POST', url: backend.url },
    });

  async function injectCrashes(signal: AbortSignal, intervalMs: number) {
    const random = createSeededRandom(seed, 'crashes');
    for (let round = 0; ; round++) {
      await sleep(random.drawNumber(0.5, 1.5) * intervalMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      if (round % 3 === 1) {
        await cluster.crash();
        record.faults.databaseCrashes++;
      } else {
        const index = random.pickItem([0, 1]);
        await servers[index].kill('SIGKILL');
        servers[index] = await startServerProcess();
        record.faults.kills++;
      }
    }
  }

  /** Runs `work` after all earlier work, so that one actor does not lift the ban of another. */
  let switchQueue: Promise<unknown> = Promise.resolve();
  const lockSwitches = (work: () => Promise<void>) => (switchQueue = switchQueue.then(work));

  /** Holds a ban for `durationMs`, and then turns both switches off. */
  async function recordBan(setting: string, durationMs: number) {
    const startTime = performance.now();
    await sleep(durationMs);
    record.bans.push({ setting, from: startTime, to: performance.now() });
    await retryRequest(() => admin.patch('/settings', { killSwitch: false, paused: false }));
  }

  /** Takes a backup early in a phase of `callCount` calls, and restores it once more of them have run. */
  async function restoreBackup(signal: AbortSignal, callCount: number) {
    async function waitForRuns(count: number) {
      const expected = record.runs.length + count;
      while (!signal.aborted && record.runs.length < expected) await sleep(20);
    }
    await waitForRuns(callCount * 0.15);
    const backup = await retryRequest(() => takeBackup(cluster.url, record.faults.restores));
    await waitForRuns(Math.min(100, callCount * 0.1));
    await lockSwitches(async () => {
      record.isRestoring = true;
      await retryRequest(backup.restore).finally(backup.close);
      record.faults.restores++;
      record.isRestoring = false;
      await waitUntil(async () => (await retryRequest(() => admin.get('/settings'))).paused, 60_000);
      await recordBan('paused', 500);
    });
    // Staff work through whatever the restored inbox holds.
    for (const { id, args } of (await retryRequest(() => admin.get('/calls?state=awaiting_staff'))).items)
      if (record.answers.get(args.mark) === 'approve')
        await retryRequest(() => admin.request('POST', `/calls/${id}/approve`));
  }

  async function toggleSwitches(signal: AbortSignal) {
    const random = createSeededRandom(seed, 'switches');
    while (!signal.aborted) {
      await sleep(random.drawNumber(1_000, 4_000));
      const setting = random.pickItem(['killSwitch', 'killSwitch', 'paused']);
      await lockSwitches(async () => {
        await retryRequest(() => admin.patch('/settings', { [setting]: true }));
        await recordBan(setting, random.drawNumber(100, 700));
      });
    }
  }

  return {
    seed,
    record,
    admin,
    proxy,
    backend,
    databaseUrl: cluster.url,
    /** Runs the work while servers are killed, the database crashes and is restored, and the switches flip. */
    async runWithFaults(crashIntervalMs: number, callCount: number, work: () => Promise<unknown>) {
      const abortController = new AbortController();
      await Promise.all([
        work().finally(() => abortController.abort()),
        injectCrashes(abortController.signal, crashIntervalMs),
        toggleSwitches(abortController.signal),
        restoreBackup(abortController.signal, callCount),
      ]);
    },
    async close() {
      await Promise.all([...servers, proxy, model, backend].map((resource) => resource.close()));
      await cluster.close();
    },
  };
}
