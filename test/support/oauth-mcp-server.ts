// An MCP server on the official SDK that accepts only the tokens of a real OAuth provider.
import {
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';
import { sendJson, startBackend } from './http.ts';
import type { IdentityProvider } from './identity-provider.ts';

const METADATA_PATH = '/metadata/notes';

/** Its tool `whoami` needs the scope `read`, and returns the account and the token. `add_note` also needs `write`. */
export async function startOAuthMcpServer(provider: IdentityProvider) {
  const handler = createMcpHandler(({ authInfo }) => {
    const server = new McpServer({ name: 'notes', version: '1' });
    const text = `${authInfo?.extra?.account} ${authInfo?.token}`;
    const readOnly = { description: 'Names the account.', annotations: { readOnlyHint: true } };
    server.registerTool('whoami', readOnly, () => ({ content: [{ type: 'text', text }] }));
    server.registerTool('add_note', { description: 'Adds a note.' }, () => ({
      content: [{ type: 'text', text: 'Added.' }],
    }));
    return server;
  });

  async function verifyAccessToken(token: string) {
    const claims = await provider.verifyBearer(token, url);
    if (!claims) throw new OAuthError(OAuthErrorCode.InvalidToken, 'Invalid token');
    const scopes = String(claims.scope).split(' ');
    return { token, scopes, clientId: '', expiresAt: claims.exp, extra: { account: claims.sub } };
  }

  const backend = await startBackend(async ({ method, url: path, headers, body }, response) => {
    if (path === METADATA_PATH)
      return sendJson(response, {
        resource: url,
        authorization_servers: [provider.url],
        ...metadataOverrides,
      });
    if (!path.startsWith('/mcp')) return response.writeHead(404).end();
    const request = new Request(backend.url + path, {
      method,
      headers: headers as Record<string, string>,
      body: body || undefined,
    });
    const authInfo = await requireBearerAuth({
      verifier: { verifyAccessToken },
      requiredScopes: body.includes('"add_note"') ? ['write'] : ['read'],
      resourceMetadataUrl: backend.url + METADATA_PATH,
    })(request);
    const reply = authInfo instanceof Response ? authInfo : await handler.fetch(request, { authInfo });
    return response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const url = `${backend.url}/mcp`;
  /** Merged over the protected resource metadata. */
  const metadataOverrides: Record<string, unknown> = {};
  return { ...backend, url, metadataOverrides };
}

export type OAuthMcpServer = Awaited<ReturnType<typeof startOAuthMcpServer>>;
