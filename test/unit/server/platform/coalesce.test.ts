import { expect, test, vi } from 'vitest';
import { coalesceCalls } from '../../../../server/platform/coalesce.ts';

test('calls during a run cause exactly one more run, even if the first rejects', async () => {
  const firstRun = Promise.withResolvers<void>();
  const task = vi.fn(async () => {}).mockReturnValueOnce(firstRun.promise);
  const runTask = coalesceCalls(task);
  const firstCall = runTask();
  await Promise.resolve();
  const laterCalls = [runTask(), runTask(), runTask()];
  expect(task).toHaveBeenCalledTimes(1);

  firstRun.reject(new Error('Failed'));
  await expect(firstCall).rejects.toThrow('Failed');
  await Promise.all(laterCalls);
  expect(task).toHaveBeenCalledTimes(2);
});

test('calls during one run are coalesced into one more run', async () => {
  const taskStarted = Promise.withResolvers<void>();
  const taskReleased = Promise.withResolvers<void>();
  let runCount = 0;
  const runTask = coalesceCalls(async () => {
    runCount++;
    taskStarted.resolve();
    await taskReleased.promise;
  });
  const firstCall = runTask();
  await taskStarted.promise;
  const laterCalls = Array.from({ length: 50 }, runTask);
  taskReleased.resolve();
  await Promise.all([firstCall, ...laterCalls]);
  expect(runCount).toBe(2);
});
