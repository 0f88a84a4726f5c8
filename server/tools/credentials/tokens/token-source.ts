import type { Connection } from '../../../../protocol/admin/connections.ts';

/** What a provider issued. It is stored as sealed JSON, so its keys can't be renamed. */
export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** The lifetime of `accessToken`. If absent, the token is used until an API answers 401. */
  expiresInSeconds?: number;
  /** How the client authenticated, for a source that has to detect it. */
  authMethod?: string;
}

export interface TokenRequest {
  connection: Connection;
  /** The connection's secret, decrypted. */
  secret: string;
  /** The stored tokens, if any. */
  previousTokens: Tokens | undefined;
  /** Applies the outbound guard, a deadline and a size limit, and rejects a redirect. */
  fetch: typeof fetch;
}

/** Gets the tokens of one connection type. The caller holds the lease, and does all caching, backoff and masking. */
export interface TokenSource {
  /** The result replaces `previousTokens` whole. Reject with a `TokenError` to tell the owner the cause. */
  requestTokens(request: TokenRequest): Promise<Tokens>;
  /** The strings to mask for the connection's decrypted `secret`. */
  listSecrets(secret: string): string[];
}

export type TokenSources = Partial<Record<Connection['type'], TokenSource>>;

/** A failed token request. `message` is a sentence for the owner, and may quote the provider. */
export class TokenError extends Error {
  /** No later request can succeed, as after `invalid_grant`, so none is sent until the connection is saved again. */
  readonly isPermanent: boolean;

  constructor(message: string, { isPermanent = false } = {}) {
    super(message);
    this.isPermanent = isPermanent;
  }
}
