import { afterAll, afterEach } from 'vitest';
import type { OAuthStart } from '../../../../../protocol/admin/mcp-oauth.ts';
import { startIdentityProvider } from '../../../../support/identity-provider.ts';
import { startOAuthMcpServer } from '../../../../support/oauth-mcp-server.ts';
import { startTestServer } from '../../../../support/server.ts';

const PUBLIC_URL = 'https://assistant.example.com';
export const REDIRECT_URI = `${PUBLIC_URL}/mcp-servers/oauth/callback`;
/** Registered with the provider in advance. Basic authentication would have to encode the secret. */
export const OWN_CLIENT = { clientId: 'own-client', clientSecret: 'own+client%secret' };

/** Starts a provider, an MCP server and Syncanix for all the tests of a file. */
export async function startOAuthFixture() {
  const provider = await startIdentityProvider({
    clients: [
      {
        client_id: OWN_CLIENT.clientId,
        client_secret: OWN_CLIENT.clientSecret,
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: [REDIRECT_URI],
      },
    ],
  });
  const mcp = await startOAuthMcpServer(provider);
  const server = await startTestServer({
    env: { SYNCANIX_PUBLIC_URL: PUBLIC_URL, SYNCANIX_PRIVATE_HOSTS: `${provider.host},${mcp.host}` },
  });
  const { admin } = server;
  afterEach(() => {
    Object.assign(provider.behavior, { intercept: undefined, accountId: 'ada', accessTokenSeconds: 3_600 });
    for (const key of Object.keys(mcp.metadataOverrides)) delete mcp.metadataOverrides[key];
    provider.requests.length = 0;
  });
  afterAll(async () => {
    await server.close();
    await Promise.all([mcp.close(), provider.close()]);
  });

  /** Saves an MCP server called `name`, and returns the steps of its Connect flow. */
  async function addServer(name: string, fields: object = {}) {
    const path = `/mcp-servers/${name}`;
    await admin.put(path, { url: mcp.url, ...fields });
    const requestStart = (options: OAuthStart = {}) => admin.request('POST', `${path}/oauth/start`, options);
    const start = async (options: OAuthStart = {}) =>
      new URL((await admin.post(`${path}/oauth/start`, options)).authorizationUrl);
    const authorize = async (options?: OAuthStart) => provider.authorize(await start(options));
    const sendCallback = (callbackUrl: URL) =>
      admin.request('POST', `${path}/oauth/callback`, { callbackUrl });
    const connect = async (options?: OAuthStart) =>
      admin.post(`${path}/oauth/callback`, { callbackUrl: await authorize(options) });
    return {
      path,
      requestStart,
      start,
      authorize,
      sendCallback,
      connect,
      async connectAndImport() {
        await connect();
        await admin.post(`${path}/import`, { tools: ['whoami', 'add_note'] });
      },
      getStatus: () => admin.get(`${path}/oauth`),
      requestTools: () => admin.request('GET', `${path}/tools`),
      callTool: (remoteName = 'whoami', client = admin) => client.post(`/tools/${name}_${remoteName}/test`),
    };
  }

  const countRequests = (request: string): number =>
    provider.requests.filter((line) => line === request).length;
  return { provider, mcp, server, admin, addServer, countRequests };
}
