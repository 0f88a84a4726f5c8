// Reads what the catalog holds about one import.
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { createFieldError } from '../../platform/errors.ts';
import type { CredentialContext } from './credential-parameters.ts';
import type { StoredTool } from './merge/merge-base.ts';
import { getBaseUrlOf } from './merge/operation-paths.ts';

/** The tools that the import named `source` created and that still exist, by name. */
export const getImportedTools = ({ tools, apis }: Snapshot, source: string): Map<string, HttpTool> =>
  new Map(
    Object.keys(apis.get(source)?.tools ?? {}).flatMap((name) => {
      const tool = tools.get(name);
      return tool?.kind === 'http' ? [[name, tool] as const] : [];
    }),
  );

/** The import's `baseUrl` without a trailing slash, or else the base URL of most of its tools. */
export function findSharedBaseUrl(
  snapshot: Snapshot,
  source: string,
): Pick<StoredTool, 'sharedBaseUrl' | 'hasBaseUrlOption'> {
  const api = snapshot.apis.get(source);
  if (api?.baseUrl) return { sharedBaseUrl: api.baseUrl.replace(/\/+$/, ''), hasBaseUrlOption: true };
  const toolsByBaseUrl = Map.groupBy(getImportedTools(snapshot, source), ([name, { request }]) =>
    getBaseUrlOf(request.url, api!.tools[name]!.operation),
  );
  const [sharedBaseUrl = ''] = [...toolsByBaseUrl].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  return { sharedBaseUrl, hasBaseUrlOption: false };
}

export function assertConnectionExists(
  { connections }: Snapshot,
  { connection }: { connection?: string | null },
): void {
  if (connection && !connections.has(connection))
    throw createFieldError('connection', `There is no connection named "${connection}".`);
}

/** Describes the credential that a tool with these access settings sends. */
export function getCredentialContext(
  { connections }: Snapshot,
  { connection: connectionName, forwardToken }: Pick<HttpTool, 'connection' | 'forwardToken'>,
  hasInlineCredential = false,
): Pick<CredentialContext, 'hasCredential' | 'connectionFields'> {
  const connection = connections.get(connectionName ?? '');
  return {
    hasCredential: !!connection || forwardToken || hasInlineCredential,
    connectionFields: connection?.field.split(', ').map((name) => ({ in: connection.in, name })) ?? [],
  };
}
