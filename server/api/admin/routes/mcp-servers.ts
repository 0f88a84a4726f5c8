import {
  DeleteResult,
  DryRunQuery,
  withDryRunResult,
  SaveQuery,
} from '../../../../protocol/admin/dry-run.ts';
import { ListQuery } from '../../../../protocol/admin/lists.ts';
import {
  AcceptChange,
  McpChanges,
  McpCheck,
  McpImport,
  McpServer,
  McpServerList,
  McpServerView,
  OfferedTools,
} from '../../../../protocol/admin/mcp-servers.ts';
import { ToolView } from '../../../../protocol/admin/tools.ts';
import { maskRecord } from '../../../../tool-runtime/credentials/records.ts';
import {
  type McpImporterDependencies,
  fetchOfferedTools,
  syncMcpTools,
} from '../../../features/mcp-import/importer.ts';
import { removeGrant } from '../../../features/mcp-import/grant-connection.ts';
import { revokeIfDeleted, type GrantDependencies } from '../../../features/mcp-oauth/stored-grant.ts';
import { updateMcpAlerts } from '../../../features/mcp-import/alerts.ts';
import { getLastCheck } from '../../../features/mcp-import/check-log.ts';
import { paginateByName } from '../../../platform/database/paging.ts';
import type { Vault } from '../../../platform/secrets/vault.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { changeOrDryRun, type DryRunDependencies } from '../routing/dry-run.ts';
import type { Draft } from '../../../catalog/draft.ts';
import { getRecordVersion, type Snapshot } from '../../../catalog/snapshot.ts';
import { createToolViews } from '../../../features/tool-management/tool-views.ts';
import { moveMcpServerCredential } from '../../../tools/credentials/move-credential.ts';
import { restoreCredentials } from '../../../tools/credentials/restore-credentials.ts';
import { resolveRunsOn } from '../../../tools/executors/remote.ts';
import { saveMcpServer, getMcpServerTools, getMcpServer } from '../../../features/mcp-import/save.ts';
import { acceptToolChange } from '../../../features/mcp-import/sync.ts';
import { validateInheritance } from '../../../tools/inheritance/validate-inheritance.ts';

export interface McpServerRouteDependencies
  extends DryRunDependencies, McpImporterDependencies, GrantDependencies {
  vault: Vault;
}

function getMcpServerView(snapshot: Snapshot, name: string): McpServerView {
  const server = getMcpServer(snapshot, name);
  return {
    name,
    ...maskRecord('mcpServers', server),
    runsOn: resolveRunsOn(server, server.url),
    version: getRecordVersion(snapshot, 'mcpServers', name),
    tools: getMcpServerTools(snapshot, name)
      .map(([toolName]) => toolName)
      .sort(),
  };
}

export function createMcpServerRoutes(dependencies: McpServerRouteDependencies): Route[] {
  const { catalog, executors, toolResolver, vault } = dependencies;

  /** Like `changeOrDryRun`, and revokes the OAuth grant of the server `name` if `edit` deletes it. */
  async function changeServer<Result>(
    name: string,
    request: Parameters<typeof changeOrDryRun>[1],
    edit: (draft: Draft) => Result,
  ) {
    const { result } = await revokeIfDeleted(dependencies, name, () =>
      changeOrDryRun(dependencies, request, edit),
    );
    return result;
  }

  return [
    defineRoute({
      method: 'GET',
      path: '/mcp-servers',
      summary: 'List the MCP servers.',
      query: ListQuery,
      reply: McpServerList,
      handle({ query }) {
        const { current } = catalog;
        return paginateByName(
          [...current.mcpServers.keys()].map((name) => getMcpServerView(current, name)),
          query,
        );
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/mcp-servers/:name',
      summary: 'Get an MCP server.',
      reply: McpServerView,
      handle: ({ params: { name } }) => getMcpServerView(catalog.current, name),
    }),
    defineRoute({
      method: 'PUT',
      path: '/mcp-servers/:name',
      summary: 'Create or replace an MCP server. No tool is imported.',
      query: SaveQuery,
      body: McpServer.extend(McpServerView.pick({ name: true, version: true, tools: true }).partial().shape),
      reply: withDryRunResult(McpServerView),
      handle: ({
        params: { name },
        query,
        body: { name: _name, tools: _tools, version, ...submitted },
        actor,
      }) =>
        changeServer(name, { actor, query }, (draft) => {
          draft.expectVersion('mcpServers', name, version);
          let server = restoreCredentials('mcpServers', submitted, draft.current.mcpServers.get(name));
          if (query.moveCredential) server = moveMcpServerCredential(draft, vault, server);
          saveMcpServer(draft, executors, name, server);
          validateInheritance(draft);
          return getMcpServerView(draft.current, name);
        }),
    }),
    defineRoute({
      method: 'DELETE',
      path: '/mcp-servers/:name',
      summary: 'Delete an MCP server, and the tools that were imported from it.',
      query: DryRunQuery,
      reply: DeleteResult,
      handle: ({ params: { name }, query, actor }) =>
        changeServer(name, { actor, query }, (draft) => {
          for (const toolName of getMcpServerView(draft.current, name).tools) draft.remove('tools', toolName);
          draft.remove('mcpServers', name);
          removeGrant(draft, name);
          return {};
        }),
    }),
    defineRoute({
      method: 'GET',
      path: '/mcp-servers/:name/tools',
      summary: 'Ask an MCP server for its tools.',
      reply: OfferedTools,
      async handle({ params: { name } }) {
        const { offeredTools, warnings } = await fetchOfferedTools(dependencies, name);
        return { items: offeredTools, nextCursor: null, warnings };
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/mcp-servers/:name/import',
      summary: 'Import the named tools, and refresh those that were imported before.',
      body: McpImport,
      reply: McpChanges,
      handle: ({ params: { name }, body, actor }) => syncMcpTools(dependencies, actor.name, name, body.tools),
    }),
    defineRoute({
      method: 'POST',
      path: '/mcp-servers/:name/refresh',
      summary: 'Switch off each imported tool that has changed or is gone.',
      reply: McpChanges,
      handle: ({ params: { name }, actor }) => syncMcpTools(dependencies, actor.name, name, []),
    }),
    defineRoute({
      method: 'GET',
      path: '/mcp-servers/:name/check',
      summary: 'Get the time and the result of the last check for changes.',
      reply: McpCheck,
      handle({ params: { name } }) {
        getMcpServer(catalog.current, name);
        return getLastCheck(dependencies.store, name);
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/tools/:name/accept',
      summary:
        'Accept an MCP tool’s new description, schema and annotations, and switch it back on if it was on.',
      query: DryRunQuery,
      body: AcceptChange,
      reply: withDryRunResult(ToolView),
      async handle({ params: { name }, query, body, actor }) {
        const reply = await changeOrDryRun(dependencies, { actor, query }, (draft) => {
          const tool = acceptToolChange(draft, executors, name, body.version);
          validateInheritance(draft);
          return createToolViews(toolResolver, draft.current, new Map()).toView(name, tool);
        });
        await updateMcpAlerts(dependencies);
        return reply;
      },
    }),
  ];
}
