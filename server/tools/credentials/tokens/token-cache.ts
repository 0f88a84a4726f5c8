import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, ConnectionProblem } from '../../../../protocol/admin/connections.ts';
import type { Background } from '../../../platform/background/background.ts';
import { generateId } from '../../../platform/digest.ts';
import type { PubSub } from '../../../platform/pubsub.ts';
import { sendTokenRequest, TOKEN_TIMEOUT_MS } from './token-request.ts';
import { TokenError, type TokenSource } from './token-source.ts';
import {
  applyFailure,
  applyIssuedTokens,
  isRefreshDue,
  type TokenDemand,
  type TokenState,
} from './token-state.ts';
import type { TokenStore } from './token-store.ts';

const LEASE_MS = TOKEN_TIMEOUT_MS + 5_000;
const LEASE_POLL_INTERVAL_MS = 100;

/** A connection that sends an access token, with what a refresh needs. */
export interface Grant {
  id: string;
  connection: Connection;
  /** Decrypted. */
  secret: string;
  source: TokenSource;
}

/** The token state of each grant: cached in memory, and refreshed by one server at a time. */
export interface TokenCache {
  /** The cached state, if it meets `demand` without a refresh. Does no I/O. */
  peek(grant: Grant, demand: TokenDemand): TokenState | undefined;
  /** Reads the stored state, and refreshes it if that is due. Undefined if the connection was replaced or deleted. */
  load(grant: Grant, demand: TokenDemand): Promise<TokenState | undefined>;
  /** Sets or clears the `token_rejected` problem. A problem of another code is kept. */
  setRejection(grant: Grant, problem: ConnectionProblem | null): Promise<void>;
}

export interface TokenCacheDependencies {
  tokenStore: TokenStore;
  pubSub: PubSub;
  background: Background;
  fetch: typeof fetch;
}

export function createTokenCache({
  tokenStore,
  pubSub,
  background,
  fetch,
}: TokenCacheDependencies): TokenCache {
  // Keyed by the catalog record, so that the tokens of a replaced connection are collected with it.
  let stateByConnection = new WeakMap<Connection, TokenState>();
  const pendingLoads = new Map<string, Promise<TokenState | undefined>>();
  pubSub.subscribe('connections', () => {
    stateByConnection = new WeakMap();
  });

  /** No transaction is open during the request, and no call's deadline aborts it: a rotated refresh token must be stored. */
  async function refreshTokens(grant: Grant, { tokens }: TokenState, leaseId: string) {
    const { connection, secret, source } = grant;
    const requestedAt = Date.now();
    const request = { connection, secret, previousTokens: tokens, fetch };
    const result = await sendTokenRequest(source, request, background.signal);
    return background.persist(() =>
      tokenStore.update(grant.id, ({ state, lease }) => {
        if (lease?.id !== leaseId) return undefined;
        if (!(result instanceof TokenError))
          return { state: applyIssuedTokens(state, result, requestedAt), lease: null };
        // A shutdown says nothing about the provider.
        return {
          state: background.signal.aborted ? state : applyFailure(state, result, Date.now()),
          lease: null,
        };
      }),
    );
  }

  async function loadState(grant: Grant, demand: TokenDemand): Promise<TokenState | undefined> {
    const leaseId = generateId();
    for (;;) {
      const record = await tokenStore.update(grant.id, ({ state, lease }) => {
        const now = Date.now();
        if ((lease && lease.expiresAt > now) || !isRefreshDue(state, demand, now)) return undefined;
        return {
          state: demand.rejectedToken ? { ...state, rejectedAt: now } : state,
          lease: { id: leaseId, expiresAt: now + LEASE_MS },
        };
      });
      if (!record) return undefined;
      const { state, lease } = record;
      if (lease?.id === leaseId) return (await refreshTokens(grant, state, leaseId))?.state;
      const isLeased = !!lease && lease.expiresAt > Date.now();
      // The holder may be replacing the rejected token, and has then set `rejectedAt` already.
      const isReplacing = isLeased && !!demand.rejectedToken;
      if (!isReplacing && !isRefreshDue(state, demand, Date.now())) return state;
      await sleep(LEASE_POLL_INTERVAL_MS, undefined, { signal: background.signal });
    }
  }

  return {
    peek({ connection }, demand) {
      const state = stateByConnection.get(connection);
      // Another server may have replaced a rejected token, which only the stored state shows.
      if (!state || state.tokens?.accessToken === (demand.rejectedToken ?? null)) return undefined;
      return isRefreshDue(state, demand, Date.now()) ? undefined : state;
    },

    async load(grant, demand) {
      const key = JSON.stringify([grant.id, demand.rejectedToken, demand.isForced]);
      const state = await pendingLoads.getOrInsertComputed(key, () =>
        background.track(loadState(grant, demand).finally(() => pendingLoads.delete(key))),
      );
      if (state) stateByConnection.set(grant.connection, state);
      return state;
    },

    async setRejection(grant, problem) {
      await tokenStore.update(grant.id, ({ state, lease }) => {
        const isChange = problem ? !state.problem : state.problem?.code === 'token_rejected';
        return isChange ? { state: { ...state, problem }, lease } : undefined;
      });
    },
  };
}
