// Applies an MCP server's `headers` and `boundArguments` to the listing and import of its tools.
import type { McpServer, OfferedTool } from '../../../protocol/admin/mcp-servers.ts';
import { McpTool } from '../../../protocol/tools/mcp.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import { getUrlOrigin } from '../../../tool-runtime/credentials/slots.ts';
import type { RequestChannel } from '../../../tool-runtime/relay/channel.ts';
import { listInlineSecrets } from '../../tools/credentials/credentials.ts';
import { fillSourceHeaders } from '../../tools/executors/remote.ts';
import { assertBoundNamesUsed } from '../../tools/inheritance/validate-inheritance.ts';
import { scanPlaceholders } from '../../../tool-runtime/http/template/user-placeholders.ts';

/** A listing has no visitor, so it omits the headers that name one. A credential goes only to the origin of `url`. */
export function addListingHeaders(
  channel: RequestChannel,
  server: McpServer,
  listUrl: string,
): RequestChannel {
  const withheldFields = findCredentials('mcpServers', server)
    .filter(({ origin }) => origin !== getUrlOrigin(listUrl))
    .map(({ field }) => field);
  const templates = Object.entries(server.headers ?? {}).filter(
    ([name, template]) => !scanPlaceholders(template).length && !withheldFields.includes(`headers.${name}`),
  );
  const headers = Object.entries(fillSourceHeaders(Object.fromEntries(templates), { user: null }));
  channel.secrets.push(...listInlineSecrets('mcpServers', server));
  return {
    ...channel,
    fetch: (url, init) =>
      channel.fetch(url, { ...init, headers: new Headers([...headers, ...new Headers(init.headers)]) }),
  };
}

/** Throws if the MCP server `name` binds an argument that none of the tools which it lists has. */
export function assertBoundNamesOffered(name: string, server: McpServer, offeredTools: OfferedTool[]): void {
  const boundNames = Object.keys(server.boundArguments ?? {});
  if (!boundNames.length) return;
  const tools = offeredTools.map(({ name: remoteName, inputSchema }) =>
    McpTool.parse({ kind: 'mcp', url: server.url, remoteName, description: '', inputSchema }),
  );
  assertBoundNamesUsed({ collection: 'mcpServers', name, record: server }, tools, boundNames);
}
