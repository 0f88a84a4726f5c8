import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

const SUITE_DIRECTORY = dirname(
  fileURLToPath(import.meta.resolve('@modelcontextprotocol/conformance/package.json')),
);
const readSuiteFile = (path: string) => readFileSync(join(SUITE_DIRECTORY, path), 'utf8');

export const SUITE_TIMEOUT_MS = 90_000;
export const SUITE_VERSION: string = JSON.parse(readSuiteFile('package.json')).version;

/** The role of Syncanix in a scenario. */
export type Role = 'client' | 'server';

export interface Check {
  id: string;
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'SKIPPED' | 'INFO';
  description: string;
  errorMessage?: string;
}

export interface SuiteRun {
  role: Role;
  revision: string;
  /** Runs only this scenario. */
  scenario?: string;
}

export interface ScenarioResult {
  name: string;
  /** False for an extension, and for a scenario that is newer than the revision or still pending. */
  isRequired: boolean;
  checks: Check[];
  /** What the client command printed. */
  output: string;
}

function listScenarios({ role, revision }: SuiteRun): Pick<ScenarioResult, 'name' | 'isRequired'>[] {
  const requirements = parse(readSuiteFile(`requirements/${revision}.yaml`));
  return [
    ...requirements[role].map((name) => ({ name, isRequired: true })),
    ...requirements.not_scored
      .filter(({ leg }) => leg === role)
      .map(({ scenario }) => ({ name: scenario, isRequired: false })),
  ];
}

/** Runs the suite's command line, and reads the checks that it stores for each scenario of the revision. */
export async function runSuite(
  run: SuiteRun,
  args: string[],
  onSpawn?: (child: ChildProcess) => void,
): Promise<ScenarioResult[]> {
  const { role, revision, scenario } = run;
  const scenarios = listScenarios(run).filter(({ name }) => !scenario || name === scenario);
  if (!scenarios.length) return [];
  using outputDirectory = mkdtempDisposableSync(join(tmpdir(), 'syncanix-conformance-'));
  const selection = scenario
    ? ['--scenario', scenario, '--spec-version', revision, '--force']
    : ['--requirements', revision];
  const child = fork(
    join(SUITE_DIRECTORY, 'dist/index.js'),
    [role, ...selection, ...args, '--output-dir', outputDirectory.path],
    {
      execArgv: ['--import', import.meta.resolve('./bind-loopback.mjs')],
      stdio: 'ignore',
      timeout: SUITE_TIMEOUT_MS,
    },
  );
  onSpawn?.(child);
  const [, signal] = await once(child, 'exit');
  // A mock server stops only after its last connection, so this also detects a stream that Syncanix leaves open.
  if (signal)
    throw new Error(`The suite did not finish within ${SUITE_TIMEOUT_MS} ms (${role}, ${revision})`);

  return scenarios.map(({ name, isRequired }) => {
    const pattern = `${role === 'server' ? 'server-' : ''}${name}-????-??-??T*`;
    const [directory] = globSync(join(outputDirectory.path, pattern));
    if (!directory) throw new Error(`The suite stored no result for ${role} scenario ${name} (${revision})`);
    const readResult = (file: string) => readFileSync(join(directory, file), 'utf8');
    const output = role === 'client' ? readResult('stdout.txt') + readResult('stderr.txt') : '';
    return { name, isRequired, checks: JSON.parse(readResult('checks.json')), output };
  });
}
