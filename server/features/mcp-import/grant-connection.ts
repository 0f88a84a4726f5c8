// The connection that Connect creates belongs to one MCP server: it is deleted when that server stops using it.
import { isSameResource } from '../../../protocol/admin/mcp-oauth.ts';
import type { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import type { Draft } from '../../catalog/draft.ts';
import { createFieldError } from '../../platform/errors.ts';
import { isGrantConnection } from '../../tools/credentials/binding.ts';
import { getConnectionSecretName } from '../../tools/credentials/credentials.ts';

export const getGrantConnectionName = (serverName: string): string => `${serverName}-oauth`;

/** Deletes the grant of the MCP server `serverName`, if it has one. */
export function removeGrant(draft: Draft, serverName: string): void {
  const name = getGrantConnectionName(serverName);
  if (!isGrantConnection(draft.current, name)) return;
  draft.remove('connections', name);
  draft.remove('secrets', getConnectionSecretName(name));
}

/**
 * Deletes the grant of `serverName` if `server` has another URL or connection, and returns the record to store.
 * Throws if `server` names a grant in any other way than as its own `connection`.
 */
export function reconcileGrant(draft: Draft, serverName: string, server: McpServer): McpServer {
  const name = getGrantConnectionName(serverName);
  for (const field of ['connection', 'listConnection'] as const)
    if (isGrantConnection(draft.current, server[field]) && (field !== 'connection' || server[field] !== name))
      throw createFieldError(field, `"${server[field]}" was created by Connect, and can’t be chosen here`);
  if (!isGrantConnection(draft.current, name)) return server;
  const storedUrl = draft.current.mcpServers.get(serverName)?.url ?? '';
  if (server.connection === name && isSameResource(storedUrl, server.url)) return server;
  removeGrant(draft, serverName);
  return server.connection === name ? { ...server, connection: null } : server;
}
