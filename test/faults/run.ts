// The fault run: `npm run faults -- [--calls 10000] [--browser 200] [--seed 1] [--crash-every 8000]`.
import { parseArgs } from 'node:util';
import { checkInvariants } from './audit.ts';
import { runWireVisitors } from './wire-visitors.ts';
import { startFaultEnvironment } from './environment.ts';

const DEFAULTS = { calls: '10000', browser: '200', seed: '1', 'crash-every': '8000' };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
const [wireCallCount, browserCallCount, seed, crashIntervalMs] = Object.keys(DEFAULTS).map((name) =>
  Number(values[name]),
);

const environment = await startFaultEnvironment(seed);
try {
  if (wireCallCount)
    await environment.runWithFaults(crashIntervalMs, wireCallCount, () =>
      runWireVisitors(environment, wireCallCount),
    );
  if (browserCallCount)
    await environment.runWithFaults(crashIntervalMs, browserCallCount, async () =>
      (await import('./browser-visitors.ts')).runBrowserVisitors(environment, browserCallCount),
    );

  const { violations, ...counts } = await checkInvariants(environment);
  const injected = {
    ...environment.record.faults,
    ...environment.proxy.counts,
    switchChanges: 2 * environment.record.bans.length,
  };
  if (counts.calls < wireCallCount + browserCallCount || !counts.ran)
    violations.push('Too few calls were made for a meaningful result.');
  if (!counts.endedByRestore) violations.push('No backup held an open call. Raise --calls.');
  if (wireCallCount && Object.values(counts.argumentPolicy).includes(0))
    violations.push('No call was edited, or some quota was never reached. Raise --calls.');
  if (Object.values(injected).includes(0))
    violations.push('Some kind of fault never happened. Raise --calls.');
  console.log({ seed, ...counts, injected });
  console.log(violations.length ? violations.join('\n') : 'Every promise held.');
  process.exitCode = violations.length ? 1 : 0;
} finally {
  await environment.close();
}
