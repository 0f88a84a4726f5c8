// Connect: starts an owner's authorization for an MCP server, and stores the grant when its callback arrives.
// The modules that import the MCP client SDK are loaded on demand.
import { formatOAuthState, type OAuthStart } from '../../../protocol/admin/mcp-oauth.ts';
import type { McpServer } from '../../../protocol/admin/mcp-servers.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { generateId } from '../../platform/digest.ts';
import type { BearerChallenge } from '../../tools/credentials/bearer-challenge.ts';
import { saveGrant } from '../../tools/credentials/save-connection.ts';
import type { Tokens } from '../../tools/credentials/tokens/token-source.ts';
import { ChallengeError } from '../mcp-import/challenge.ts';
import { getGrantConnectionName } from '../mcp-import/grant-connection.ts';
import { listServerTools, type McpImporterDependencies } from '../mcp-import/importer.ts';
import { saveMcpServer } from '../mcp-import/save.ts';
import { attachGrant, getConnectableServer } from './attach-grant.ts';
import { createAuthorizationError } from './errors.ts';
import type { PendingFlow } from './grant.ts';
import { consumeFlow, FLOW_LIFETIME_MINUTES, saveFlow } from './pending-flows.ts';
import { createProviderFetch } from './provider-fetch.ts';
import { findStoredGrant, revokeGrant, type GrantDependencies } from './stored-grant.ts';

export interface ConnectDependencies extends GrantDependencies, McpImporterDependencies {}

/** Who connects which MCP server. */
export interface ConnectSubject {
  actorName: string;
  serverName: string;
}

/** Lists the tools of `server` without a token. Resolves to the challenge, if the server sends one. */
async function requestChallenge(
  dependencies: ConnectDependencies,
  server: McpServer,
): Promise<BearerChallenge | undefined> {
  try {
    await listServerTools(dependencies, dependencies.catalog.current, {
      ...server,
      connection: null,
      listConnection: null,
      listUrl: null,
    });
  } catch (error) {
    if (error instanceof ChallengeError) return error.challenge;
    // Discovery then tries the well-known URLs, and reports a server that can't be reached.
  }
  return undefined;
}

/** Resolves to the provider's URL, at which the owner signs in. */
export async function startConnect(
  dependencies: ConnectDependencies,
  { actorName, serverName }: ConnectSubject,
  options: OAuthStart,
): Promise<string> {
  const server = getConnectableServer(dependencies.catalog.current, serverName);
  const challenge = await requestChallenge(dependencies, server);
  const storedGrant = await findStoredGrant(dependencies, serverName);
  const previous = storedGrant && {
    grant: storedGrant.grant,
    missingScopes: storedGrant.problem?.scopes ?? [],
  };
  const state = formatOAuthState(serverName, generateId());
  const { prepareAuthorization } = await import('./authorization.ts');
  const { authorizationUrl, flow } = await prepareAuthorization(
    { ...dependencies, fetchFn: createProviderFetch(dependencies) },
    { serverUrl: server.url, challenge, options, previous, state },
  );
  await saveFlow(dependencies, { actorName, serverName, state }, flow);
  return authorizationUrl;
}

function getUnchangedServer(snapshot: Snapshot, serverName: string, flow: PendingFlow): McpServer {
  const server = getConnectableServer(snapshot, serverName);
  if (server.url !== flow.serverUrl)
    throw createAuthorizationError(
      `The URL of "${serverName}" was changed during the sign-in. Connect again.`,
    );
  return server;
}

function storeGrant(
  { catalog, vault, executors }: ConnectDependencies,
  { actorName, serverName }: ConnectSubject,
  flow: PendingFlow,
  tokens: Tokens,
): Promise<void> {
  return catalog.change(actorName, async (draft, tx) => {
    const server = getUnchangedServer(draft.current, serverName, flow);
    await saveGrant(draft, tx, vault, {
      name: getGrantConnectionName(serverName),
      connection: { type: 'mcpOAuth', origins: [new URL(server.url).origin] },
      secret: JSON.stringify(flow.grant),
      tokens,
    });
    saveMcpServer(draft, executors, serverName, attachGrant(serverName, server));
  });
}

/** Completes the flow that `callbackUrl` names. Throws an `ApiError`, and keeps any earlier grant, if it fails. */
export async function completeConnect(
  dependencies: ConnectDependencies,
  subject: ConnectSubject,
  callbackUrl: string,
): Promise<void> {
  const { searchParams } = new URL(callbackUrl);
  const flow = await consumeFlow(dependencies, { ...subject, state: searchParams.get('state') ?? '' });
  if (!flow)
    throw createAuthorizationError(
      `This sign-in changed nothing: it was already used, is older than ${FLOW_LIFETIME_MINUTES} minutes, or was started by someone else.`,
    );
  getUnchangedServer(dependencies.catalog.current, subject.serverName, flow);

  const { exchangeCode } = await import('./authorization.ts');
  const tokens = await exchangeCode(flow, searchParams, createProviderFetch(dependencies));
  const replaced = await findStoredGrant(dependencies, subject.serverName);
  // A provider may keep one grant for each client, so revoking either of two could end both.
  const isSameClient = replaced?.grant.client.client_id === flow.grant.client.client_id;
  try {
    await storeGrant(dependencies, subject, flow, tokens);
  } catch (error) {
    if (!isSameClient) await revokeGrant(dependencies, { grant: flow.grant, tokens });
    throw error;
  }
  if (replaced && !isSameClient) await revokeGrant(dependencies, replaced);
}
