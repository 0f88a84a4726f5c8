import { z } from 'zod';
import { ConnectionProblem } from './connections.ts';

/** The redirect URI's path. It is a console page, because a redirect from another site carries no session cookie. */
export const OAUTH_CALLBACK_PATH = '/mcp-servers/oauth/callback';

/** The `state` parameter names its MCP server, so that the console can return to it even if the callback fails. */
export const formatOAuthState = (serverName: string, nonce: string): string => `${serverName}.${nonce}`;

export const getStateServerName = (state: string): string | undefined => /^([\w-]+)\./.exec(state)?.[1];

/** Whether both URLs name the resource for which a token was issued. The query may differ. */
export const isSameResource = (a: string, b: string): boolean => a.split(/[?#]/)[0] === b.split(/[?#]/)[0];

const ClientCredential = z
  .string()
  .trim()
  .min(1)
  .max(4_000)
  .regex(/^[ -~]*$/, 'Must be printable ASCII on one line');

/** `POST /api/mcp-servers/:name/oauth/start`. */
export const OAuthStart = z
  .strictObject({
    /** A client that the owner registered with the provider. A later start reuses it. */
    clientId: ClientCredential.optional(),
    clientSecret: ClientCredential.optional(),
    /** Registers a new client, even if an earlier one or the client ID metadata document could be used. */
    registerClient: z.boolean().optional(),
  })
  .refine(({ clientId, clientSecret }) => clientId || !clientSecret, {
    path: ['clientId'],
    error: 'Required with a client secret',
  });
export type OAuthStart = z.infer<typeof OAuthStart>;

export const OAuthRedirect = z.object({ authorizationUrl: z.string() });
export type OAuthRedirect = z.infer<typeof OAuthRedirect>;

/** `POST /api/mcp-servers/:name/oauth/callback`, with the URL to which the provider redirected the browser. */
export const OAuthCallback = z.strictObject({ callbackUrl: z.url().max(20_000) });

/** `GET /api/mcp-servers/:name/oauth`. */
export const OAuthStatus = z.object({
  state: z.enum(['disconnected', 'connected', 'needs_attention']),
  problem: ConnectionProblem.nullable(),
  issuer: z.string().nullable(),
  /** The client that the owner entered, if any. */
  clientId: z.string().nullable(),
  scopes: z.array(z.string()),
  /** To be registered with the provider, for a client that the owner creates there. */
  redirectUri: z.string(),
});
export type OAuthStatus = z.infer<typeof OAuthStatus>;

/** `DELETE /api/mcp-servers/:name/oauth`. `revoked` is true if the provider confirmed the revocation. */
export const OAuthDisconnection = z.object({ revoked: z.boolean() });
export type OAuthDisconnection = z.infer<typeof OAuthDisconnection>;
