import { execFile, spawn } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';

const START_TIMEOUT_MS = 120_000;
const POLL_INTERVAL_MS = 100;

export interface Program {
  name: string;
  /** The executable, and the arguments that precede those of each command. */
  command: [string, ...string[]];
  /** The whole environment. Nothing is inherited. */
  env: NodeJS.ProcessEnv;
}

/** Owns child processes. Disposal terminates them, and waits until its servers have exited. */
export interface Supervisor extends AsyncDisposable {
  /** Aborts on `stop`, or with an error as its reason if a server exits before that. */
  signal: AbortSignal;
  /** Runs a command to its end. Rejects with its output if it fails. */
  runCommand(program: Program, args: string[]): Promise<void>;
  /** Starts a server, and resolves once `healthUrl` answers. */
  startServer(program: Program, args: string[], healthUrl: string): Promise<void>;
  stop(): void;
}

async function waitUntilHealthy(healthUrl: string, stopSignal: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([stopSignal, AbortSignal.timeout(START_TIMEOUT_MS)]);
  while (!signal.aborted) {
    const response = await fetch(healthUrl, { signal }).catch(() => undefined);
    if (response?.ok) return;
    await setTimeout(POLL_INTERVAL_MS);
  }
  stopSignal.throwIfAborted();
  throw new Error(`${healthUrl} did not answer within ${START_TIMEOUT_MS} ms.`);
}

export function createSupervisor(): Supervisor {
  const controller = new AbortController();
  const { signal } = controller;
  const exits: Promise<void>[] = [];

  return {
    signal,
    async runCommand({ command: [executable, ...prefix], env }, args) {
      await promisify(execFile)(executable, [...prefix, ...args], { env, signal });
    },
    startServer({ name, command: [executable, ...prefix], env }, args, healthUrl) {
      const child = spawn(executable, [...prefix, ...args], {
        env,
        signal,
        stdio: ['ignore', 'inherit', 'inherit'],
      });
      const exit = Promise.withResolvers<void>();
      exits.push(exit.promise);
      child.on('error', (error) => controller.abort(error));
      child.on('close', (code, signalName) => {
        controller.abort(new Error(`${name} exited unexpectedly, with ${signalName ?? `code ${code}`}.`));
        exit.resolve();
      });
      return waitUntilHealthy(healthUrl, signal);
    },
    stop: () => controller.abort(),
    async [Symbol.asyncDispose]() {
      controller.abort();
      await Promise.all(exits);
    },
  };
}
