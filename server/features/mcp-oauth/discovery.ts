import {
  assertSecureTokenEndpoint,
  checkResourceAllowed,
  discoverOAuthServerInfo,
  resourceUrlFromServerUrl,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { quoteInput } from '../../platform/errors.ts';
import type { BearerChallenge } from '../../tools/credentials/bearer-challenge.ts';
import { createAuthorizationError } from './errors.ts';
import type { Provider } from './grant.ts';
import { toProviderError } from './provider-errors.ts';

export interface Discovery {
  provider: Provider;
  /** The scopes of the challenge, or else those that the MCP server's metadata lists. */
  scopes: string[];
}

export const getTokenEndpoint = ({ issuer, metadata }: Provider): URL =>
  new URL(metadata?.token_endpoint ?? new URL('/token', issuer));

/** The SDK ignores a failed request for the resource metadata, and would go on with the wrong provider. */
function fetchServerInfo(serverUrl: string, resourceMetadataUrl: URL | undefined, fetchFn: FetchLike) {
  let requestError: unknown;
  return discoverOAuthServerInfo(serverUrl, {
    resourceMetadataUrl,
    async fetchFn(url, init) {
      if (requestError) throw requestError;
      return fetchFn(url, init).catch((error: unknown) => {
        requestError = error;
        throw error;
      });
    },
  });
}

/** Whether `endpoint` is https, or http on loopback. */
export function isSecureEndpoint(endpoint: string): boolean {
  try {
    return /^https?:$/.test(assertSecureTokenEndpoint(endpoint).protocol);
  } catch {
    return false;
  }
}

/** The browser is sent to the first endpoint, and the others exchange secrets. */
function assertSecureEndpoints({ issuer, metadata }: Provider): void {
  const endpoints = metadata
    ? [metadata.authorization_endpoint, metadata.token_endpoint, metadata.registration_endpoint]
    : [issuer];
  const insecureEndpoint = endpoints.find((endpoint) => endpoint && !isSecureEndpoint(endpoint));
  if (insecureEndpoint)
    throw createAuthorizationError(
      `The provider’s endpoint ${quoteInput(insecureEndpoint)} is not an https URL.`,
    );
}

/**
 * Finds the authorization server of the MCP server at `serverUrl` (RFC 9728 and RFC 8414).
 * @param challenge Undefined if the server sent none, as when it lists its tools without a token.
 */
export async function discoverProvider(
  serverUrl: string,
  challenge: BearerChallenge | undefined,
  fetchFn: FetchLike,
): Promise<Discovery> {
  const resourceMetadataUrl = challenge?.resourceMetadataUrl;
  const { authorizationServerUrl, authorizationServerMetadata, resourceMetadata } = await fetchServerInfo(
    serverUrl,
    resourceMetadataUrl,
    fetchFn,
  ).catch((error: unknown) => Promise.reject(toProviderError('OAuth discovery', error)));

  if (resourceMetadataUrl && !resourceMetadata)
    throw createAuthorizationError('The MCP server’s OAuth resource metadata is missing or not valid.');
  if (!challenge && !resourceMetadata && !authorizationServerMetadata)
    throw createAuthorizationError('The MCP server does not ask for OAuth, and publishes no OAuth metadata.');
  const resource = resourceMetadata?.resource;
  const requestedResource = resourceUrlFromServerUrl(serverUrl);
  // Otherwise this server could obtain a token that was issued for another one.
  if (resource && !checkResourceAllowed({ requestedResource, configuredResource: resource }))
    throw createAuthorizationError(
      `The MCP server’s metadata names the resource ${quoteInput(resource)}, which does not match its URL.`,
    );

  const provider = {
    issuer: authorizationServerMetadata?.issuer ?? authorizationServerUrl,
    metadata: authorizationServerMetadata,
    resource,
  };
  assertSecureEndpoints(provider);
  return {
    provider,
    scopes: challenge?.scopes.length ? challenge.scopes : (resourceMetadata?.scopes_supported ?? []),
  };
}
