import type { ExpectedFailure } from './expected-failures.ts';
import type { Check, ScenarioResult } from './suite.ts';

export interface Verdict {
  outcome: 'passed' | ExpectedFailure['outcome'];
  /** Each difference from the expected failures. Any fails the run. */
  problems: string[];
}

/** As in the suite's own baseline, a warning counts as a failure. */
const isFailure = ({ status }: Check): boolean => status === 'FAILURE' || status === 'WARNING';

export function getVerdict({ name, checks }: ScenarioResult, expectedFailures: ExpectedFailure[]): Verdict {
  const expectations = expectedFailures.flatMap(({ outcome, entries }) =>
    entries.filter((entry) => entry.split(':')[0] === name).map((entry) => ({ entry, outcome })),
  );
  const isCovered = (entry: string, { id }: Check) => entry === name || entry === `${name}:${id}`;
  const failures = checks.filter(isFailure);
  // The suite's schema check passes whenever the messages are well-formed, even if the scenario tested nothing.
  const isUntested =
    !failures.length && !checks.some(({ id, status }) => status === 'SUCCESS' && id !== 'wire-schema-valid');
  const problems = [
    ...failures
      .filter((check) => !expectations.some(({ entry }) => isCovered(entry, check)))
      .map(
        ({ id, description, errorMessage }) => `Unexpected failure of ${id}: ${errorMessage ?? description}`,
      ),
    ...expectations
      .filter(({ entry }) => !isUntested && !failures.some((check) => isCovered(entry, check)))
      .map(({ entry }) => `Unexpected pass of ${entry}: remove it from expected-failures.ts`),
    ...(isUntested && !expectations.length ? ['No check ran'] : []),
  ];
  if (problems.length || expectations.some(({ outcome }) => outcome === 'failed'))
    return { outcome: 'failed', problems };
  return { outcome: expectations.length ? 'not applicable' : 'passed', problems };
}
