// Reads, describes and revokes the grant of an MCP server.
import type { ConnectionProblem } from '../../../protocol/admin/connections.ts';
import type { OAuthStatus } from '../../../protocol/admin/mcp-oauth.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Store } from '../../platform/database/store.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { isGrantConnection } from '../../tools/credentials/binding.ts';
import { unsealConnectionSecret } from '../../tools/credentials/credentials.ts';
import type { Tokens } from '../../tools/credentials/tokens/token-source.ts';
import { createTokenStore } from '../../tools/credentials/tokens/token-store.ts';
import { getGrantConnectionName } from '../mcp-import/grant-connection.ts';
import { getMcpServer } from '../mcp-import/save.ts';
import { getRedirectUri } from './client-metadata.ts';
import { parseGrant, type Grant } from './grant.ts';
import { createProviderFetch, type ProviderFetchDependencies } from './provider-fetch.ts';

export interface GrantDependencies extends ProviderFetchDependencies {
  store: Store;
  catalog: Catalog;
  vault: Vault;
  publicUrl: string;
}

export interface StoredGrant {
  grant: Grant;
  tokens: Tokens | undefined;
  problem: ConnectionProblem | null;
}

export async function findStoredGrant(
  dependencies: GrantDependencies,
  serverName: string,
): Promise<StoredGrant | undefined> {
  const snapshot = dependencies.catalog.current;
  const name = getGrantConnectionName(serverName);
  const grantId = snapshot.connections.get(name)?.grantId;
  if (!grantId || !isGrantConnection(snapshot, name)) return undefined;
  const grant = parseGrant(unsealConnectionSecret(dependencies.vault, snapshot, name));
  const record = await createTokenStore(dependencies).update(grantId, () => undefined);
  return { grant, tokens: record?.state.tokens, problem: record?.state.problem ?? null };
}

/** Throws a 404 `ApiError` if there is no MCP server called `serverName`. */
export async function getOAuthStatus(
  dependencies: GrantDependencies,
  serverName: string,
): Promise<OAuthStatus> {
  getMcpServer(dependencies.catalog.current, serverName);
  const { grant, problem } = (await findStoredGrant(dependencies, serverName)) ?? {};
  const grantState = problem ? 'needs_attention' : 'connected';
  return {
    state: grant ? grantState : 'disconnected',
    problem: problem ?? null,
    issuer: grant?.issuer ?? null,
    clientId: grant?.isPreregistered ? grant.client.client_id : null,
    scopes: grant?.scopes ?? [],
    redirectUri: getRedirectUri(dependencies.publicUrl),
  };
}

/** Resolves to whether the provider confirmed the revocation. A provider that is down must not block a deletion. */
export async function revokeGrant(
  dependencies: GrantDependencies,
  { grant, tokens }: Pick<StoredGrant, 'grant' | 'tokens'>,
): Promise<boolean> {
  if (!tokens) return false;
  const { revokeTokens } = await import('./tokens.ts');
  return revokeTokens(grant, tokens, createProviderFetch(dependencies)).catch(() => false);
}

/** Runs `change`, and then revokes the grant of `serverName` if the change has deleted it. */
export async function revokeIfDeleted<Result>(
  dependencies: GrantDependencies,
  serverName: string,
  change: () => Promise<Result>,
): Promise<{ result: Result; revoked: boolean }> {
  const storedGrant = await findStoredGrant(dependencies, serverName);
  const result = await change();
  const isDeleted = !isGrantConnection(dependencies.catalog.current, getGrantConnectionName(serverName));
  return { result, revoked: !!storedGrant && isDeleted && (await revokeGrant(dependencies, storedGrant)) };
}
