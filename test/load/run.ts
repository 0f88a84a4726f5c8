// The load run: `npm run load -- [--short] [--only SCENARIO]`. The short form checks survival and limits, not times.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { spawnServer } from '../support/process.ts';
import { SCENARIOS } from './scenarios.ts';

const MAX_STALL_MS = 250;
const SCENARIO_TIMEOUT_MS = 300_000;

const { values: options } = parseArgs({ options: { short: { type: 'boolean' }, only: { type: 'string' } } });
/** Only ever sent in X-Forwarded-For. */
const addresses = Array.from({ length: options.short ? 2 : 10 }, (_, index) => `192.0.2.${index + 1}`);

const probeWorker = new Worker(new URL('./probe-visitor.ts', import.meta.url), { execArgv: [] });
const [modelEnv] = await once(probeWorker, 'message');

async function sendProbeMessage(message: string) {
  probeWorker.postMessage(message);
  return (await once(probeWorker, 'message', { signal: AbortSignal.timeout(60_000) }))[0];
}

function readPeakRssMegabytes(pid: number) {
  if (process.platform !== 'linux') return undefined;
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1_000);
}

/** Returns a description of each failed check. */
async function runScenario(name: string): Promise<string[]> {
  const dataDir = mkdtempSync(join(tmpdir(), 'syncanix-'));
  const server = await spawnServer({
    dataDir,
    nodeFlags: [
      '--max-old-space-size=512',
      ...(process.env.LOAD_PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${process.env.LOAD_PROFILE}`] : []),
    ],
    env: { ...modelEnv, SYNCANIX_TRUSTED_PROXIES: 'loopback', SYNCANIX_LOG_LEVEL: 'error' },
  });
  // Killing the server ends every loop that waits for it.
  const timeout = setTimeout(server.close, SCENARIO_TIMEOUT_MS);
  let probeReport;
  const stopProbe = () => (probeReport ??= sendProbeMessage('stop'));
  try {
    const { limits } = await server.admin.patch('/settings', {
      limits: options.short ? { storageMegabytesPerDay: 100 } : {},
    });
    await sendProbeMessage(server.url);
    const figures = await SCENARIOS[name]({
      ...server,
      addresses,
      limits,
      dataDir,
      getBilledTokens: async () => (await stopProbe()).billedTokens,
    });
    const { turns, failure } = await stopProbe();
    const getMaximum = (field: string) => Math.round(Math.max(...turns.map((turn) => turn[field])));
    const longestStallMs = getMaximum('stallMs');
    await server.admin.patch('/settings', { killSwitch: true });
    console.log(name, {
      ...figures,
      peakRssMegabytes: readPeakRssMegabytes(server.pid),
      probeVisitor: { turnCount: turns.length, longestStallMs, longestTurnMs: getMaximum('turnMs') },
    });
    return [
      !turns.length && `The probe visitor completed no turn. ${failure ?? ''}`,
      !options.short &&
        longestStallMs > MAX_STALL_MS &&
        `The probe visitor stalled for ${longestStallMs} ms (limit: ${MAX_STALL_MS} ms).`,
      server.getOutput().includes('"level":50') &&
        `The server logged an error: ${server.getOutput().slice(-2_000)}`,
    ].filter(Boolean);
  } catch (error) {
    await stopProbe();
    return [`${error.message} ${server.getOutput().slice(-2_000)}`];
  } finally {
    clearTimeout(timeout);
    await server.kill('SIGTERM');
    rmSync(dataDir, { recursive: true });
  }
}

const faults: string[] = [];
for (const name of options.only ? [options.only] : Object.keys(SCENARIOS))
  faults.push(...(await runScenario(name)).map((fault) => `${name}: ${fault}`));
await probeWorker.terminate();
console.log(faults.length ? faults.join('\n') : 'The server survived, and every limit held.');
process.exitCode = faults.length ? 1 : 0;
