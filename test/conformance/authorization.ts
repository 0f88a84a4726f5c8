// The steps that an owner takes in the console when an MCP server asks for OAuth.
import { discoverOAuthServerInfo } from '@modelcontextprotocol/client';
import type { TestServer } from '../support/server.ts';
import type { Scenario } from './client-scenario.ts';

type Admin = TestServer['admin'];

/** Syncanix never starts a sign-in itself, so this is how often the simulated owner presses Connect. */
const MAX_CONNECT_COUNT = 3;
const AUTHORIZATION_CODES = ['authorization_required', 'insufficient_scope', 'needs_attention'];

const fetchOnLoopback: typeof fetch = (url, init) => {
  const { hostname } = new URL(String(url));
  if (hostname !== 'localhost') throw new Error(`Expected a URL on localhost, and got the host ${hostname}`);
  return fetch(url, { ...init, redirect: 'manual' });
};

async function connectAccount(admin: Admin, path: string, { context }: Scenario): Promise<void> {
  const client = { clientId: context.client_id, clientSecret: context.client_secret };
  const { authorizationUrl } = await admin.post(`${path}/oauth/start`, client);
  const redirect = await fetchOnLoopback(authorizationUrl);
  await redirect.body?.cancel();
  await admin.post(`${path}/oauth/callback`, { callbackUrl: redirect.headers.get('location') });
}

/** An owner enters the token URL of a client-credentials connection. Here it comes from the provider's metadata. */
export async function addClientCredentials(
  admin: Admin,
  name: string,
  { url, context }: Scenario,
): Promise<void> {
  const { authorizationServerMetadata } = await discoverOAuthServerInfo(url, { fetchFn: fetchOnLoopback });
  await admin.put(`/connections/${name}`, {
    type: 'oauth2',
    tokenUrl: authorizationServerMetadata?.token_endpoint,
    clientId: context.client_id,
    clientSecret: context.client_secret,
  });
}

/** Returns `admin.request`, extended to connect an account and repeat the request if the MCP server at `path` needs one. */
export function createAuthorizingRequest(admin: Admin, path: string, scenario: Scenario): Admin['request'] {
  let connectCount = 0;
  return async (...args) => {
    while (true) {
      const reply = await admin.request(...args);
      const needsAuthorization =
        AUTHORIZATION_CODES.includes(reply.body.error?.code) ||
        (await admin.get(`${path}/oauth`)).state === 'needs_attention';
      if (!needsAuthorization || ++connectCount > MAX_CONNECT_COUNT) return reply;
      await connectAccount(admin, path, scenario);
    }
  };
}
