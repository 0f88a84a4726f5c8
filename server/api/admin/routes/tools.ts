import {
  DeleteResult,
  DryRunQuery,
  withDryRunResult,
  SaveQuery,
} from '../../../../protocol/admin/dry-run.ts';
import { createListSchema } from '../../../../protocol/admin/lists.ts';
import {
  BulkChange,
  BulkResult,
  ExplainRequest,
  Explanation,
  ToolList,
  ToolQuery,
  ToolView,
  SimilarArgumentsList,
  SimilarArgumentsQuery,
} from '../../../../protocol/admin/tools.ts';
import { listToolsWithSimilarArguments } from '../../../features/tool-management/inherited-settings.ts';
import { parseExact } from '../../../../protocol/exact-json.ts';
import { JsonObjectSchema } from '../../../../protocol/tools/governance.ts';
import { Tool } from '../../../../protocol/tools/tool.ts';
import {
  type ToolEditDependencies,
  applyBulkChange,
  applyToolEdit,
} from '../../../features/tool-management/edit-tools.ts';
import { explainPolicy } from '../../../features/tool-management/explain-policy.ts';
import { createToolFilter, getImportSource } from '../../../features/tool-management/tool-filter.ts';
import { paginateByName } from '../../../platform/database/paging.ts';
import type { DiscoveryLog } from '../../../tools/discovery/discovery-log.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { createNotFoundError } from '../../../platform/errors.ts';
import { changeOrDryRun, type DryRunDependencies } from '../routing/dry-run.ts';
import { assertExactNumbers } from '../../../tools/save-tool.ts';
import { createToolViews, toBriefView } from '../../../features/tool-management/tool-views.ts';

export interface ToolRouteDependencies extends ToolEditDependencies, DryRunDependencies {
  discoveryLog: DiscoveryLog;
}

export function createToolRoutes(dependencies: ToolRouteDependencies): Route[] {
  const { catalog, toolResolver, discoveryLog } = dependencies;
  const loadToolViews = async () =>
    createToolViews(toolResolver, catalog.current, await discoveryLog.listAbilities());

  const defineSaveRoute = (method: 'PUT' | 'PATCH', summary: string) =>
    defineRoute({
      method,
      path: '/tools/:name',
      summary,
      query: SaveQuery,
      body: JsonObjectSchema,
      documentedBody: method === 'PUT' ? Tool : undefined,
      reply: withDryRunResult(ToolView),
      async handle({ params: { name }, query, body, rawBody, actor }) {
        const discoveredAbilities = await discoveryLog.listAbilities();
        assertExactNumbers(parseExact(rawBody || '{}'));
        const edit = { name, body, isPatch: method === 'PATCH', moveCredential: query.moveCredential };
        return changeOrDryRun(dependencies, { actor, query }, (draft) =>
          applyToolEdit(dependencies, draft, discoveredAbilities, edit),
        );
      },
    });

  return [
    defineRoute({
      method: 'GET',
      path: '/tools',
      summary: 'List tools of every kind, by name.',
      query: ToolQuery,
      reply: ToolList,
      async handle({ query }) {
        const tools = (await loadToolViews()).listViews();
        const matchingTools = tools.filter(createToolFilter(query));
        const { items, nextCursor } = paginateByName(matchingTools, query);
        const sources = [...new Set(tools.flatMap((tool) => getImportSource(tool) ?? []))].sort();
        return {
          items: query.brief ? items.map(toBriefView) : items,
          nextCursor,
          total: matchingTools.length,
          sources,
        };
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/tools/:name',
      summary: 'Get a tool.',
      reply: ToolView,
      async handle({ params: { name } }) {
        const views = await loadToolViews();
        return views.toView(name, views.getRecord(name));
      },
    }),
    defineSaveRoute('PUT', 'Create or replace a tool, or declare an ability.'),
    defineSaveRoute('PATCH', 'Change the given fields of a tool.'),
    defineRoute({
      method: 'DELETE',
      path: '/tools/:name',
      summary: 'Delete a tool. An ability that a page still registers comes back with the defaults.',
      query: DryRunQuery,
      reply: DeleteResult,
      async handle({ params: { name }, query, actor }) {
        const views = await loadToolViews();
        if (!views.findRecord(name)) throw createNotFoundError('Tool', name);
        const dryRunResult = await changeOrDryRun(dependencies, { actor, query }, (draft) =>
          draft.remove('tools', name),
        );
        if (dryRunResult) return dryRunResult;
        await discoveryLog.deleteAbility(name);
        return {};
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/similar-arguments',
      summary: 'List the enabled tools with an argument that is named like a bound one, but is not bound.',
      query: SimilarArgumentsQuery,
      reply: SimilarArgumentsList,
      handle: async ({ query }) => ({
        items: await listToolsWithSimilarArguments(dependencies.toolResolver, catalog.current, query),
      }),
    }),
    defineRoute({
      method: 'POST',
      path: '/bulk',
      summary: 'Move one switch on many tools, all or none.',
      query: DryRunQuery,
      body: BulkChange,
      reply: withDryRunResult(BulkResult),
      async handle({ body, query, actor }) {
        const discoveredAbilities = await discoveryLog.listAbilities();
        return changeOrDryRun(dependencies, { actor, query }, (draft) => ({
          changed: applyBulkChange(dependencies, draft, discoveredAbilities, body),
        }));
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/explain',
      summary: 'For given claims and page context, each tool’s decision and the reason.',
      body: ExplainRequest,
      reply: createListSchema(Explanation),
      async handle({ body, rawBody }) {
        const tools = (await loadToolViews()).listViews();
        // Parsed again, since a number that a double would round can make a rule unknown.
        const { args } = parseExact(rawBody || '{}') as typeof body;
        return {
          items: explainPolicy(toolResolver, catalog.current, tools, { ...body, args }),
          nextCursor: null,
        };
      },
    }),
  ];
}
