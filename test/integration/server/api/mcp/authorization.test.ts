import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { startIdentityProvider } from '../../../../support/identity-provider.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { startShop } from './shop.ts';

const GUID = '6e74172b-be56-4843-9ff4-e66a39bb12e3';
const REDIRECT_URL = 'https://client.example.com/callback';

/** An MCP client's OAuth storage. `state.authorizationUrl` is where it last sent the user. */
function createAuthProvider() {
  const state: Record<string, any> = {};
  const authProvider: OAuthClientProvider = {
    redirectUrl: REDIRECT_URL,
    clientMetadata: { redirect_uris: [REDIRECT_URL], token_endpoint_auth_method: 'none' },
    clientInformation: () => state.client,
    saveClientInformation: (client) => void Object.assign(state, { client }),
    tokens: () => state.tokens,
    saveTokens: (tokens) => void Object.assign(state, { tokens }),
    codeVerifier: () => state.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(state, { verifier }),
    discoveryState: () => state.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(state, { discovery }),
    redirectToAuthorization: (authorizationUrl) => void Object.assign(state, { authorizationUrl }),
  };
  return { state, authProvider };
}

test('the official client signs in at a real provider, and steps up after a 403 insufficient_scope', async () => {
  const clients = [
    { client_id: 'app', redirect_uris: [REDIRECT_URL], token_endpoint_auth_method: 'none' as const },
  ];
  const provider = closeAfterTest(await startIdentityProvider({ scopes: ['refunds', 'reports'], clients }));
  const { admin, server, addTool, backend } = await startShop({}, [provider.host]);
  await admin.patch('/settings', {
    identity: { jwksUrl: provider.jwksUrl, issuer: provider.url, audience: 'shop' },
    mcp: { authorizationServer: null },
  });
  const { state, authProvider } = createAuthProvider();
  state.client = { client_id: 'app', issuer: provider.url };
  const createTransport = () =>
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { authProvider });
  const client = closeAfterTest(
    new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } }),
  );
  const signIn = async () =>
    createTransport().finishAuth((await provider.authorize(state.authorizationUrl)).searchParams);

  await expect(client.connect(createTransport())).rejects.toThrow(UnauthorizedError);
  await signIn();
  await client.connect(createTransport());
  await addTool('report', 'read', { rule: { scopes: ['reports'] } });
  await expect(client.callTool({ name: 'report' })).rejects.toThrow(UnauthorizedError);
  expect(state.authorizationUrl.searchParams.get('scope')).toBe('refunds reports');
  await signIn();
  expect((await client.callTool({ name: 'report' })).isError).toBe(false);
  expect(backend.received).toMatchObject([{ url: '/report?customer=ada' }]);
  expect((await admin.get('/calls')).items).toMatchObject([{ state: 'succeeded' }, { state: 'denied' }]);
});

test('mcp.audience admits a token with a GUID, and only at /mcp', async () => {
  const { admin, server, connect } = await startShop();
  const claims = { sub: 'ada', aud: GUID, scp: 'refunds' };
  await expect(connect(claims)).rejects.toThrow('401');
  await admin.patch('/settings', { mcp: { audience: GUID } });
  const user = await connect(claims);
  expect(await user.listToolNames()).toContain('refund');
  expect((await createVisitor(server.url, { identity: user.token }).request('conversations')).status).toBe(
    401,
  );
  await expect(admin.patch('/settings', { identity: { audience: GUID } })).rejects.toThrow(
    /400.*mcp.audience/,
  );
});

test('the challenge names scopes only for a tool that nothing else hides', async () => {
  const { admin, server } = await startShop();
  const authorization = `Bearer ${await signToken({ sub: 'ada', aud: `${server.url}/mcp` })}`;
  async function callRefund() {
    const response = await fetch(`${server.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'refund' } }),
    });
    return [
      response.status,
      response.headers.get('www-authenticate'),
      (await response.text()).includes('refunds'),
    ];
  }
  expect(await callRefund()).toEqual([
    403,
    `Bearer error="insufficient_scope", scope="refunds", resource_metadata="${server.url}/.well-known/oauth-protected-resource/mcp"`,
    true,
  ]);
  await admin.patch('/tools/refund', { enabled: false });
  expect(await callRefund()).toEqual([200, null, false]);
});

test('the surface can’t be enabled without an issuer, but one that is stored so keeps working', async () => {
  const { admin, server } = await startAssistant({ model: false });
  for (const issuer of [null, 'shop', 'https://id.example.com?tenant=1'])
    await expect(admin.patch('/settings', { mcp: { enabled: true }, identity: { issuer } })).rejects.toThrow(
      /400.*mcp.authorizationServer/,
    );
  await server.services.catalog.change('test', (draft) => {
    const { settings } = draft.current;
    draft.putSettings({ ...settings, mcp: { ...settings.mcp, enabled: true } });
  });
  expect(await admin.patch('/settings', { killSwitch: true })).toMatchObject({ mcp: { enabled: true } });
  await admin.patch('/settings', { identity: { issuer: 'https://id.example.com' } });
  await expect(admin.patch('/settings', { identity: { issuer: null } })).rejects.toThrow(/400/);
});
