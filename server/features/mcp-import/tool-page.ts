import { isJSONRPCResultResponse, isSpecType, type Client } from '@modelcontextprotocol/client';
import { parseListedTool, type ListedTool } from './listed-tool.ts';

export interface ToolPage {
  tools: ListedTool[];
  hasUnnamedTool: boolean;
  nextCursor?: string;
}

/** The SDK requires these hints in revision 2026-07-28. No listing is cached, so a server may omit them. */
const UNCACHED = { ttlMs: 0, cacheScope: 'private' };
const INVALID_HEADER_PROBLEM = 'Its schema has an x-mcp-header annotation that MCP does not allow.';

/**
 * Requests one page of `tools/list`. The SDK rejects a whole page for one invalid tool, so the page is parsed before
 * the SDK receives it. The SDK gets only the valid tools, from which it excludes those with an invalid `x-mcp-header`.
 */
export async function requestToolPage(
  client: Client,
  cursor: string | undefined,
  signal: AbortSignal,
): Promise<ToolPage> {
  const { transport } = client;
  const deliverMessage = transport?.onmessage;
  if (!transport || !deliverMessage) throw new Error('The MCP client is not connected');
  let page: ToolPage = { tools: [], hasUnnamedTool: false };
  let validTools: ListedTool[] = [];

  transport.onmessage = (message) => {
    if (!isJSONRPCResultResponse(message)) return deliverMessage(message);
    const { tools: entries, nextCursor = null, ...result } = message.result;
    // The SDK rejects such a page. Ignoring its cursor would make a partial list look complete.
    if (!Array.isArray(entries) || (nextCursor !== null && typeof nextCursor !== 'string'))
      return deliverMessage(message);
    const tools = entries.flatMap((entry) => parseListedTool(entry) ?? []);
    page = { tools, hasUnnamedTool: tools.length < entries.length, nextCursor: nextCursor ?? undefined };
    validTools = tools.filter(({ name, inputSchema }) => isSpecType.Tool({ name, inputSchema }));
    const definitions = validTools.map(({ name, inputSchema }) => ({ name, inputSchema }));
    deliverMessage({ ...message, result: { ...result, ...UNCACHED, tools: definitions } });
  };
  try {
    const params = cursor === undefined ? {} : { cursor };
    const { tools } = await client.listTools(params, { signal, cacheMode: 'bypass' });
    const acceptedNames = new Set(tools.map(({ name }) => name));
    for (const tool of validTools) if (!acceptedNames.has(tool.name)) tool.problem = INVALID_HEADER_PROBLEM;
    return page;
  } finally {
    transport.onmessage = deliverMessage;
  }
}
