// What the commands share. Each command is a module that exports `runCommand(args)`.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs, type ParseArgsOptionsConfig } from 'node:util';
import { openCore, type Core, type CoreMode } from '../app/core.ts';
import { getSqlitePath } from '../platform/database/sqlite.ts';
import type { Environment } from '../platform/environment.ts';
import { createInvalidRequestError } from '../platform/errors.ts';

interface CommandSyntax<Flags> {
  flags?: Flags;
  /** The names of the required positional arguments. */
  positionalNames?: string[];
  defaultDataDir?: string;
}

interface CommandArgs<Flags extends ParseArgsOptionsConfig> {
  flags: ReturnType<typeof parseArgs<{ options: Flags }>>['values'];
  positionals: string[];
  /** The absolute path of `--data`. */
  dataDir: string;
}

const createUsageError = (problem: string) => createInvalidRequestError(`${problem}. See "syncanix --help".`);

/** Parses `--data` and `flags`, and requires exactly the arguments in `positionalNames`. */
export function parseCommandArgs<const Flags extends ParseArgsOptionsConfig>(
  args: string[],
  { flags, positionalNames = [], defaultDataDir = '.syncanix' }: CommandSyntax<Flags> = {},
): CommandArgs<Flags> {
  let parsed;
  try {
    parsed = parseArgs({ args, options: { ...flags, data: { type: 'string' } }, allowPositionals: true });
  } catch (error) {
    // Only the first sentence: the rest is advice on Node's `--` syntax.
    throw createUsageError((error as Error).message.split('. ')[0] ?? '');
  }
  const { values, positionals } = parsed;
  if (positionals.length < positionalNames.length)
    throw createUsageError(`Missing ${positionalNames[positionals.length]}`);
  if (positionals.length > positionalNames.length)
    throw createUsageError(`Unexpected argument "${positionals[positionalNames.length]}"`);
  return {
    flags: values as CommandArgs<Flags>['flags'],
    positionals,
    dataDir: resolve(values.data ?? defaultDataDir),
  };
}

/** For a command other than `serve`. Without SYNCANIX_PUBLIC_URL, it assumes the default host and port. */
export const getPublicUrl = (env: Environment): string => env.SYNCANIX_PUBLIC_URL ?? 'http://127.0.0.1:8787';

export const hasDatabase = (dataDir: string): boolean =>
  !!process.env.DATABASE_URL || existsSync(getSqlitePath(dataDir));

/** Prevents a mistyped `--data` from being treated as an empty installation. */
export function assertDatabaseExists(dataDir: string): void {
  if (!hasDatabase(dataDir))
    throw createInvalidRequestError(`There is no database in ${dataDir}. Name its directory with --data.`);
}

/** Logs to standard error, so that the command's output can be piped. */
export function openCommandCore(dataDir: string, mode?: CoreMode): Promise<Core> {
  return openCore({ dataDir, env: process.env, logDestination: process.stderr }, mode);
}

/** Resolves at the first SIGINT or SIGTERM. A second one terminates the process immediately. */
export function waitForStopSignal(): Promise<void> {
  const { promise, resolve: resolveStopped } = Promise.withResolvers<void>();
  function handleSignal(): void {
    process.off('SIGINT', handleSignal).off('SIGTERM', handleSignal);
    resolveStopped();
  }
  process.on('SIGINT', handleSignal).on('SIGTERM', handleSignal);
  return promise;
}
