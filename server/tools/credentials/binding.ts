import type { Connection } from '../../../protocol/admin/connections.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import type { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import type { Draft } from '../../catalog/draft.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { createFieldError } from '../../platform/errors.ts';

/** Returns the connection `name`. Throws if it does not exist, or is not bound to `origin`. */
export function requireConnection({ connections }: Snapshot, name: string, origin: string): Connection {
  const connection = connections.get(name);
  if (!connection) throw createFieldError('connection', `There is no connection named "${name}".`);
  if (!connection.origins.includes(origin))
    throw createFieldError(
      'connection',
      `"${name}" may be sent only to ${connection.origins.join(', ')}. To use it with ${origin}, save it again with its secret and that origin.`,
    );
  return connection;
}

const listConnectionNames = ({ connection, listConnection }: McpServer): string[] =>
  [connection, listConnection].filter((name) => typeof name === 'string');

/** Whether the connection `name` may be bound anew: it has no origins, or provisional ones that no other server needs. */
function isUnbound({ connections, mcpServers }: Snapshot, name: string, serverName?: string): boolean {
  const connection = connections.get(name);
  if (!connection?.isProvisional) return connection?.origins.length === 0;
  return [...mcpServers].every(
    ([other, server]) => other === serverName || !listConnectionNames(server).includes(name),
  );
}

function putBinding(
  draft: Draft,
  name: string,
  binding: Partial<Pick<Connection, 'origins' | 'isProvisional'>>,
): void {
  const connection = draft.current.connections.get(name);
  if (!connection) return;
  const { isProvisional: _isProvisional, ...confirmed } = connection;
  draft.put('connections', name, { ...confirmed, ...binding });
}

/** Binds an unbound connection to `origin`, checks it as `requireConnection` does, and makes its binding final. */
export function bindConnection(draft: Draft, name: string, origin: string): void {
  if (isUnbound(draft.current, name)) putBinding(draft, name, { origins: [origin] });
  if (requireConnection(draft.current, name, origin).isProvisional) putBinding(draft, name, {});
}

/**
 * Runs `bindConnections` for the MCP server `serverName`, whose URL is still unproven. The bindings that it makes are
 * provisional, so that a mistyped URL can be corrected without the secret. `confirmBindings` makes them final.
 */
export function bindProvisionally(
  draft: Draft,
  serverName: string,
  server: McpServer,
  bindConnections: () => void,
): void {
  const unboundNames = listConnectionNames(server).filter((name) =>
    isUnbound(draft.current, name, serverName),
  );
  for (const name of unboundNames) putBinding(draft, name, { origins: [] });
  bindConnections();
  for (const name of unboundNames) putBinding(draft, name, { isProvisional: true });
}

/** For an MCP server that has listed its tools. */
export function confirmBindings(draft: Draft, server: McpServer): void {
  for (const name of listConnectionNames(server)) putBinding(draft, name, {});
}

/** Whether the connection `name` was created by Connect, for an MCP server. */
export const isGrantConnection = ({ connections }: Snapshot, name: string | null): boolean =>
  name !== null && connections.get(name)?.type === 'mcpOAuth';

/** Throws if `tool` uses a grant without being a tool of that grant's MCP server, whose rule it would escape. */
export function assertOwnGrant(snapshot: Snapshot, tool: RemoteTool): void {
  if (!isGrantConnection(snapshot, tool.connection)) return;
  const server = tool.kind === 'mcp' ? snapshot.mcpServers.get(tool.source ?? '') : undefined;
  if (server?.connection !== tool.connection)
    throw createFieldError('connection', `Only the tools of its own MCP server can use "${tool.connection}"`);
}
