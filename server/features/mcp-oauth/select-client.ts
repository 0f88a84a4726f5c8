// Decides which OAuth client a flow uses, and which scopes it requests.
import type { OAuthStart } from '../../../protocol/admin/mcp-oauth.ts';
import { getClientMetadataUrl } from './client-metadata.ts';
import type { Grant, Provider } from './grant.ts';

export type ClientSelection = Pick<Grant, 'client' | 'isPreregistered'>;

/** `previous` is the current grant, if it has the same issuer. Returns undefined if a client must be registered. */
export function selectClient(
  { clientId, clientSecret, registerClient }: OAuthStart,
  { metadata }: Provider,
  previous: Grant | undefined,
  publicUrl: string,
): ClientSelection | undefined {
  if (clientId) {
    // Providers disagree on whether Basic credentials are form-encoded, which changes these characters.
    const prefersPost = clientSecret && (/[%+ ]/.test(clientId + clientSecret) || clientId.includes(':'));
    return {
      client: {
        client_id: clientId,
        client_secret: clientSecret,
        ...(prefersPost && { token_endpoint_auth_method: 'client_secret_post' }),
      },
      isPreregistered: true,
    };
  }
  if (registerClient) return undefined;
  // A registered client is not reused: if the provider has deleted it, the owner would end on the provider's error page.
  if (previous?.isPreregistered) return { client: previous.client, isPreregistered: true };
  const documentUrl = metadata?.client_id_metadata_document_supported && getClientMetadataUrl(publicUrl);
  return documentUrl ? { client: { client_id: documentUrl }, isPreregistered: false } : undefined;
}

/** The union of `scopes`, with `offline_access` if the provider needs it to issue a refresh token. */
export function selectScopes({ metadata }: Provider, scopes: string[]): string[] {
  // Alone, it would replace the default scopes that a request without `scope` gets.
  const needsOfflineAccess = scopes.length > 0 && metadata?.scopes_supported?.includes('offline_access');
  return [...new Set(needsOfflineAccess ? [...scopes, 'offline_access'] : scopes)];
}
