import { ProtocolError, SdkHttpError, type Tool } from '@modelcontextprotocol/client';
import type { CallOutcome } from '../../protocol/calls.ts';
import {
  isDeliveryFailure,
  maskOutcome,
  traceResponse,
  withDeadline,
  type RequestChannel,
} from '../relay/channel.ts';
import type { McpToolRequest } from '../relay/tool-request.ts';
import { withholdText, type OutputMapping } from '../replies/content.ts';
import { listUnmatchedPaths } from '../replies/mapping.ts';
import { NO_REPLY_CODE, NO_REPLY_MESSAGE } from './connect.ts';
import { describeMcpFailure } from './failures.ts';
import { readMcpReply, toCallOutcome } from './result.ts';
import { openMcpSession, type McpCallContext } from './session.ts';
import type { McpSessionPool } from './session-pool.ts';

/** A protocol error's message is the server's text, so it is mapped like the field `error.message` of an error reply. */
function describeProtocolError({ code, message }: ProtocolError, mapping: OutputMapping): string {
  if (code === NO_REPLY_CODE) return NO_REPLY_MESSAGE;
  const isSelected = mapping.errorOutput?.includes('error.message') || !withholdText(mapping, true);
  return isSelected ? message : `The MCP server answered with error ${code}.`;
}

/** At a timeout, the SDK rejects before the channel can say that the request was still waiting for its credential. */
async function findUnsentFailure({ controller, firstRequest }: McpCallContext): Promise<unknown> {
  const failure = controller.signal.aborted && (await firstRequest?.catch((error: unknown) => error));
  return isDeliveryFailure(failure) && failure.unsent ? failure : undefined;
}

async function callTool(
  toolRequest: McpToolRequest,
  context: McpCallContext,
  sessionPool: McpSessionPool,
  canRetry: boolean,
): Promise<CallOutcome> {
  const { name, args, inputSchema, timeoutMs } = toolRequest;
  const { channel, controller } = context;
  const pooledSession = canRetry ? sessionPool.acquire(toolRequest.session) : undefined;
  let session = pooledSession;
  try {
    session ??= await openMcpSession(new URL(toolRequest.url), context);
    session.setContext(context);
    context.firstRequest = undefined;
    const toolDefinition = { name, inputSchema } as Tool;
    const result = await session.client.callTool(
      { name, arguments: args },
      { signal: controller.signal, timeout: timeoutMs + 1_000, toolDefinition },
    );
    if (channel.trace && context.response) traceResponse(channel, context.response, JSON.stringify(result));
    sessionPool.release(toolRequest.session, session);
    const reply = readMcpReply(result);
    channel.recordWork?.(reply.texts.join('').length + (reply.jsonReply?.json.length ?? 0));
    if (channel.trace && reply.jsonReply && !reply.isError)
      channel.trace.unmatchedPaths = listUnmatchedPaths(reply.jsonReply.value, toolRequest.output);
    return toCallOutcome(reply, toolRequest);
  } catch (thrown) {
    const error = (await findUnsentFailure(context)) ?? thrown;
    const { message, isOutcomeKnown, hasNoEffect } = describeMcpFailure(error, controller.signal);
    if (context.response)
      traceResponse(channel, context.response, error instanceof ProtocolError ? message : undefined);
    // The session has expired, so the server ran nothing. The specification says 404, but many servers send 400.
    const status = error instanceof SdkHttpError && session?.hasId() && error.status;
    const isSessionExpired = status === 404 || (status === 400 && !!pooledSession);
    if (isSessionExpired) await session?.client.close();
    // The outcome does not wait for the session's DELETE request.
    else session?.close().catch(() => {});
    if (isSessionExpired && canRetry && (await channel.isStillAllowed()))
      return callTool(toolRequest, context, sessionPool, false);
    if (!session || hasNoEffect) channel.recordNoEffect?.();
    const state = !session || isOutcomeKnown || toolRequest.readOnly ? 'failed' : 'unknown';
    if (error instanceof SdkHttpError) return { state, facts: { httpStatus: error.status } };
    return {
      state,
      result: error instanceof ProtocolError ? describeProtocolError(error, toolRequest) : message,
    };
  }
}

/** Calls the tool on a pooled or new session. `toolRequest.url` must be absolute. */
export async function sendMcp(
  toolRequest: McpToolRequest,
  channel: RequestChannel,
  sessionPool: McpSessionPool,
): Promise<CallOutcome> {
  const outcome = await withDeadline(channel, toolRequest.timeoutMs, (controller) =>
    callTool(toolRequest, { channel, controller, headers: toolRequest.headers }, sessionPool, true),
  );
  return maskOutcome(channel, outcome);
}
