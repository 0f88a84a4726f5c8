#!/usr/bin/env node
import { packageVersion } from '../platform/package-root.ts';
import { ApiError } from '../platform/errors.ts';

type Command = [
  usage: string,
  summary: string,
  loadModule: () => Promise<{ runCommand(args: string[]): Promise<void> }>,
];

/** A command's module is imported only when it runs, which keeps startup fast. */
const COMMANDS: Command[] = [
  ['demo', 'Run the server with a demo shop', () => import('./demo.ts')],
  ['serve [--port 8787] [--host 127.0.0.1]', 'Run the server', () => import('./serve.ts')],
  ['export', 'Print the catalog as YAML, without secrets', () => import('./export.ts')],
  ['apply FILE [--dry-run] [--prune] [--resume]', 'Set what a catalog file says', () => import('./apply.ts')],
  ['recover EMAIL', 'Print a link that sets a member’s password', () => import('./recover.ts')],
  ['rotate-key', 'Encrypt the stored secrets with a new key', () => import('./rotate-key.ts')],
  ['doctor', 'Check the database, key, model and origins', () => import('./doctor.ts')],
  ['backup DIRECTORY', 'Copy a SQLite installation, even while it runs', () => import('./backup.ts')],
  ['mark-restored', 'Treat the database as a restored copy', () => import('./mark-restored.ts')],
  ['mark-moved', 'Treat a copy of a stopped installation as the original', () => import('./mark-moved.ts')],
];

const usageWidth = Math.max(...COMMANDS.map(([usage]) => usage.length));
const helpText = [
  'Usage: syncanix COMMAND [--data DIR], or syncanix --version',
  '',
  ...COMMANDS.map(([usage, summary]) => `  ${usage.padEnd(usageWidth)}  ${summary}`),
  '',
  '--data is the directory for the database and the key. It is .syncanix by default, and .syncanix/demo for the demo.',
].join('\n');

const [name = '--help', ...args] = process.argv.slice(2);
const command = COMMANDS.find(([usage]) => usage.split(' ')[0] === name);

if ([name, ...args].some((arg) => arg === '--help' || arg === '-h')) {
  console.log(helpText);
} else if (name === '--version') {
  console.log(packageVersion);
} else if (!command) {
  console.error(`Command "${name}" not found.\n\n${helpText}`);
  process.exitCode = 2;
} else {
  try {
    const [, , loadModule] = command;
    const { runCommand } = await loadModule();
    await runCommand(args);
  } catch (error) {
    // A system error, such as a missing file or a refused connection, needs no stack trace.
    const { message, code } = error as NodeJS.ErrnoException;
    console.error(error instanceof ApiError || code ? `syncanix ${name}: ${message || code}` : error);
    process.exitCode = 1;
  }
}
