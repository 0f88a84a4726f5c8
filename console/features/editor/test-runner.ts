import { signal, type Signal } from '@preact/signals';
import type { BrowserTest, TestRequest, TestResult } from '../../../protocol/admin/tool-tests.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';

const POLL_INTERVAL_MS = 500;

/** Runs one tool's tests. A new test, or `cancel`, discards the result of the previous one. */
interface TestRunner {
  result: Signal<TestResult | undefined>;
  /** The URL that the owner opens to run a browser test. Empty unless one is waiting. */
  browserTestUrl: Signal<string>;
  /** With `pageUrl`, the widget on that page sends the request. Otherwise the server does. */
  start: (name: string, request: TestRequest, pageUrl?: string) => Promise<void>;
  cancel: () => void;
}

export function createTestRunner(): TestRunner {
  const result = signal<TestResult>();
  const browserTestUrl = signal('');
  let latestRunId = 0;

  function cancelTest(): void {
    latestRunId++;
    browserTestUrl.value = '';
  }

  async function runBrowserTest(name: string, request: TestRequest & { page: string }, runId: number) {
    let test = await api.post<BrowserTest>(encodePath`/tools/${name}/browser-test`, request);
    browserTestUrl.value = test.url ?? '';
    while (!test.result && runId === latestRunId) {
      if (test.state === 'expired')
        throw new Error('The site did not run the test in time. Check that the page has the script tag.');
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
      test = await api.get<BrowserTest>(encodePath`/browser-tests/${test.id}`);
    }
    return test.result ?? undefined;
  }

  async function startTest(name: string, request: TestRequest, pageUrl?: string): Promise<void> {
    latestRunId++;
    const runId = latestRunId;
    result.value = undefined;
    try {
      const outcome = await (pageUrl === undefined
        ? api.post<TestResult>(encodePath`/tools/${name}/test`, request)
        : runBrowserTest(name, { ...request, page: pageUrl }, runId));
      if (runId === latestRunId) result.value = outcome;
    } finally {
      if (runId === latestRunId) browserTestUrl.value = '';
    }
  }

  return { result, browserTestUrl, start: startTest, cancel: cancelTest };
}
