import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createBackground } from '../../../../../server/platform/background/background.ts';
import { createLogger } from '../../../../../server/platform/logger.ts';

beforeEach(() => {
  vi.useFakeTimers();
});
afterEach(() => {
  vi.useRealTimers();
});

test('a periodic task skips ticks while it runs, and resumes after its failure is logged', async () => {
  const lines: string[] = [];
  const background = createBackground(createLogger('error', { write: (line) => lines.push(line) }));
  const firstRun = Promise.withResolvers<void>();
  const task = vi.fn(async () => {}).mockReturnValueOnce(firstRun.promise);
  background.runPeriodically(1_000, 'sweep', task);
  await vi.advanceTimersByTimeAsync(5_000);
  expect(task).toHaveBeenCalledTimes(1);

  firstRun.reject(new Error('Failed'));
  await vi.advanceTimersByTimeAsync(2_000);
  expect(task).toHaveBeenCalledTimes(3);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { task: 'sweep', err: { message: 'Failed' } },
  ]);
});
