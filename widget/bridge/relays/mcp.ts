// A separate bundle, fetched by the first MCP call.
import * as z from 'zod/mini';
import type { CallOutcome } from '../../../protocol/calls.ts';
import { sendMcp } from '../../../tool-runtime/mcp/send.ts';
import { createMcpSessionPool } from '../../../tool-runtime/mcp/session-pool.ts';
import type { RequestChannel } from '../../../tool-runtime/relay/channel.ts';
import type { McpToolRequest } from '../../../tool-runtime/relay/tool-request.ts';

// The client's schemas would otherwise try `new Function`, which a site's CSP reports as a violation.
z.config({ jitless: true });

const sessionPool = createMcpSessionPool();

export const relayMcpCall = (toolRequest: McpToolRequest, channel: RequestChannel): Promise<CallOutcome> =>
  sendMcp(toolRequest, channel, sessionPool);
