// Decides whether an MCP server can use a grant, and what its record becomes with one.
import { isSameResource } from '../../../protocol/admin/mcp-oauth.ts';
import type { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import { canEvaluateTo, type Rule } from '../../../protocol/rules.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { createConflictError } from '../../platform/errors.ts';
import { isGrantConnection } from '../../tools/credentials/binding.ts';
import { resolveRunsOn } from '../../tools/executors/remote.ts';
import { getGrantConnectionName } from '../mcp-import/grant-connection.ts';
import { getListUrl, getMcpServer } from '../mcp-import/save.ts';

const SIGNED_IN: Rule = { signedIn: true };

/** Returns `rule` if no guest can satisfy it, whatever the page's context, and otherwise adds a sign-in to it. */
export function excludeGuests(rule: Rule | null | undefined): Rule {
  if (!rule) return SIGNED_IN;
  const guest = { claims: null, context: {} };
  const admitsGuests = canEvaluateTo(true, rule, guest, (condition) => 'context' in condition);
  return admitsGuests ? { and: [SIGNED_IN, rule] } : rule;
}

const usesVisitorCredentials = (server: McpServer): boolean =>
  resolveRunsOn(server, server.url) === 'browser' || server.forwardToken;

/** Returns the MCP server `serverName`. Throws an `ApiError` if it does not exist, or can't use a grant. */
export function getConnectableServer(snapshot: Snapshot, serverName: string): McpServer {
  const server = getMcpServer(snapshot, serverName);
  if (usesVisitorCredentials(server))
    throw createConflictError(
      `"${serverName}" is called with each visitor’s own credentials. To use one account for all, give it a full URL, let the server send it, and turn forwardToken off.`,
    );
  if (!server.listConnection && new URL(getListUrl(snapshot, server)).origin !== new URL(server.url).origin)
    throw createConflictError(
      `The listUrl of "${serverName}" is on another origin, where its token can’t go.`,
    );
  const name = getGrantConnectionName(serverName);
  if (snapshot.connections.has(name) && !isGrantConnection(snapshot, name))
    throw createConflictError(`Connect stores its grant as "${name}", which is another connection’s name.`);
  return server;
}

/** `server` with its grant. A first grant closes its tools to guests, and a later one keeps the owner's rule. */
export function attachGrant(serverName: string, server: McpServer): McpServer {
  const connection = getGrantConnectionName(serverName);
  return server.connection === connection
    ? server
    : { ...server, connection, rule: excludeGuests(server.rule) };
}

/** Whether `server` differs from the stored record in a way that needs no new sign-in, except that it lacks the grant. */
export function canKeepGrant(snapshot: Snapshot, serverName: string, server: McpServer): boolean {
  const stored = snapshot.mcpServers.get(serverName);
  if (!stored || !isGrantConnection(snapshot, stored.connection)) return false;
  return (
    server.connection === null && isSameResource(stored.url, server.url) && !usesVisitorCredentials(server)
  );
}
