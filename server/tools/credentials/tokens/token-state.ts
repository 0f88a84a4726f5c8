// The pure rules for when a connection's tokens are used, refreshed and retried.
import type { ConnectionProblem } from '../../../../protocol/admin/connections.ts';
import type { Tokens } from './token-source.ts';

export const MAX_SCOPE_COUNT = 100;
const MAX_REFRESH_MARGIN_MS = 60_000;
/** Bounds the rate of token requests, whatever the provider states. */
const MIN_LIFETIME_MS = 1_000;
/** Keeps the timestamps within a database integer, whatever the provider states. */
const MAX_LIFETIME_MS = 365 * 86_400_000;
const INITIAL_BACKOFF_MS = 5_000;
const MAX_BACKOFF_MS = 300_000;
/** Visitors can cause a 401, so at most one refresh in this interval is due to one. */
export const REJECTION_INTERVAL_MS = 30_000;

/** The problems that an API reported. New tokens don't show that they have ended. */
const API_PROBLEM_CODES: ConnectionProblem['code'][] = ['token_rejected', 'insufficient_scope'];

export interface TokenState {
  tokens: Tokens | undefined;
  /** With `expiresAt`, null if the access token has no known lifetime. */
  refreshAt: number | null;
  expiresAt: number | null;
  /** When a 401 last caused a token request. */
  rejectedAt: number | null;
  problem: ConnectionProblem | null;
  /** The number of consecutive failed token requests. */
  failureCount: number;
  /** The end of the backoff after a transient failure. */
  retryAt: number | null;
}

/** Why a caller may need other tokens than the stored ones. */
export interface TokenDemand {
  /** The access token that an API answered with 401. */
  rejectedToken?: string;
  /** The owner's test, which ignores the stored token and the backoff. */
  isForced?: boolean;
}

export const EMPTY_TOKEN_STATE: TokenState = {
  tokens: undefined,
  refreshAt: null,
  expiresAt: null,
  rejectedAt: null,
  problem: null,
  failureCount: 0,
  retryAt: null,
};

export function isRefreshDue(
  state: TokenState,
  { rejectedToken, isForced }: TokenDemand,
  now: number,
): boolean {
  if (isForced) return true;
  if (state.problem?.code === 'grant_ended') return false;
  if (state.retryAt !== null) return now >= state.retryAt;
  if (!state.tokens || now >= (state.refreshAt ?? Infinity)) return true;
  return (
    rejectedToken === state.tokens.accessToken &&
    now >= (state.rejectedAt ?? -Infinity) + REJECTION_INTERVAL_MS
  );
}

/** The tokens to send. After a failed refresh, the previous ones serve until they expire. */
export function getUsableTokens(state: TokenState, now: number): Tokens | undefined {
  const hasRefreshFailed = state.failureCount > 0;
  return hasRefreshFailed && now >= (state.expiresAt ?? Infinity) ? undefined : state.tokens;
}

/** `requestedAt` is when the request was sent, since the lifetime may have started at any time after that. */
export function applyIssuedTokens(state: TokenState, tokens: Tokens, requestedAt: number): TokenState {
  const { expiresInSeconds = 0 } = tokens;
  const lifetimeMs = Math.min(Math.max(expiresInSeconds * 1_000, MIN_LIFETIME_MS), MAX_LIFETIME_MS);
  const expiresAt = expiresInSeconds > 0 ? Math.floor(requestedAt + lifetimeMs) : null;
  return {
    tokens,
    refreshAt: expiresAt && expiresAt - Math.floor(Math.min(MAX_REFRESH_MARGIN_MS, lifetimeMs / 4)),
    expiresAt,
    rejectedAt: state.rejectedAt,
    problem: state.problem && API_PROBLEM_CODES.includes(state.problem.code) ? state.problem : null,
    failureCount: 0,
    retryAt: null,
  };
}

export function applyFailure(
  state: TokenState,
  { message, isPermanent }: { message: string; isPermanent: boolean },
  now: number,
): TokenState {
  return {
    ...state,
    problem: {
      code: isPermanent ? 'grant_ended' : 'token_request_failed',
      message,
      since: state.problem?.since ?? new Date(now).toISOString(),
    },
    failureCount: state.failureCount + 1,
    retryAt: isPermanent
      ? null
      : now + Math.min(INITIAL_BACKOFF_MS * 2 ** state.failureCount, MAX_BACKOFF_MS),
  };
}

/** Records a 403 for lack of `demandedScopes`. Returns undefined if that adds nothing, or a worse problem exists. */
export function applyMissingScopes(
  state: TokenState,
  demandedScopes: string[],
  now: number,
): TokenState | undefined {
  const { problem } = state;
  const scopes = [...new Set([...(problem?.scopes ?? []), ...demandedScopes])].slice(0, MAX_SCOPE_COUNT);
  if (problem && (problem.code !== 'insufficient_scope' || scopes.length === problem.scopes?.length))
    return undefined;
  const message = `The MCP server refused a request that needs more access${scopes.length ? ` (${scopes.join(', ')})` : ''}. Reconnect to ask for it.`;
  const since = problem?.since ?? new Date(now).toISOString();
  return { ...state, problem: { code: 'insufficient_scope', scopes, message, since } };
}
