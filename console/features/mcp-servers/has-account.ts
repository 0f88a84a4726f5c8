import type { McpServerView } from '../../../protocol/admin/mcp-servers.ts';
import { useConnections } from '../connections/route-fields.tsx';

/** Whether the connection of `server` is a grant from Connect. */
export function useHasAccount(server: McpServerView | undefined): boolean {
  const connections = useConnections().data.value?.items ?? [];
  return connections.some(({ name, type }) => name === server?.connection && type === 'mcpOAuth');
}
