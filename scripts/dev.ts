// `npm run dev`: runs the demo from source. Each edit rebuilds what it affects, restarts the server and reloads the pages.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, watch } from 'node:fs';
import { buildTargets } from './build-targets.ts';
import { installLiveReload } from './dev/live-reload.ts';

/** The browser bundles that include each directory. The server is not built: it runs from source. */
const TARGETS_BY_DIRECTORY: Record<string, string[]> = {
  loader: ['widget'],
  widget: ['widget'],
  console: ['console'],
  'demo-site': ['demo'],
  protocol: ['widget', 'console'],
  'tool-runtime': ['widget', 'console'],
  server: [],
};
/** An editor's save, or a git checkout, is several file events. */
const DEBOUNCE_MS = 100;

const staleTargets = new Set(Object.values(TARGETS_BY_DIRECTORY).flat());
let demo: ChildProcess | undefined;
let updateQueue = Promise.resolve();
let debounceTimer: NodeJS.Timeout | undefined;

async function stopDemo(): Promise<void> {
  // `kill` returns false if the process has exited already, as it does after a syntax error.
  if (demo?.kill('SIGTERM')) await once(demo, 'exit');
}

/** The server caches the built files in memory, so it restarts after a change to browser code too. */
async function rebuildAndRestart(): Promise<void> {
  const targets = [...staleTargets];
  staleTargets.clear();
  try {
    await buildTargets(targets);
  } catch (error) {
    for (const target of targets) staleTargets.add(target);
    console.error(error instanceof Error ? error.message : error);
    return;
  }
  await stopDemo();
  installLiveReload();
  demo = spawn(process.execPath, ['server/cli/main.ts', 'demo', ...process.argv.slice(2)], {
    stdio: 'inherit',
  });
}

function scheduleUpdate(targets: string[]): void {
  for (const target of targets) staleTargets.add(target);
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(() => {
    updateQueue = updateQueue.then(rebuildAndRestart);
  }, DEBOUNCE_MS);
}

// An earlier build's compressed files would be served in place of the new ones.
for (const directory of ['dist/public', 'dist/demo']) rmSync(directory, { recursive: true, force: true });

for (const [directory, targets] of Object.entries(TARGETS_BY_DIRECTORY))
  watch(directory, { recursive: true }, (_event, file) => {
    if (/\.(tsx?|css|html|svg)$/.test(file ?? '')) scheduleUpdate(targets);
  });
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, async () => {
    await stopDemo();
    process.exit();
  });
scheduleUpdate([]);
