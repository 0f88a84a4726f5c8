import { DryRunQuery, withDryRunResult } from '../../../../protocol/admin/dry-run.ts';
import {
  OAuthCallback,
  OAuthDisconnection,
  OAuthRedirect,
  OAuthStart,
  OAuthStatus,
} from '../../../../protocol/admin/mcp-oauth.ts';
import { getGrantConnectionName } from '../../../features/mcp-import/grant-connection.ts';
import { getMcpServer, saveMcpServer } from '../../../features/mcp-import/save.ts';
import {
  completeConnect,
  startConnect,
  type ConnectDependencies,
} from '../../../features/mcp-oauth/connect.ts';
import { getOAuthStatus, revokeIfDeleted } from '../../../features/mcp-oauth/stored-grant.ts';
import { createConflictError } from '../../../platform/errors.ts';
import { isGrantConnection } from '../../../tools/credentials/binding.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { changeOrDryRun, type DryRunDependencies } from '../routing/dry-run.ts';

export interface McpOAuthRouteDependencies extends ConnectDependencies, DryRunDependencies {}

export function createMcpOAuthRoutes(dependencies: McpOAuthRouteDependencies): Route[] {
  return [
    defineRoute({
      method: 'GET',
      path: '/mcp-servers/:name/oauth',
      summary: 'Get the state of an MCP server’s OAuth account.',
      reply: OAuthStatus,
      handle: ({ params: { name } }) => getOAuthStatus(dependencies, name),
    }),
    defineRoute({
      method: 'POST',
      path: '/mcp-servers/:name/oauth/start',
      summary: 'Start to connect an account, and get the provider’s sign-in URL.',
      body: OAuthStart,
      reply: OAuthRedirect,
      handle: async ({ params: { name }, body, actor }) => ({
        authorizationUrl: await startConnect(dependencies, { actorName: actor.name, serverName: name }, body),
      }),
    }),
    defineRoute({
      method: 'POST',
      path: '/mcp-servers/:name/oauth/callback',
      summary: 'Connect the account, with the URL to which the provider redirected.',
      body: OAuthCallback,
      reply: OAuthStatus,
      async handle({ params: { name }, body, actor }) {
        await completeConnect(dependencies, { actorName: actor.name, serverName: name }, body.callbackUrl);
        return getOAuthStatus(dependencies, name);
      },
    }),
    defineRoute({
      method: 'DELETE',
      path: '/mcp-servers/:name/oauth',
      summary: 'Disconnect the account, and revoke its tokens if the provider can.',
      query: DryRunQuery,
      reply: withDryRunResult(OAuthDisconnection),
      async handle({ params: { name }, query, actor }) {
        const { result: dryRunResult, revoked } = await revokeIfDeleted(dependencies, name, () =>
          changeOrDryRun(dependencies, { actor, query }, (draft) => {
            const server = getMcpServer(draft.current, name);
            if (!isGrantConnection(draft.current, getGrantConnectionName(name)))
              throw createConflictError(`"${name}" has no connected account.`);
            saveMcpServer(draft, dependencies.executors, name, { ...server, connection: null });
          }),
        );
        return dryRunResult ?? { revoked };
      },
    }),
  ];
}
