// Both types are stored as sealed JSON: add keys, but never rename one.
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from '@modelcontextprotocol/client';

/** The result of discovery. */
export interface Provider {
  /** The authorization server's URL. */
  issuer: string;
  /** Missing for a server of revision 2025-03-26, which uses the default endpoints. */
  metadata?: AuthorizationServerMetadata;
  /** The resource indicator (RFC 8707), exactly as the MCP server published it. */
  resource?: string;
}

/** The secret of an `mcpOAuth` connection: all that a refresh or a revocation needs, except the tokens. */
export interface Grant extends Provider {
  client: OAuthClientInformationMixed;
  /** Whether the owner entered `client`. */
  isPreregistered: boolean;
  scopes: string[];
}

/** An authorization request that waits for its callback. */
export interface PendingFlow {
  /** The MCP server's URL when the flow started. */
  serverUrl: string;
  redirectUri: string;
  codeVerifier: string;
  grant: Grant;
}

export const parseGrant = (secret: string): Grant => JSON.parse(secret) as Grant;
