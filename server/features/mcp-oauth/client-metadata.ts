import type { OAuthClientMetadata } from '@modelcontextprotocol/client';
import { parse as parseHost } from 'tldts';
import { OAUTH_CALLBACK_PATH } from '../../../protocol/admin/mcp-oauth.ts';

export const CLIENT_METADATA_PATH = '/client-metadata.json';

export const getRedirectUri = (publicUrl: string): string => publicUrl + OAUTH_CALLBACK_PATH;

/** Describes this installation as an OAuth client, for dynamic registration and for its metadata document. */
export const buildClientMetadata = (publicUrl: string): OAuthClientMetadata => ({
  client_name: `Syncanix (${new URL(publicUrl).host})`,
  redirect_uris: [getRedirectUri(publicUrl)],
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  // The SDK would register any loopback URI as `native`, for which OpenID Connect allows only http.
  ...(publicUrl.startsWith('https:') && { application_type: 'web' }),
});

/** The URL of the client ID metadata document. Undefined unless `publicUrl` is https with a domain name. */
export function getClientMetadataUrl(publicUrl: string): string | undefined {
  const { domain, publicSuffix } = parseHost(publicUrl);
  const isFetchable = publicUrl.startsWith('https:') && domain && publicSuffix !== 'localhost';
  return isFetchable ? publicUrl + CLIENT_METADATA_PATH : undefined;
}
