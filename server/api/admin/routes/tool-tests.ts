import {
  BrowserTest,
  BrowserTestRequest,
  TestRequest,
  TestResult,
} from '../../../../protocol/admin/tool-tests.ts';
import type { RequestTrace } from '../../../../tool-runtime/relay/channel.ts';
import type { BrowserTests } from '../../../features/tool-tests/browser-tests.ts';
import type { Background } from '../../../platform/background/background.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { describeTestOutcome } from '../../../features/tool-tests/describe-outcome.ts';
import { createConflictError, ApiError, createFieldError } from '../../../platform/errors.ts';
import { isAllowedOrigin } from '../../http/origins.ts';
import { prepareToolTest, type ToolTestDependencies } from '../../../features/tool-tests/prepare-test.ts';

export interface ToolTestRouteDependencies extends ToolTestDependencies {
  background: Background;
  browserTests: BrowserTests;
}

export function createToolTestRoutes(dependencies: ToolTestRouteDependencies): Route[] {
  const { catalog, background, browserTests } = dependencies;
  return [
    defineRoute({
      method: 'POST',
      path: '/tools/:name/test',
      summary:
        'Send a real request with a tool, and see the request, the response and what the model would see.',
      body: TestRequest,
      reply: TestResult,
      async handle({ params: { name }, body, rawBody, actor }) {
        const { tool, invocation } = await prepareToolTest(dependencies, name, body, rawBody, actor.name);
        if (tool.runsOn === 'browser')
          throw new ApiError(
            409,
            'needs_browser',
            'This tool runs in the visitor’s browser, so test it on the site.',
          );
        const trace: RequestTrace = { request: null, response: null };
        const startedAt = Date.now();
        const outcome = await tool.executor.execute({
          ...invocation,
          trace,
          signal: background.signal,
          isStillAllowed: async () => true,
        });
        return {
          ...trace,
          // A retry may have succeeded.
          cause: outcome.state === 'succeeded' ? undefined : trace.cause,
          ...describeTestOutcome(outcome, tool.kind, invocation.snapshot),
          ms: Date.now() - startedAt,
        };
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/tools/:name/browser-test',
      summary:
        'Make a one-time link that tests a browser-run tool on the site, with the cookies of whoever opens it.',
      body: BrowserTestRequest,
      reply: BrowserTest,
      async handle({ params: { name }, body, rawBody, actor }) {
        const page = new URL(body.page);
        if (!isAllowedOrigin(catalog.current.settings, page.origin))
          throw createFieldError('page', `${page.origin} is not among the allowed origins`);
        const { tool, invocation } = await prepareToolTest(dependencies, name, body, rawBody, actor.name);
        if (tool.runsOn !== 'browser')
          throw createConflictError('This tool runs on the server, so test it there.');
        return browserTests.create(page, tool.executor.buildBrowserRequest(invocation), tool.maxDurationMs);
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/browser-tests/:id',
      summary: 'Get the state of a test on the site, and its result once it is done.',
      reply: BrowserTest,
      handle: ({ params: { id } }) => browserTests.find(id),
    }),
  ];
}
