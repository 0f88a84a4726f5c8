// Runs the official MCP conformance suite against real Syncanix servers, on loopback.
// Usage: npm run test:conformance -- [--role client|server] [--revision DATE] [--scenario NAME] [--verbose]
import { parseArgs } from 'node:util';
import { MCP_REVISIONS } from '../support/mcp-client.ts';
import { testClientRole } from './client-role.ts';
import { EXPECTED_FAILURES } from './expected-failures.ts';
import { testServerRole } from './server-role.ts';
import { SUITE_VERSION, type SuiteRun } from './suite.ts';
import { getVerdict } from './verdict.ts';

const { values: options } = parseArgs({
  options: {
    role: { type: 'string' },
    revision: { type: 'string' },
    scenario: { type: 'string' },
    verbose: { type: 'boolean' },
  },
});

/** Prints each unexpected result, and returns the rows of the summary. */
async function testRole(run: SuiteRun): Promise<object[]> {
  const { role, revision } = run;
  const results = await (role === 'client' ? testClientRole(run) : testServerRole(run));
  const verdicts = results.map((result) => ({ ...result, ...getVerdict(result, EXPECTED_FAILURES[role]) }));
  for (const { name, outcome, problems, output, checks } of verdicts) {
    if (problems.length) process.exitCode = 1;
    if (!problems.length && !options.verbose) continue;
    const checkLines = options.verbose
      ? checks.filter(({ status }) => status !== 'INFO').map(({ status, id }) => `${status} ${id}`)
      : [];
    const lines = [`${role} ${revision} ${name}: ${outcome}`, ...problems, ...checkLines, output];
    console.log(lines.filter(Boolean).join('\n  '));
  }
  return [...Map.groupBy(verdicts, ({ isRequired }) => isRequired)].map(([isRequired, group]) => {
    const countOutcome = (expected: string) => group.filter(({ outcome }) => outcome === expected).length;
    return {
      role,
      revision,
      scenarios: isRequired ? 'required' : 'not scored',
      passed: countOutcome('passed'),
      'not applicable': countOutcome('not applicable'),
      failed: countOutcome('failed'),
    };
  });
}

const rows: object[] = [];
for (const role of ['client', 'server'] as const)
  for (const revision of MCP_REVISIONS)
    if ((options.role ?? role) === role && (options.revision ?? revision) === revision)
      rows.push(...(await testRole({ role, revision, scenario: options.scenario })));
if (!rows.length) throw new Error('No scenario matches --role, --revision and --scenario');
console.log(`@modelcontextprotocol/conformance ${SUITE_VERSION}`);
console.table(rows);
