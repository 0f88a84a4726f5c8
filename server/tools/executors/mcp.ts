import {
  isClaimPlaceholder,
  listPlaceholders,
  splitUrlTemplate,
} from '../../../tool-runtime/http/template/placeholders.ts';
import { parseOrigin } from '../../../tool-runtime/http/template/url.ts';
import { createMcpSessionPool } from '../../../tool-runtime/mcp/session-pool.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import type { McpToolRequest } from '../../../tool-runtime/relay/tool-request.ts';
import type { McpTool } from '../../../protocol/tools/mcp.ts';
import { getConnectionSecretName } from '../credentials/credentials.ts';
import { computeDigest } from '../../platform/digest.ts';
import { createConflictError, createFieldError } from '../../platform/errors.ts';
import type { ChannelFactory } from './channels.ts';
import type { RemoteExecutor, RemoteInvocation } from './remote-executor.ts';
import {
  validateRoute,
  validateInputAndOutput,
  toBrowserRequest,
  assertNoInlineCredentials,
  resolveRunsOn,
  mapTemplateErrors,
  fillSourceHeaders,
  getForwardedToken,
} from './remote.ts';

function buildToolRequest(invocation: RemoteInvocation<McpTool>): McpToolRequest {
  const { tool, args, callId, conversationId, user, snapshot } = invocation;
  const { url, output, errorOutput, timeoutMs, inputSchema, connection } = tool;
  const credential =
    getForwardedToken(invocation) ??
    (connection && snapshot.secrets.get(getConnectionSecretName(connection)));
  const headers = fillSourceHeaders(tool.headers ?? {}, invocation);
  return {
    kind: 'mcp',
    url,
    headers: { ...headers, 'idempotency-key': callId },
    name: tool.remoteName,
    args,
    inputSchema,
    output,
    errorOutput,
    timeoutMs,
    readOnly: getSideEffect(tool.permission) === 'read',
    // A session may have state, so it is never shared across conversations, users, credentials or headers.
    session: computeDigest(JSON.stringify([conversationId, user, url, credential, headers])),
  };
}

export function createMcpExecutor(
  channels: ChannelFactory,
  shutdownSignal: AbortSignal,
): RemoteExecutor<McpTool> {
  const sessions = createMcpSessionPool(shutdownSignal);
  return {
    describe: (tool) => ({
      inputSchema: tool.inputSchema,
      runsOn: resolveRunsOn(tool, tool.url),
      maxDurationMs: tool.timeoutMs,
      isIdempotent: false,
      target: [tool.url, tool.remoteName],
    }),

    validate(tool, draft, validSchema) {
      if (tool.removed && tool.enabled)
        throw createConflictError(
          `The MCP server no longer offers "${tool.remoteName}", so it can’t be switched on.`,
        );
      if (tool.change && tool.enabled)
        throw createConflictError(
          `The MCP server has changed "${tool.remoteName}". Accept the change to switch it on.`,
        );
      // It would be sent as written, and so would restrict nothing.
      if (listPlaceholders(splitUrlTemplate(tool.url)).some(isClaimPlaceholder))
        throw createFieldError('url', 'Only an HTTP tool’s request can hold {{user.claims.NAME}}');
      validateInputAndOutput(tool, tool.inputSchema, validSchema);
      if (resolveRunsOn(tool, tool.url) === 'browser') assertNoInlineCredentials('tools', tool);
      const origin = mapTemplateErrors(() => parseOrigin(tool.url, 'url'));
      validateRoute(tool, origin, draft);
    },

    buildBrowserRequest: (invocation) =>
      toBrowserRequest(invocation, invocation.tool.url, buildToolRequest(invocation)),

    async execute(execution) {
      // Loaded on first use: the MCP client is large, and many deployments never need it.
      const { sendMcp } = await import('../../../tool-runtime/mcp/send.ts');
      return sendMcp(
        buildToolRequest(execution),
        channels.openForCall(execution, execution.tool.url),
        sessions,
      );
    },
  };
}
