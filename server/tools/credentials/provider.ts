import type { ConnectionTest } from '../../../protocol/admin/connections.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Store } from '../../platform/database/store.ts';
import {
  ApiError,
  createConflictError,
  createNotFoundError,
  createStaleVersionError,
} from '../../platform/errors.ts';
import type { Outbound } from '../../platform/outbound/outbound.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { requireConnection } from './binding.ts';
import {
  createBearerCredential,
  createStaticCredential,
  unsealConnectionSecret,
  type Credential,
} from './credentials.ts';
import { createTokenCache, type Grant } from './tokens/token-cache.ts';
import { listTokenSecrets } from './tokens/token-request.ts';
import type { TokenSources } from './tokens/token-source.ts';
import { applyMissingScopes, getUsableTokens, type TokenState } from './tokens/token-state.ts';
import { createTokenStore } from './tokens/token-store.ts';

/** An API that has accepted a token this recently answers 401 for a reason of its own, such as a visitor's argument. */
const ACCEPTANCE_WINDOW_MS = 600_000;

/** The connection `name` of `snapshot`, for a request to `origin`. */
export interface ConnectionUse {
  snapshot: Snapshot;
  name: string;
  origin: string;
}

export interface ProvidedCredential extends Credential {
  /** Whether it took I/O, during which policy may have changed. */
  hasWaited?: boolean;
  /** Present if a 401 may be answered with another token. */
  accessToken?: string;
  /** Why the connection needs attention, if it does. */
  problemMessage?: string;
  /** Updates "needs attention" with whether the API accepted `accessToken`. */
  reportAcceptance?(isAccepted: boolean): Promise<void>;
  /** Records a 403 `insufficient_scope`, if the owner can grant `scopes` by connecting again. */
  reportMissingScopes?(scopes: string[]): Promise<void>;
}

/** Supplies the credentials of connections. Only a connection with an access token ever does I/O. */
export interface CredentialProvider {
  /**
   * Rejects with an ApiError if the connection is not bound to the origin, or no token can be had. With
   * `rejectedToken`, it replaces that token if a refresh is allowed at present, and otherwise returns it again.
   */
  getCredential(use: ConnectionUse, rejectedToken?: string): Promise<ProvidedCredential>;
  /** Requests a token for the `oauth2` connection `name` at once, despite a cached token or a backoff. */
  testConnection(name: string): Promise<ConnectionTest>;
  /** Repeats each failed token request whose backoff has ended, so that a connection recovers without a call. */
  retryFailedConnections(): Promise<void>;
}

export interface CredentialProviderDependencies {
  store: Store;
  catalog: Catalog;
  vault: Vault;
  background: Background;
  outbound: Outbound;
  tokenSources: TokenSources;
}

export function createCredentialProvider(dependencies: CredentialProviderDependencies): CredentialProvider {
  const { store, catalog, vault, background, outbound, tokenSources } = dependencies;
  const tokenStore = createTokenStore(dependencies);
  const cache = createTokenCache({ tokenStore, pubSub: store, background, fetch: outbound.tokenFetch });
  const acceptedAtByConnection = new WeakMap<Grant['connection'], number>();

  function findGrant(snapshot: Snapshot, name: string): Grant | undefined {
    const connection = snapshot.connections.get(name);
    const source = connection && tokenSources[connection.type];
    if (!source || !connection.grantId) return undefined;
    return {
      id: connection.grantId,
      connection,
      source,
      secret: unsealConnectionSecret(vault, snapshot, name),
    };
  }

  async function reportAcceptance(
    grant: Grant,
    { problem }: TokenState,
    origin: string,
    isAccepted: boolean,
  ) {
    const now = Date.now();
    if (isAccepted) {
      acceptedAtByConnection.set(grant.connection, now);
      if (problem?.code === 'token_rejected') await cache.setRejection(grant, null);
    } else if (
      !problem &&
      now >= (acceptedAtByConnection.get(grant.connection) ?? 0) + ACCEPTANCE_WINDOW_MS
    ) {
      const message = `${origin} answered 401 to a new access token. Check its scopes and audience.`;
      await cache.setRejection(grant, {
        code: 'token_rejected',
        message,
        since: new Date(now).toISOString(),
      });
    }
  }

  const storeMissingScopes = (grant: Grant, scopes: string[]) =>
    tokenStore.update(grant.id, (record) => {
      const state = applyMissingScopes(record.state, scopes, Date.now());
      return state && { ...record, state };
    });

  async function getCredential(use: ConnectionUse, rejectedToken?: string): Promise<ProvidedCredential> {
    const { snapshot, name, origin } = use;
    const connection = requireConnection(snapshot, name, origin);
    const grant = findGrant(snapshot, name);
    if (!grant) return createStaticCredential(connection, unsealConnectionSecret(vault, snapshot, name));

    const cachedState = cache.peek(grant, { rejectedToken });
    const state = cachedState ?? (await cache.load(grant, { rejectedToken }));
    if (!state) {
      const latest = await catalog.refresh();
      if (latest.connections.get(name)?.grantId !== grant.id)
        return { ...(await getCredential({ ...use, snapshot: latest })), hasWaited: true };
    }
    const tokens = state && getUsableTokens(state, Date.now());
    if (!tokens) {
      const cause = state?.problem?.message ?? 'Save it again.';
      throw new ApiError(409, 'needs_attention', `The connection "${name}" has no access token. ${cause}`);
    }
    return {
      ...createBearerCredential(tokens.accessToken),
      secrets: [...listTokenSecrets(tokens), ...grant.source.listSecrets(grant.secret)],
      hasWaited: !cachedState,
      accessToken: tokens.accessToken,
      problemMessage: state.problem?.message,
      async reportMissingScopes(scopes) {
        if (connection.type !== 'mcpOAuth' || !applyMissingScopes(state, scopes, Date.now())) return;
        await background.run('connections', () => storeMissingScopes(grant, scopes));
      },
      async reportAcceptance(isAccepted) {
        await background.run('connections', () => reportAcceptance(grant, state, origin, isAccepted));
      },
    };
  }

  return {
    getCredential,

    async testConnection(name) {
      const snapshot = await catalog.refresh();
      if (!snapshot.connections.has(name)) throw createNotFoundError('Connection', name);
      const grant = findGrant(snapshot, name);
      if (grant?.connection.type !== 'oauth2')
        throw createConflictError(
          'Only an oauth2 connection has a test of its own. Test a tool that uses this one.',
        );
      const state = await cache.load(grant, { isForced: true });
      if (!state) throw createStaleVersionError(name);
      return state.failureCount && state.problem
        ? { ok: false, message: state.problem.message }
        : { ok: true, message: 'The provider issued an access token.' };
    },

    async retryFailedConnections() {
      const grants = (await tokenStore.listRetryable()).flatMap(
        (name) => findGrant(catalog.current, name) ?? [],
      );
      await Promise.all(grants.map((grant) => cache.load(grant, {})));
    },
  };
}
