import { ApiError } from '../../platform/errors.ts';
import type { Logger } from '../../platform/logger.ts';
import { updateMcpAlerts } from './alerts.ts';
import { claimCheck, deleteChecks, readChecks } from './check-log.ts';
import { syncMcpTools, type McpImporterDependencies } from './importer.ts';

/** The author of a scheduled check's changes, in the audit log. */
const ACTOR_NAME = 'scheduled check';

/** Refreshes each MCP server that has imported tools and is due. Every Syncanix server runs this, and one claims each check. */
export async function checkDueMcpServers(
  dependencies: McpImporterDependencies & { log: Logger },
): Promise<void> {
  const { store, catalog, background, log } = dependencies;
  const checks = await readChecks(store);
  const { mcpServers, tools } = await catalog.refresh();
  const usedSources = new Set(
    [...tools.values()].flatMap((tool) => (tool.kind === 'mcp' && tool.source) || []),
  );
  const serverNames = usedSources.intersection(mcpServers);
  // The failures of a server without tools would otherwise keep the alert raised.
  const obsoleteChecks = checks.filter(({ serverName, failureCount }) =>
    failureCount ? !serverNames.has(serverName) : !mcpServers.has(serverName),
  );
  await deleteChecks(
    store,
    obsoleteChecks.map(({ serverName }) => serverName),
  );

  for (const { serverName, nextCheckAt } of checks)
    if (nextCheckAt > Date.now()) serverNames.delete(serverName);
  for (const serverName of serverNames) {
    if (background.isDraining) return;
    if (!(await claimCheck(store, serverName))) continue;
    await syncMcpTools(dependencies, ACTOR_NAME, serverName, []).catch((error: unknown) => {
      // The owner sees an `ApiError` as the result of the check.
      if (!(error instanceof ApiError)) log.error({ err: error, mcpServer: serverName }, 'MCP check failed');
    });
  }
  await updateMcpAlerts(dependencies);
}
