import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { createId } from '../../support/visitor.ts';
import { options, getPercentile, runSequentially, reportFigure, formatNumber } from '../figures.ts';
import { startBenchServer } from '../bench-server.ts';
import { connectVisitor } from './client.ts';

const abilities = [{ name: 'count', description: 'Counts.', permission: 'read' }];
const connectVisitors = async (url: string, count: number) =>
  (
    await runSequentially(count / 100, () =>
      Promise.all(Array.from({ length: 100 }, () => connectVisitor(url, abilities))),
    )
  ).flat();

export async function runBenchmark() {
  const server = await startBenchServer();
  const visitors = await connectVisitors(server.url, 1_000);
  let startedCallCount = 0;

  const delays = await runSequentially(options.runs, async () => {
    const ready = await Promise.all(
      visitors
        .slice(0, 100)
        .map((visitor) =>
          visitor.command('run', { id: createId(), tool: 'count', args: {}, via: 'command' }),
        ),
    );
    assert(ready.every(({ call }) => call.state === 'ready'));
    // From before the request that saves it, which includes the save itself.
    const startedAt = performance.now();
    const deliveryTimes = Promise.all(
      visitors.map(({ events }) =>
        events.waitForText('"killSwitch":true').then(() => performance.now() - startedAt),
      ),
    );
    await server.admin.patch('/settings', { killSwitch: true });
    const claims = await Promise.all(
      ready.map(({ call }, index) =>
        visitors[index].command('claim', { call: call.id, claimant: createId() }),
      ),
    );
    startedCallCount += claims.filter(({ granted }) => granted).length;
    await deliveryTimes;
    await server.admin.patch('/settings', { killSwitch: false });
    await Promise.all(visitors.map(({ events }) => events.waitForText('"killSwitch":false')));
    return deliveryTimes;
  });
  const p99 = getPercentile(delays.flat(), 0.99);
  reportFigure({
    measure: 'Kill switch saved to 1,000 streams told, p99',
    result: `${formatNumber(p99)} ms; ${startedCallCount} calls started after it`,
    target: 'under 250 ms, and none',
    isTargetMet: p99 < 250 && !startedCallCount,
  });

  visitors.push(...(await connectVisitors(server.url, 4_000)));
  const megabytes = (Number(execFileSync('ps', ['-o', 'rss=', '-p', `${server.pid}`])) * 1024) / 1e6;
  reportFigure({
    measure: 'Resident memory with 5,000 open streams',
    result: `${formatNumber(megabytes)} MB`,
    target: 'under 400 MB',
    isTargetMet: megabytes < 400,
  });
  visitors.forEach(({ events }) => events.close());
  await server.close();
}
