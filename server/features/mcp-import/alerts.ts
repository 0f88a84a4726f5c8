import { getRestoredEnabled } from '../../../protocol/tools/mcp-changes.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Store } from '../../platform/database/store.ts';
import { updateListAlert } from '../../platform/outbox/alerts.ts';
import { readChecks } from './check-log.ts';

/** One failed check can be a restart of the MCP server. */
const FAILURES_BEFORE_ALERT = 2;
const MAX_LISTED_NAMES = 5;

function formatNames(names: string[]): string {
  const omittedCount = names.length - MAX_LISTED_NAMES;
  return names.slice(0, MAX_LISTED_NAMES).join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
}

/** The tools that would be enabled if their MCP server had not changed or removed them. */
const listSuspendedTools = ({ tools }: Snapshot): string[] =>
  [...tools]
    .filter(([, tool]) => tool.kind === 'mcp' && !tool.enabled && getRestoredEnabled(tool))
    .map(([name]) => name)
    .sort();

/** Raises, rewords or ends the two alerts about MCP servers, to match the catalog and the last checks. */
export async function updateMcpAlerts({ store, catalog }: { store: Store; catalog: Catalog }): Promise<void> {
  const toolNames = listSuspendedTools(await catalog.refresh());
  await updateListAlert(
    store,
    'mcp_tools',
    toolNames,
    `These tools are off, because their MCP server has changed or removed them: ${formatNames(toolNames)}.`,
  );
  const serverNames = (await readChecks(store))
    .filter(({ failureCount }) => failureCount >= FAILURES_BEFORE_ALERT)
    .map(({ serverName }) => serverName);
  await updateListAlert(
    store,
    'mcp_check',
    serverNames,
    `Changes on ${formatNames(serverNames)} are not detected while the checks fail. No tool was switched off for this.`,
  );
}
