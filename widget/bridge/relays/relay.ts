// Sends a browser-run call. The response is mapped, masked and limited here, so private data stays in the browser.
import * as z from 'zod/mini';
import type { CallOutcome } from '../../../protocol/calls.ts';
import { limitBrowserOutcome } from '../../../protocol/results/limit-outcome.ts';
import { sendHttp } from '../../../tool-runtime/http/send.ts';
import type { RequestTrace } from '../../../tool-runtime/relay/channel.ts';
import { BrowserRequest } from '../../../tool-runtime/relay/tool-request.ts';
import { createBrowserChannel, type RelayDependencies } from './channel.ts';

const createUnsentOutcome = (reason: string): CallOutcome => ({
  state: 'failed',
  result: `Nothing was sent: ${reason}.`,
});

/** `browserRequest` is unparsed JSON from the server. `trace` is filled in for an owner's test. */
export async function relayCall(
  browserRequest: unknown,
  dependencies: RelayDependencies,
  trace?: RequestTrace,
): Promise<CallOutcome> {
  const { data } = z.safeParse(BrowserRequest, browserRequest);
  if (!data) return createUnsentOutcome('the widget can’t read the request');
  const { work: toolRequest, token } = data;
  const channel = createBrowserChannel(dependencies, token, trace);
  if (toolRequest.kind === 'http') return limitBrowserOutcome(await sendHttp(toolRequest, channel));

  const mcpModule = await import('./mcp.ts').catch(() => {});
  if (!mcpModule) return createUnsentOutcome('the widget could not load its MCP client');
  // Policy may have changed during the download.
  if (!(await channel.isStillAllowed())) return createUnsentOutcome('the call is no longer allowed');
  const url = new URL(toolRequest.url, dependencies.origin).href;
  return limitBrowserOutcome(await mcpModule.relayMcpCall({ ...toolRequest, url }, channel));
}
