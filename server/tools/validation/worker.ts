// Runs the argument checks that are too slow for the main thread.
import { parentPort } from 'node:worker_threads';
import {
  CHECK_TIMEOUT_MS,
  evaluateCheck,
  TOO_COSTLY,
  type SchemaCheck,
  type CheckResult,
} from './validate.ts';

/** A check that had less CPU time than this before its timeout was slowed by other work on the machine. */
const MIN_CPU_MS = 0.8 * CHECK_TIMEOUT_MS;
const BUSY_TIMEOUT_MS = 5 * CHECK_TIMEOUT_MS;

function evaluateByCpuTime(check: SchemaCheck): CheckResult {
  const initialCpuUsage = process.threadCpuUsage();
  const result = evaluateCheck(check, CHECK_TIMEOUT_MS);
  const { user, system } = process.threadCpuUsage(initialCpuUsage);
  const cpuMs = (user + system) / 1000;
  if (result !== TOO_COSTLY || cpuMs >= MIN_CPU_MS) return result;
  // Scales the timeout so that, at the CPU share just measured, the check gets CHECK_TIMEOUT_MS of CPU time.
  return evaluateCheck(check, Math.ceil(Math.min(BUSY_TIMEOUT_MS, CHECK_TIMEOUT_MS ** 2 / cpuMs)));
}

parentPort?.on('message', (check: SchemaCheck) => parentPort?.postMessage(evaluateByCpuTime(check)));
