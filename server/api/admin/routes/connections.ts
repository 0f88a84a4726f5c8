import { z } from 'zod';
import {
  ConnectionDryRunResult,
  ConnectionInput,
  ConnectionList,
  ConnectionTest,
  ConnectionView,
} from '../../../../protocol/admin/connections.ts';
import { DeleteResult, DryRunQuery } from '../../../../protocol/admin/dry-run.ts';
import { ListQuery } from '../../../../protocol/admin/lists.ts';
import { createDraft, type Draft } from '../../../catalog/draft.ts';
import { listConnectionProblems } from '../../../catalog/token-rows.ts';
import { getConnectionView } from '../../../features/tool-management/connection-view.ts';
import { putConnection, removeConnection } from '../../../features/tool-management/edit-connections.ts';
import { paginateByName } from '../../../platform/database/paging.ts';
import type { Vault } from '../../../platform/secrets/vault.ts';
import type { CredentialProvider } from '../../../tools/credentials/provider.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { changeOrDryRun, countCancelledCalls, type DryRunDependencies } from '../routing/dry-run.ts';

export interface ConnectionRouteDependencies extends DryRunDependencies {
  vault: Vault;
  credentials: CredentialProvider;
}

export function createConnectionRoutes(dependencies: ConnectionRouteDependencies): Route[] {
  const { store, catalog, vault, credentials } = dependencies;
  return [
    defineRoute({
      method: 'GET',
      path: '/connections',
      summary: 'List the connections, without their secrets.',
      query: ListQuery,
      reply: ConnectionList,
      async handle({ query }) {
        const problems = await listConnectionProblems(store);
        const { current } = catalog;
        return paginateByName(
          [...current.connections.keys()].map((name) => getConnectionView(current, name, problems.get(name))),
          query,
        );
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/connections/:name',
      summary: 'Get a connection, without its secret.',
      reply: ConnectionView,
      async handle({ params: { name } }) {
        const problems = await listConnectionProblems(store);
        return getConnectionView(catalog.current, name, problems.get(name));
      },
    }),
    defineRoute({
      method: 'PUT',
      path: '/connections/:name',
      summary: 'Create or replace a connection.',
      query: DryRunQuery,
      body: ConnectionInput,
      reply: z.union([ConnectionView, ConnectionDryRunResult]),
      async handle({ params: { name }, query, body, actor }) {
        function editConnection(draft: Draft): ConnectionView {
          putConnection(draft, vault, name, body);
          return getConnectionView(draft.current, name);
        }
        if (!query.dryRun) return catalog.change(actor.name, editConnection);
        const { blocked } = editConnection(createDraft(catalog.current));
        return {
          dryRun: true as const,
          cancelledCalls: await countCancelledCalls(dependencies, editConnection),
          blocked,
        };
      },
    }),
    defineRoute({
      method: 'POST',
      path: '/connections/:name/test',
      summary: 'Request a new access token for an OAuth client-credentials connection.',
      reply: ConnectionTest,
      handle: ({ params: { name } }) => credentials.testConnection(name),
    }),
    defineRoute({
      method: 'DELETE',
      path: '/connections/:name',
      summary: 'Delete a connection that nothing uses.',
      query: DryRunQuery,
      reply: DeleteResult,
      handle: ({ params: { name }, query, actor }) =>
        changeOrDryRun(dependencies, { actor, query }, (draft) => {
          removeConnection(draft, name);
          return {};
        }),
    }),
  ];
}
