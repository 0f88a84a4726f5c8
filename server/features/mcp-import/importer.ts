import { McpChanges, McpServer, OfferedTool } from '../../../protocol/admin/mcp-servers.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Draft } from '../../catalog/draft.ts';
import { prepareEdit } from '../../catalog/prepare-edit.ts';
import { getRecordVersion, type Snapshot } from '../../catalog/snapshot.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import { ApiError, createFieldError } from '../../platform/errors.ts';
import { confirmBindings } from '../../tools/credentials/binding.ts';
import type { ChannelFactory } from '../../tools/executors/channels.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { rejectChallenges } from './challenge.ts';
import type { McpToolListing } from './list.ts';
import { updateMcpAlerts } from './alerts.ts';
import { recordCheck } from './check-log.ts';
import { findChosenPermissions } from './chosen-permissions.ts';
import { refreshImportedTools } from './refresh.ts';
import { getListUrl, getMcpServer, getMcpServerTools } from './save.ts';
import { describeOfferedTools, importMcpTool } from './sync.ts';
import { addListingHeaders, assertBoundNamesOffered } from './source-settings.ts';
import { validateInheritance } from '../../tools/inheritance/validate-inheritance.ts';

export interface McpImporterDependencies {
  store: Store;
  background: Background;
  catalog: Catalog;
  channels: ChannelFactory;
  executors: RemoteExecutors;
}

export interface McpServerToolList {
  server: McpServer;
  /** The version of `server` when the request was sent. */
  version: number;
  offeredTools: OfferedTool[];
  /** Not empty if the list may be incomplete. */
  warnings: string[];
}

/** Requests the tool list of `server`. Rejects with a `ChallengeError` if the server asks for OAuth. */
export async function listServerTools(
  { channels, background }: McpImporterDependencies,
  snapshot: Snapshot,
  server: McpServer,
): Promise<McpToolListing> {
  const url = getListUrl(snapshot, server);
  // Loaded on demand, since it imports the MCP client SDK.
  const { listMcpTools } = await import('./list.ts');
  const channel = channels.openForOwner(snapshot, url, server.listConnection ?? server.connection);
  channel.signal = background.signal;
  return listMcpTools(url, rejectChallenges(addListingHeaders(channel, server, url)));
}

/** Requests the tool list of the MCP server `serverName`, and compares it with the catalog. */
export async function fetchOfferedTools(
  dependencies: McpImporterDependencies,
  serverName: string,
): Promise<McpServerToolList> {
  const { catalog } = dependencies;
  const snapshot = catalog.current;
  const server = getMcpServer(snapshot, serverName);
  const { tools, warnings } = await listServerTools(dependencies, snapshot, server);
  return {
    server,
    version: getRecordVersion(snapshot, 'mcpServers', serverName),
    offeredTools: describeOfferedTools(catalog.current, serverName, tools),
    warnings,
  };
}

/** Refreshes the tools imported from `serverName`, imports those of `remoteNames` that are new, and records the check. */
export async function syncMcpTools(
  dependencies: McpImporterDependencies,
  actorName: string,
  serverName: string,
  remoteNames: string[],
): Promise<McpChanges> {
  const { store, background, catalog, executors } = dependencies;
  const snapshot = await catalog.refresh();
  getMcpServer(snapshot, serverName);
  const { server, version, offeredTools, warnings } = await fetchOfferedTools(dependencies, serverName).catch(
    async (error: unknown) => {
      if (error instanceof ApiError && !background.signal.aborted)
        await recordCheck(store, serverName, { error: error.message, warnings: [] });
      throw error;
    },
  );
  const refreshInput = {
    serverName,
    offeredTools,
    isComplete: !warnings.length,
    catalogVersion: snapshot.version,
    namesWithChosenPermission: await findChosenPermissions(store, getMcpServerTools(snapshot, serverName)),
  };

  function applyListing(draft: Draft): McpChanges {
    draft.expectVersion('mcpServers', serverName, version);
    confirmBindings(draft, server);
    const changes = refreshImportedTools(draft, refreshInput);
    const importedNames = new Set(
      getMcpServerTools(draft.current, serverName).map(([, tool]) => tool.remoteName),
    );
    const added = [...new Set(remoteNames).difference(importedNames)].map((remoteName) => {
      const offeredTool = offeredTools.find(({ name }) => name === remoteName);
      if (!offeredTool)
        throw createFieldError('tools', `The MCP server offers no tool named "${remoteName}"`);
      return importMcpTool(draft, executors, serverName, server, offeredTool);
    });
    if (added.length) {
      assertBoundNamesOffered(serverName, server, offeredTools);
      validateInheritance(draft);
    }
    return { added, ...changes, warnings };
  }

  // The catalog's lock blocks every call from starting, so it is taken only if something has changed.
  const edit = await prepareEdit(catalog, applyListing);
  const changes = edit.hasChanges ? await edit.save(actorName) : edit.result;
  await recordCheck(store, serverName, { error: null, warnings });
  await updateMcpAlerts(dependencies);
  return changes;
}
