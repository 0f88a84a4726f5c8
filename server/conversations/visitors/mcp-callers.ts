import { computeDigest } from '../../platform/digest.ts';
import type { Identity } from './identity.ts';
import type { Caller } from './visitors.ts';

/** An ID that a browser chooses can't contain a dot, so it never collides with an MCP visitor or conversation. */
const MCP_ID_PREFIX = 'mcp.';

/** An MCP client's user. The MCP surface has no guests. */
export interface McpCaller extends Caller {
  identity: Identity;
}

export function isMcpVisitor(visitorId: string): boolean {
  return visitorId.startsWith(MCP_ID_PREFIX);
}

/** Each user has one MCP visitor, and one conversation with the same ID. */
export function createMcpCaller(identity: Identity): McpCaller {
  return {
    visitorId: MCP_ID_PREFIX + computeDigest(identity.user),
    // A token issued for this server must never be forwarded to a tool, so the ledger does not receive it.
    identity: { ...identity, jwt: '' },
  };
}
