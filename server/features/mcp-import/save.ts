import { MCP_SERVER_NAME, type McpServer } from '../../../protocol/admin/mcp-servers.ts';
import { parseOrigin } from '../../../tool-runtime/http/template/url.ts';
import type { McpTool } from '../../../protocol/tools/mcp.ts';
import type { Draft } from '../../catalog/draft.ts';
import { saveTool } from '../../tools/save-tool.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { bindConnection, bindProvisionally } from '../../tools/credentials/binding.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import {
  validateRoute,
  assertNoInlineCredentials,
  resolveRunsOn,
  mapTemplateErrors,
} from '../../tools/executors/remote.ts';
import { createNotFoundError, createFieldError } from '../../platform/errors.ts';
import { reconcileGrant } from './grant-connection.ts';

/** The catalog's tools that were imported from the MCP server named `serverName`, as name and record. */
export const getMcpServerTools = ({ tools }: Snapshot, serverName: string): [string, McpTool][] =>
  [...tools].filter(
    (entry): entry is [string, McpTool] => entry[1].kind === 'mcp' && entry[1].source === serverName,
  );

/** How an MCP server is reached. Each of its imported tools stores a copy. */
export type McpRoute = Pick<McpServer, 'url' | 'runsOn' | 'connection' | 'forwardToken' | 'publicValues'>;

export const getMcpRoute = ({
  url,
  runsOn,
  connection,
  forwardToken,
  publicValues,
}: McpServer): McpRoute => ({
  url,
  runsOn,
  connection,
  forwardToken,
  ...(publicValues && { publicValues }),
});

/** The absolute URL for `tools/list`. A relative `url` is resolved against the first allowed origin. */
export function getListUrl({ settings }: Snapshot, { url, listUrl }: McpServer): string {
  if (listUrl || !url.startsWith('/')) return listUrl ?? url;
  const [siteOrigin] = settings.allowedOrigins;
  if (!siteOrigin)
    throw createFieldError('listUrl', 'Give the full URL at which this server can list the tools of a path');
  return siteOrigin + url;
}

/** Throws unless the URLs and connections of `server` fit together, and binds the connections. */
function validateMcpRoute(draft: Draft, server: McpServer): void {
  validateRoute(
    server,
    mapTemplateErrors(() => parseOrigin(server.url, 'url')),
    draft,
  );
  // `listUrl` is never sent to a browser, so it may contain a credential.
  if (resolveRunsOn(server, server.url) === 'browser')
    assertNoInlineCredentials('mcpServers', getMcpRoute(server));
  if (server.listUrl) mapTemplateErrors(() => parseOrigin(server.listUrl ?? '', 'listUrl'));
  const listConnection = server.listConnection ?? server.connection;
  if (listConnection)
    bindConnection(draft, listConnection, new URL(getListUrl(draft.current, server)).origin);
}

/** Validates and stores `server`, and copies a changed route to its imported tools. Every save goes through here. */
export function saveMcpServer(
  draft: Draft,
  executors: RemoteExecutors,
  name: string,
  submitted: McpServer,
): void {
  const server = reconcileGrant(draft, name, submitted);
  if (!MCP_SERVER_NAME.test(name))
    throw createFieldError('name', 'An MCP server’s name has up to 48 letters, digits, _ and -');
  bindProvisionally(draft, name, server, () => validateMcpRoute(draft, server));

  const before = draft.current.mcpServers.get(name);
  draft.put('mcpServers', name, server);
  if (!before || JSON.stringify(getMcpRoute(before)) === JSON.stringify(getMcpRoute(server))) return;
  for (const [toolName, { publicValues: _previous, ...tool }] of getMcpServerTools(draft.current, name))
    saveTool(draft, executors, toolName, { ...tool, ...getMcpRoute(server) });
}

/** Throws a 404 `ApiError` if there is no MCP server called `name`. */
export function getMcpServer({ mcpServers }: Snapshot, name: string): McpServer {
  const server = mcpServers.get(name);
  if (!server) throw createNotFoundError('MCP server', name);
  return server;
}
