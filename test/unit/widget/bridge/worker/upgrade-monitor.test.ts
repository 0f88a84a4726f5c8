import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createUpgradeMonitor } from '../../../../../widget/bridge/worker/upgrade-monitor.ts';

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(console, 'warn').mockImplementation(() => {});
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function createMonitor(...builds: string[]) {
  const onOutdated = vi.fn<() => void>();
  const lifetime = new AbortController();
  const widgetUrls = builds.map((build) => `https://assistant.example.com/assets/chat-${build}.js`);
  return { onOutdated, lifetime, monitor: createUpgradeMonitor(widgetUrls, onOutdated, lifetime.signal) };
}

test.each([
  ['the running build', 'assets/chat-b.js', 0],
  ['a build that this page has replaced', 'assets/chat-a.js', 0],
  ['absent', undefined, 0],
  ['a new build', 'assets/chat-c.js', 1],
])('a widgetFile that is %s (%s) notifies the page %i times', (_, widgetFile, expectedCount) => {
  const { monitor, onOutdated } = createMonitor('a', 'b');
  monitor.checkWidgetFile(widgetFile);
  monitor.checkParseProblems([]);
  expect(onOutdated).toHaveBeenCalledTimes(expectedCount);
});

test('repeated events add no notifications, and the retries end', async () => {
  const { monitor, onOutdated } = createMonitor('a');
  for (let index = 0; index < 100; index++) monitor.checkWidgetFile('assets/chat-b.js');
  expect(onOutdated).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(onOutdated).toHaveBeenCalledTimes(4);
});

test('the retries stop when the worker ends', async () => {
  const { monitor, onOutdated, lifetime } = createMonitor('a');
  monitor.checkWidgetFile('assets/chat-b.js');
  lifetime.abort();
  await vi.runAllTimersAsync();
  expect(onOutdated).toHaveBeenCalledTimes(1);
});

test.each([
  [['a', 'b'], 1],
  [['a', 'b', 'a'], 0],
])('after the builds %j, a parse problem notifies the page %i times', (builds, expectedCount) => {
  const { monitor, onOutdated } = createMonitor(...builds);
  monitor.checkParseProblems(['unknown']);
  expect(onOutdated).toHaveBeenCalledTimes(expectedCount);
});
