// The requests that use a grant's tokens at the provider: refresh and revocation.
import {
  OAuthError,
  refreshAuthorization,
  selectClientAuthMethod,
  type FetchLike,
  type OAuthTokens,
} from '@modelcontextprotocol/client';
import { TokenError, type Tokens } from '../../tools/credentials/tokens/token-source.ts';
import { isSecureEndpoint } from './discovery.ts';
import type { Grant } from './grant.ts';

/** Any other OAuth error means that the provider has rejected the grant or the client. */
const TRANSIENT_ERROR_CODES = ['server_error', 'temporarily_unavailable', 'too_many_requests', 'slow_down'];

export const toTokens = (reply: OAuthTokens): Tokens => ({
  accessToken: reply.access_token,
  refreshToken: reply.refresh_token,
  expiresInSeconds: reply.expires_in,
});

/** Rejects with a `TokenError` if the provider refuses, which is permanent only if a retry can't succeed. */
export async function refreshTokens(
  { issuer, metadata, resource, client }: Grant,
  refreshToken: string,
  fetchFn: FetchLike,
): Promise<Tokens> {
  // The SDK's error lacks the status, and a provider that is failing may send any error code.
  const fetchUnlessUnavailable: FetchLike = async (url, init) => {
    const response = await fetchFn(url, init);
    if (response.status < 500 && response.status !== 429) return response;
    await response.body?.cancel();
    throw new TokenError(`The provider answered the token request with ${response.status}.`);
  };
  try {
    const options = { metadata, resource, clientInformation: client, refreshToken };
    return toTokens(await refreshAuthorization(issuer, { ...options, fetchFn: fetchUnlessUnavailable }));
  } catch (error) {
    if (!(error instanceof OAuthError) || TRANSIENT_ERROR_CODES.includes(error.code)) throw error;
    throw new TokenError(
      `The provider has ended the access (${error.code}: ${error.message}). Connect again.`,
      {
        isPermanent: true,
      },
    );
  }
}

/** Revokes the grant (RFC 7009), for which the SDK has no function. Resolves to whether the provider confirmed it. */
export async function revokeTokens(
  { metadata, client }: Grant,
  tokens: Tokens,
  fetchFn: FetchLike,
): Promise<boolean> {
  const endpoint = metadata && 'revocation_endpoint' in metadata && metadata.revocation_endpoint;
  if (typeof endpoint !== 'string' || !isSecureEndpoint(endpoint)) return false;
  // Revoking a refresh token also revokes its access tokens, where the provider can.
  const body = new URLSearchParams({ token: tokens.refreshToken ?? tokens.accessToken });
  const headers = new Headers();
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  const { client_id: clientId, client_secret: clientSecret = '' } = client;
  if (method === 'client_secret_basic')
    headers.set('authorization', `Basic ${btoa(`${clientId}:${clientSecret}`)}`);
  else body.set('client_id', clientId);
  if (method === 'client_secret_post') body.set('client_secret', clientSecret);
  const response = await fetchFn(endpoint, { method: 'POST', headers, body, redirect: 'error' });
  await response.body?.cancel();
  return response.ok;
}
