// A real OAuth 2.0 and OpenID Connect provider on loopback: `oidc-provider`, with its in-memory store.
import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createLocalJWKSet, jwtVerify, type JSONWebKeySet, type JWTPayload } from 'jose';
import Provider, {
  type ClientMetadata,
  type Configuration,
  type JWK,
  type KoaContextWithOIDC,
} from 'oidc-provider';

/** A confidential client that every provider has. The secret has characters that Basic authentication must encode. */
export const SERVICE_CLIENT = { clientId: 'service-client', clientSecret: 'service+secret/of:the%client=' };
/** The audience of a token whose request names no resource. */
export const DEFAULT_AUDIENCE = 'https://api.example.com';

const SITE_CLIENT = { client_id: 'site-client', redirect_uri: 'https://shop.example.com/callback' };

export interface IdentityProviderOptions {
  /** Registered in addition to `SERVICE_CLIENT`. */
  clients?: ClientMetadata[];
  /** The scopes of every resource. The default is `read` and `write`. */
  scopes?: string[];
  /** Merged over the provider's configuration. `features` is merged by feature. */
  configuration?: Configuration;
}

export interface ReceivedTokenRequest {
  grantType: unknown;
  status: number;
  /** The reply, with the issued tokens or the error. */
  body: Record<string, unknown>;
}

export interface IdentityProvider {
  /** The issuer. */
  url: string;
  /** In the format of SYNCANIX_PRIVATE_HOSTS. */
  host: string;
  tokenUrl: string;
  jwksUrl: string;
  /** The method and path of each request, such as `POST /reg`. */
  requests: string[];
  tokenRequests: ReceivedTokenRequest[];
  /** Tests may change these at any time. */
  behavior: {
    accessTokenSeconds: number;
    /** The user who signs in and consents, without a form. With null, the authorization is denied. */
    accountId: string | null;
    /** Extra claims of access tokens. */
    claims: Record<string, unknown>;
    /** Awaited before each request is handled, to delay it. If it ends `response`, the provider is skipped. */
    intercept?(request: IncomingMessage, response: ServerResponse): unknown;
  };
  /** Follows `authorizationUrl` as a browser does, and returns the redirect to the client without requesting it. */
  authorize(authorizationUrl: string | URL): Promise<URL>;
  /** Signs `behavior.accountId` in with the code flow of a public client, and resolves to the access token. */
  signIn(request: { audience: string; scope?: string }): Promise<string>;
  /** Verifies an `Authorization` header as a resource server does. Undefined if it is invalid or revoked. */
  verifyBearer(authorization: string | undefined, audience?: string): Promise<JWTPayload | undefined>;
  /** Makes `verifyBearer` reject every access token issued so far. */
  revokeAccessTokens(): void;
  /** Revokes the access tokens, and every user's grant, so that a refresh gets `invalid_grant`. */
  revokeGrants(): Promise<void>;
  /** Signs with a new key from now on. The JWKS keeps the earlier keys only with `keepsOldKeys`. */
  rotateKeys(options?: { keepsOldKeys?: boolean }): void;
  close(): Promise<void>;
}

const generateSigningKey = (): JWK => ({
  ...generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' }),
  kid: randomUUID(),
});

function buildConfiguration(
  { clients = [], scopes = ['read', 'write'], configuration }: IdentityProviderOptions,
  behavior: IdentityProvider['behavior'],
): Configuration {
  const getAccessTokenSeconds = () => behavior.accessTokenSeconds;
  const serviceClient = {
    client_id: SERVICE_CLIENT.clientId,
    client_secret: SERVICE_CLIENT.clientSecret,
    grant_types: ['client_credentials'],
    response_types: [],
    redirect_uris: [],
  };
  return {
    clients: [
      serviceClient,
      {
        client_id: SITE_CLIENT.client_id,
        redirect_uris: [SITE_CLIENT.redirect_uri],
        token_endpoint_auth_method: 'none',
      },
      ...clients,
    ],
    clientDefaults: { id_token_signed_response_alg: 'ES256' },
    scopes: ['openid', 'offline_access', ...scopes],
    cookies: { keys: ['test-cookie-key'] },
    ttl: {
      AccessToken: getAccessTokenSeconds,
      ClientCredentials: getAccessTokenSeconds,
      ...Object.fromEntries(
        ['Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((name) => [name, 86_400]),
      ),
    },
    pkce: { required: () => true },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: () => behavior.claims,
    issueRefreshToken: (_context, client) => client.grantTypeAllowed('refresh_token'),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ...configuration,
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        enabled: true,
        defaultResource: () => DEFAULT_AUDIENCE,
        useGrantedResource: () => true,
        getResourceServerInfo: (_context, audience) => ({
          audience,
          scope: scopes.join(' '),
          accessTokenFormat: 'jwt',
          jwt: { sign: { alg: 'ES256' } },
        }),
      },
      ...configuration?.features,
    },
  };
}

async function followRedirects(start: URL): Promise<URL> {
  const cookies = new Map<string, string>();
  let url = start;
  while (url.origin === start.origin) {
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const [pair = ''] of response.headers.getSetCookie().map((cookie) => cookie.split(';')))
      cookies.set(pair.slice(0, pair.indexOf('=')), pair);
    const [location, text] = [response.headers.get('location'), await response.text()];
    if (!location)
      throw new Error(`GET ${url.pathname} answered ${response.status} with no redirect: ${text}`);
    url = new URL(location, url);
  }
  return url;
}

async function runCodeFlow(issuer: string, resource: string, scope: string): Promise<string> {
  const verifier = randomUUID() + randomUUID();
  const query = new URLSearchParams({
    ...SITE_CLIENT,
    response_type: 'code',
    resource,
    scope,
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
    code_challenge_method: 'S256',
  });
  const code = (await followRedirects(new URL(`/auth?${query}`, issuer))).searchParams.get('code') ?? '';
  const body = new URLSearchParams({
    ...SITE_CLIENT,
    grant_type: 'authorization_code',
    code,
    code_verifier: verifier,
  });
  const response = await fetch(`${issuer}/token`, { method: 'POST', body });
  return ((await response.json()) as { access_token: string }).access_token;
}

export async function startIdentityProvider(
  options: IdentityProviderOptions = {},
): Promise<IdentityProvider> {
  const behavior: IdentityProvider['behavior'] = { accessTokenSeconds: 3_600, accountId: 'ada', claims: {} };
  const requests: string[] = [];
  const tokenRequests: ReceivedTokenRequest[] = [];
  const revokedTokens = new Set<unknown>();
  const grantIds: string[] = [];
  let keys = [generateSigningKey()];

  const server = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url?.split('?')[0]}`);
    await behavior.intercept?.(request, response);
    if (response.writableEnded) return;
    if (request.url?.startsWith('/interaction/')) await finishInteraction(request, response);
    else await provider.callback()(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}`;
  let provider = createProvider();

  function createProvider(): Provider {
    const created = new Provider(url, { ...buildConfiguration(options, behavior), jwks: { keys } });
    created.use(async (context, next) => {
      await next();
      if (context.path !== '/token') return;
      const grantType = (context as KoaContextWithOIDC).oidc?.params?.grant_type;
      tokenRequests.push({
        grantType,
        status: context.status,
        body: context.body as Record<string, unknown>,
      });
    });
    return created;
  }

  /** Signs in and consents to everything that the client asked for. */
  async function finishInteraction(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { accountId } = behavior;
    if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
    const scope = String(params.scope ?? '');
    grant.addOIDCScope(scope);
    grant.addResourceScope(String(params.resource ?? DEFAULT_AUDIENCE), scope);
    const grantId = await grant.save();
    grantIds.push(grantId);
    return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId } });
  }

  function revokeAccessTokens(): void {
    for (const { body } of tokenRequests) revokedTokens.add(body.access_token);
  }

  return {
    url,
    host,
    tokenUrl: `${url}/token`,
    jwksUrl: `${url}/jwks`,
    requests,
    tokenRequests,
    behavior,
    revokeAccessTokens,
    signIn: ({ audience, scope = 'read' }) => runCodeFlow(url, audience, scope),
    authorize: (authorizationUrl) => followRedirects(new URL(authorizationUrl)),

    async verifyBearer(authorization, audience) {
      const token = authorization?.replace(/^Bearer /, '');
      if (!token || revokedTokens.has(token)) return undefined;
      const keySet = { keys: keys.map((key) => ({ ...key, d: undefined })) } as JSONWebKeySet;
      const verified = await jwtVerify(token, createLocalJWKSet(keySet), { issuer: url, audience }).catch(
        () => undefined,
      );
      return verified?.payload;
    },

    async revokeGrants() {
      revokeAccessTokens();
      for (const grantId of grantIds.splice(0)) await (await provider.Grant.find(grantId))?.destroy();
    },

    rotateKeys({ keepsOldKeys = false } = {}) {
      keys = [generateSigningKey(), ...(keepsOldKeys ? keys : [])];
      provider = createProvider();
    },

    async close() {
      server.close().closeAllConnections();
    },
  };
}
