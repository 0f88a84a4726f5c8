// The two halves of the authorization code flow, on the official client.
import {
  exchangeAuthorization,
  registerClient,
  RegistrationRejectedError,
  resolveClientMetadata,
  startAuthorization,
  validateAuthorizationResponseIssuer,
  type FetchLike,
} from '@modelcontextprotocol/client';
import type { OAuthStart } from '../../../protocol/admin/mcp-oauth.ts';
import { createFieldError } from '../../platform/errors.ts';
import type { Outbound } from '../../platform/outbound/outbound.ts';
import type { BearerChallenge } from '../../tools/credentials/bearer-challenge.ts';
import { ACCESS_TOKEN } from '../../tools/credentials/tokens/token-request.ts';
import type { Tokens } from '../../tools/credentials/tokens/token-source.ts';
import { buildClientMetadata, getRedirectUri } from './client-metadata.ts';
import { discoverProvider, getTokenEndpoint } from './discovery.ts';
import { createAuthorizationError } from './errors.ts';
import type { Grant, PendingFlow, Provider } from './grant.ts';
import { describeRegistrationRefusal, quoteOAuthError, toProviderError } from './provider-errors.ts';
import { selectClient, selectScopes, type ClientSelection } from './select-client.ts';
import { toTokens } from './tokens.ts';

export interface AuthorizationRequest {
  serverUrl: string;
  challenge?: BearerChallenge;
  options: OAuthStart;
  /** The server's current grant, and the scopes that it lacks. */
  previous?: { grant: Grant; missingScopes: string[] };
  state: string;
}

export interface AuthorizationDependencies {
  publicUrl: string;
  outbound: Pick<Outbound, 'assertAllowedUrl'>;
  fetchFn: FetchLike;
}

/** In order of preference. */
const CLIENT_AUTH_METHODS = ['client_secret_post', 'client_secret_basic', 'none'];

async function registerNewClient(
  { publicUrl, fetchFn }: AuthorizationDependencies,
  { issuer, metadata }: Provider,
  scope: string | undefined,
): Promise<ClientSelection> {
  const createClientRequiredError = (cause: string) =>
    createFieldError(
      'clientId',
      `${cause}. Create a client there with the redirect URI ${getRedirectUri(publicUrl)}, and enter its ID`,
      'client_required',
    );
  if (metadata && !metadata.registration_endpoint)
    throw createClientRequiredError('This provider does not register clients itself');
  const clientMetadata = resolveClientMetadata({
    redirectUrl: getRedirectUri(publicUrl),
    clientMetadata: {
      ...buildClientMetadata(publicUrl),
      token_endpoint_auth_method: CLIENT_AUTH_METHODS.find((method) =>
        metadata?.token_endpoint_auth_methods_supported?.includes(method),
      ),
    },
  });
  const { client_id, client_secret, token_endpoint_auth_method } = await registerClient(issuer, {
    metadata,
    clientMetadata,
    scope,
    fetchFn,
  }).catch((error: unknown) => {
    // Some providers register only the clients that they have approved.
    if (error instanceof RegistrationRejectedError && error.status < 500 && error.status !== 429)
      throw createClientRequiredError(
        `The provider refused the registration with ${describeRegistrationRefusal(error)}`,
      );
    throw toProviderError('Client registration', error);
  });
  return { client: { client_id, client_secret, token_endpoint_auth_method }, isPreregistered: false };
}

/** Discovers the provider, obtains a client, and builds the URL at which the owner gives consent. */
export async function prepareAuthorization(
  dependencies: AuthorizationDependencies,
  request: AuthorizationRequest,
): Promise<{ authorizationUrl: string; flow: PendingFlow }> {
  const { publicUrl, outbound, fetchFn } = dependencies;
  const { serverUrl, challenge, options, state } = request;
  const { provider, scopes: discoveredScopes } = await discoverProvider(serverUrl, challenge, fetchFn);
  // Checked now, so that the owner does not give a consent that can't be used.
  outbound.assertAllowedUrl(getTokenEndpoint(provider));

  // A client's secret is never presented to another provider than its own.
  const previous = request.previous?.grant.issuer === provider.issuer ? request.previous : undefined;
  const scopes = selectScopes(provider, [
    ...(previous?.grant.scopes ?? []),
    ...(previous?.missingScopes ?? []),
    ...discoveredScopes,
  ]);
  const scope = scopes.join(' ') || undefined;
  const selection =
    selectClient(options, provider, previous?.grant, publicUrl) ??
    (await registerNewClient(dependencies, provider, scope));

  const redirectUri = getRedirectUri(publicUrl);
  const { authorizationUrl, codeVerifier } = await startAuthorization(provider.issuer, {
    metadata: provider.metadata,
    resource: provider.resource,
    clientInformation: selection.client,
    redirectUrl: redirectUri,
    scope,
    state,
  }).catch((error: unknown) => Promise.reject(toProviderError('The authorization request', error)));
  return {
    authorizationUrl: authorizationUrl.href,
    flow: { serverUrl, redirectUri, codeVerifier, grant: { ...provider, ...selection, scopes } },
  };
}

/** Checks the parameters of the provider's redirect, and exchanges its code for tokens. */
export async function exchangeCode(
  { grant, redirectUri, codeVerifier }: PendingFlow,
  parameters: URLSearchParams,
  fetchFn: FetchLike,
): Promise<Tokens> {
  const { issuer, metadata, resource, client } = grant;
  const iss = parameters.get('iss') ?? undefined;
  const authorizationCode = parameters.get('code');
  const errorCode = parameters.get('error');
  try {
    // First, since not even an error may be shown from another issuer (RFC 9207).
    validateAuthorizationResponseIssuer({
      iss,
      expectedIssuer: metadata?.issuer,
      issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
    });
    if (errorCode === 'access_denied') throw createAuthorizationError('Access was denied at the provider.');
    if (errorCode)
      throw createAuthorizationError(
        `The provider answered ${quoteOAuthError(errorCode, parameters.get('error_description'))}.`,
      );
    if (!authorizationCode) throw createAuthorizationError('The provider’s redirect has no code.');
    const reply = await exchangeAuthorization(issuer, {
      metadata,
      resource,
      clientInformation: client,
      authorizationCode,
      iss,
      codeVerifier,
      redirectUri,
      fetchFn,
    });
    const tokens = toTokens(reply);
    if (!ACCESS_TOKEN.test(tokens.accessToken))
      throw createAuthorizationError('The provider issued an access token that can’t be sent in a header.');
    return tokens;
  } catch (error) {
    const secrets = [authorizationCode ?? '', codeVerifier, client.client_secret ?? ''];
    throw toProviderError('Authorization', error, secrets);
  }
}
