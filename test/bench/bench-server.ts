import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Settings } from '../../protocol/admin/settings.ts';
import { packageRoot } from '../../server/platform/package-root.ts';
import { spawnServer } from '../support/process.ts';
import { options } from './figures.ts';

const MAX_BULK_NAMES = 10_000;

const RAISED_LIMITS = Object.fromEntries(
  Object.keys(Settings.parse({}).limits)
    .filter((name) => /Per(Visitor|Address|Day)/.test(name))
    .map((name) => [name, 1e9]),
);

/** In the project, since the temporary directory may be a tmpfs, where fsync costs nothing. */
function createDataDirectory() {
  mkdirSync(join(packageRoot, '.bench'), { recursive: true });
  return mkdtempSync(join(packageRoot, '.bench/data-'));
}

/** The built server in a process of its own, with default settings but for the rate limits. */
export async function startBenchServer(env: object = {}, dataDir = createDataDirectory()) {
  const profile = process.env.BENCH_PROFILE
    ? ['--cpu-prof', `--cpu-prof-dir=${process.env.BENCH_PROFILE}`]
    : [];
  const server = await spawnServer({ dataDir, env, nodeFlags: profile, cliPath: options.cliPath });
  await server.admin.patch('/settings', { limits: RAISED_LIMITS });
  return {
    ...server,
    dataDir,
    async close() {
      await server.kill('SIGTERM');
      rmSync(dataDir, { recursive: true });
    },
  };
}

/** NetBox's document if --documents holds it, and otherwise a generated one with as many operations. */
export function getLargeDocument(operationCount = 1_124) {
  const netbox = options.documents && join(options.documents, 'netbox.yaml');
  if (operationCount === 1_124 && netbox && existsSync(netbox))
    return { label: 'NetBox', document: readFileSync(netbox, 'utf8') };
  const nouns = 'device rack cable site tenant circuit prefix cluster contact module'.split(' ');
  const parameters = nouns.map((name) => ({ name, in: 'query', schema: { type: 'string' } }));
  const paths = Array.from({ length: operationCount }, (_, index) => [
    `/${nouns[index % 10]}/${index}`,
    { get: { summary: `List ${nouns[index % 10]} group ${index}`, parameters } },
  ]);
  return {
    label: 'generated',
    document: JSON.stringify({
      openapi: '3.1.0',
      info: { title: 'Large', version: '1' },
      paths: Object.fromEntries(paths),
    }),
  };
}

/** Imports the operations and enables them all. Returns the tool names. */
export async function importTools({ admin }, operationCount: number) {
  const { added: names } = await admin.post('/openapi', {
    name: 'api',
    document: getLargeDocument(operationCount).document,
    baseUrl: '/api',
  });

  for (let start = 0; start < names.length; start += MAX_BULK_NAMES)
    await admin.post('/bulk', { names: names.slice(start, start + MAX_BULK_NAMES), action: 'enable' });
  return names;
}
