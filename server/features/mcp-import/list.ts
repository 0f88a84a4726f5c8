import { INVALID_PARAMS, ProtocolError, type Client } from '@modelcontextprotocol/client';
import { describeMcpFailure } from '../../../tool-runtime/mcp/failures.ts';
import { openMcpSession, type McpSession } from '../../../tool-runtime/mcp/session.ts';
import { withDeadline, type RequestChannel, sanitizeResult } from '../../../tool-runtime/relay/channel.ts';
import { maskSecrets } from '../../../tool-runtime/relay/mask.ts';
import { ApiError } from '../../platform/errors.ts';
import type { ListedTool } from './listed-tool.ts';
import { requestToolPage } from './tool-page.ts';

const LIST_TIMEOUT_MS = 30_000;
const MAX_PAGES = 500;
const MAX_TOOLS = 5_000;

export interface McpToolListing {
  tools: ListedTool[];
  /** Not empty if the server may have tools that `tools` lacks. */
  warnings: string[];
}

/** Follows the cursors itself: the SDK's pagination discards every page after one invalid cursor. */
async function readToolPages(client: Client, signal: AbortSignal): Promise<McpToolListing> {
  const toolsByName = new Map<string, ListedTool>();
  const seenCursors = new Set<string>();
  const warnings = new Set<string>();
  const buildListing = (...finalWarnings: string[]) => ({
    tools: [...toolsByName.values()].slice(0, MAX_TOOLS),
    warnings: [...warnings, ...finalWarnings],
  });
  if (!client.getServerCapabilities()?.tools) return buildListing('The MCP server offers no tools.');
  let cursor: string | undefined;
  while (true) {
    // An empty cursor is valid, but some servers end a list with one, and then reject it or start again.
    const page = await requestToolPage(client, cursor, signal).catch((error: unknown) => {
      if (cursor !== '' || !(error instanceof ProtocolError && error.code === INVALID_PARAMS)) throw error;
    });
    if (!page) return buildListing();
    const previousCount = toolsByName.size;
    for (const tool of page.tools) if (!toolsByName.has(tool.name)) toolsByName.set(tool.name, tool);
    if (page.hasUnnamedTool) warnings.add('The MCP server listed a tool without a name, which was skipped.');
    if (toolsByName.size > MAX_TOOLS || seenCursors.size >= MAX_PAGES)
      return buildListing(
        `The list is too long, and was cut: at most ${MAX_TOOLS} tools on ${MAX_PAGES} pages are read.`,
      );
    if (page.nextCursor === undefined) return buildListing();
    if (seenCursors.has(page.nextCursor))
      return cursor === '' && toolsByName.size === previousCount
        ? buildListing()
        : buildListing('The MCP server repeated a page cursor, so the list may be incomplete.');
    cursor = page.nextCursor;
    seenCursors.add(cursor);
  }
}

/** Lists the tools of the MCP server at `url`, with the secrets of `channel` masked. */
export const listMcpTools = (url: string, channel: RequestChannel): Promise<McpToolListing> =>
  withDeadline(channel, LIST_TIMEOUT_MS, async (controller): Promise<McpToolListing> => {
    let session: McpSession | undefined;
    try {
      session = await openMcpSession(new URL(url), { channel, controller });
      const listing = await readToolPages(session.client, controller.signal);
      // Descriptions and schemas are passed on to the model and to browsers.
      return JSON.parse(JSON.stringify(listing), (_, value: unknown) =>
        typeof value === 'string' ? maskSecrets(value, channel.secrets) : value,
      ) as McpToolListing;
    } catch (error) {
      const apiError = [error, (error as Error).cause].find((candidate) => candidate instanceof ApiError);
      throw (
        apiError ??
        new ApiError(
          409,
          'unreachable',
          sanitizeResult(channel, describeMcpFailure(error, controller.signal).message),
        )
      );
    } finally {
      // Last, because it aborts `controller`, which would make any failure look like a timeout.
      await session?.close();
    }
  });
