// The OAuth 2.0 client credentials grant, for connections of the type `oauth2`.
import * as oauth from 'oauth4webapi';
import { z } from 'zod';
import { TokenError, type TokenRequest, type Tokens, type TokenSource } from './tokens/token-source.ts';

/** For a reply without `expires_in`. Not every API answers an expired token with 401. */
const DEFAULT_LIFETIME_SECONDS = 900;
/** The provider has authenticated the client, so another method would get the same reply. */
const REQUEST_ERROR_CODES = ['invalid_scope', 'invalid_target', 'unsupported_grant_type'];

// The library's parser rejects replies that providers do send: no `token_type`, a list in `scope`, or an ID token.
const TokenReply = z.object({
  access_token: z.string().min(1),
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFETIME_SECONDS),
});
const OptionalText = z.string().optional().catch(undefined);
const ErrorReply = z.object({ error: OptionalText, error_description: OptionalText }).catch({});

interface Refusal extends z.infer<typeof ErrorReply> {
  status: number;
}

/** The client authentication methods, in the order in which they are tried. */
function listAuthMethods(clientId: string, secret: string): [name: string, oauth.ClientAuth][] {
  const createBasicAuth =
    (credentials: string): oauth.ClientAuth =>
    (_server, _client, _body, headers) =>
      headers.set('authorization', `Basic ${btoa(credentials)}`);
  // RFC 6749 percent-encodes both parts, but many providers don't decode them. The library also encodes `-` and `_`.
  const encoded = `${encodeURIComponent(clientId)}:${encodeURIComponent(secret)}`;
  const literal = `${clientId}:${secret}`;
  const methods: [string, oauth.ClientAuth][] = [
    ['basic', createBasicAuth(encoded)],
    ['body', oauth.ClientSecretPost(secret)],
  ];
  return literal === encoded ? methods : [...methods, ['literal-basic', createBasicAuth(literal)]];
}

function sendGrantRequest(
  { connection, fetch }: TokenRequest,
  clientAuth: oauth.ClientAuth,
): Promise<Response> {
  const { tokenUrl = '', clientId = '', scopes, audience } = connection;
  const parameters = {
    ...(scopes?.length && { scope: scopes.join(' ') }),
    // Auth0 and Ory read `audience`. Providers that follow RFC 8707 read `resource`, which must be a URI.
    ...(audience && { audience }),
    ...(audience && URL.canParse(audience) && { resource: audience }),
  };
  return oauth.clientCredentialsGrantRequest(
    { issuer: tokenUrl, token_endpoint: tokenUrl },
    { client_id: clientId },
    clientAuth,
    parameters,
    { [oauth.customFetch]: fetch, [oauth.allowInsecureRequests]: true },
  );
}

function describeRefusal({ status, error, error_description: description }: Refusal): string {
  const reason = [error, description].filter(Boolean).join(': ');
  if (reason) return `The token URL answered ${status} (${reason}).`;
  return `The token URL answered ${status}${status < 300 ? ', but not with an access token in JSON' : ''}.`;
}

const mayBeWrongAuthMethod = ({ status, error = '' }: Refusal): boolean =>
  status < 500 && status !== 404 && status !== 429 && !REQUEST_ERROR_CODES.includes(error);

async function requestTokens(request: TokenRequest): Promise<Tokens> {
  const { connection, secret, previousTokens } = request;
  const isKnownMethod = (name: string) => Number(name === previousTokens?.authMethod);
  const methods = listAuthMethods(connection.clientId ?? '', secret).sort(
    ([a], [b]) => isKnownMethod(b) - isKnownMethod(a),
  );
  const messages = new Set<string>();
  for (const [authMethod, clientAuth] of methods) {
    const response = await sendGrantRequest(request, clientAuth);
    const body: unknown = await response.json().catch((error: unknown) => {
      if (!(error instanceof SyntaxError)) throw error;
    });
    const { data: reply } = TokenReply.safeParse(body);
    if (response.ok && reply)
      return { accessToken: reply.access_token, expiresInSeconds: reply.expires_in, authMethod };
    const refusal = { status: response.status, ...ErrorReply.parse(body) };
    if (!mayBeWrongAuthMethod(refusal)) throw new TokenError(describeRefusal(refusal));
    messages.add(describeRefusal(refusal));
  }
  throw new TokenError([...messages].join(' With the secret sent another way: '));
}

export const clientCredentialsSource: TokenSource = {
  requestTokens,
  listSecrets: (secret) => [secret, encodeURIComponent(secret)],
};
