import { expect, test } from 'vitest';
import type { Check } from '../../conformance/suite.ts';
import { getVerdict } from '../../conformance/verdict.ts';

test.each<[Record<string, Check['status']>, string[], string, number]>([
  [{ a: 'SUCCESS' }, [], 'passed', 0],
  [{ a: 'SUCCESS', b: 'WARNING' }, [], 'failed', 1],
  [{ a: 'SUCCESS', b: 'FAILURE' }, ['ping:b'], 'not applicable', 0],
  [{ a: 'FAILURE', b: 'FAILURE' }, ['ping:b'], 'failed', 1],
  [{ a: 'SUCCESS' }, ['ping'], 'failed', 1],
  [{ a: 'SKIPPED', 'wire-schema-valid': 'SUCCESS' }, [], 'failed', 1],
  [{ a: 'SKIPPED' }, ['ping'], 'not applicable', 0],
])('the checks %j with the expected failures %j are %s', (statuses, entries, outcome, problemCount) => {
  const checks = Object.entries(statuses).map(([id, status]) => ({ id, status, description: id }));
  const verdict = getVerdict({ name: 'ping', isRequired: true, checks, output: '' }, [
    { outcome: 'not applicable', reason: '', entries },
  ]);
  expect([verdict.outcome, verdict.problems.length]).toEqual([outcome, problemCount]);
});
