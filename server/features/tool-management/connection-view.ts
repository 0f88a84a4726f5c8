import type {
  ConnectionProblem,
  ConnectionUsers,
  ConnectionView,
} from '../../../protocol/admin/connections.ts';
import { type RecordWithSecrets, getCombinedVersion } from '../../catalog/record-versions.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import { getConnectionSecretName } from '../../tools/credentials/credentials.ts';

/** A connection's version covers its secret, so that replacing only the secret makes older copies stale. */
export const getVersionedConnection = (name: string): RecordWithSecrets => ({
  collection: 'connections',
  name,
  secretNames: [getConnectionSecretName(name)],
});

function listMatchingNames<Value>(
  records: ReadonlyMap<string, Value>,
  matches: (record: Value) => boolean,
): string[] {
  return [...records].flatMap(([name, record]) => (matches(record) ? name : [])).sort();
}

/** The tools and MCP servers that send the connection `name` to a URL that `matchesUrl` accepts. */
function listUsers(
  { tools, mcpServers }: Snapshot,
  name: string,
  matchesUrl: (url: string) => boolean,
): ConnectionUsers {
  return {
    tools: listMatchingNames(
      tools,
      (tool) =>
        tool.kind !== 'ability' &&
        tool.connection === name &&
        matchesUrl(tool.kind === 'http' ? tool.request.url : tool.url),
    ),
    mcpServers: listMatchingNames(
      mcpServers,
      ({ url, listUrl, connection, listConnection }) =>
        (connection === name && matchesUrl(url)) ||
        ((listConnection ?? connection) === name && matchesUrl(listUrl ?? url)),
    ),
  };
}

/** The connection `name` with the tools and MCP servers that use it. Throws a 404 `ApiError` if it does not exist. */
export function getConnectionView(
  snapshot: Snapshot,
  name: string,
  problem?: ConnectionProblem,
): ConnectionView {
  const connection = snapshot.connections.get(name);
  if (!connection) throw createNotFoundError('Connection', name);
  const { grantId: _grantId, ...publicFields } = connection;
  // The tools of an MCP server at a path are listed on the first allowed origin.
  const [siteOrigin] = snapshot.settings.allowedOrigins;
  const blocked = listUsers(
    snapshot,
    name,
    (url) => !connection.origins.includes(URL.parse(url, siteOrigin)?.origin ?? ''),
  );
  return {
    name,
    ...publicFields,
    version: getCombinedVersion(snapshot, getVersionedConnection(name)),
    usedBy: listUsers(snapshot, name, () => true),
    ...(blocked.tools.length + blocked.mcpServers.length > 0 && { blocked }),
    ...(problem && { problem }),
  };
}
