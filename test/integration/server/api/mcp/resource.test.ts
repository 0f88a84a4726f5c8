import { generateKeyPair, SignJWT } from 'jose';
import { discoverOAuthProtectedResourceMetadata } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { startShop } from './shop.ts';

const LIST_REQUEST = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}';
const postMcp = (url: string, token?: string, body = LIST_REQUEST, headers: object = {}) =>
  fetch(`${url}/mcp`, {
    method: 'POST',
    body,
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });

test('the MCP surface returns 404 until mcp.enabled is set', async () => {
  const { server } = await startAssistant({ model: false });
  expect((await postMcp(server.url, await signToken({ sub: 'u', aud: `${server.url}/mcp` }))).status).toBe(
    404,
  );
  expect((await fetch(`${server.url}/.well-known/oauth-protected-resource/mcp`)).status).toBe(404);
});

test('a request without a token gets a challenge whose metadata names the identity provider', async () => {
  const { server, admin } = await startShop();
  await admin.patch('/settings', {
    identity: { issuer: 'https://id.example.com' },
    mcp: { authorizationServer: null },
  });
  const response = await postMcp(server.url);
  expect([response.status, response.headers.get('www-authenticate')]).toEqual([
    401,
    `Bearer resource_metadata="${server.url}/.well-known/oauth-protected-resource/mcp"`,
  ]);
  expect(await discoverOAuthProtectedResourceMetadata(`${server.url}/mcp`)).toMatchObject({
    resource: `${server.url}/mcp`,
    authorization_servers: ['https://id.example.com'],
    scopes_supported: ['refunds'],
  });
});

test('only a valid token with the MCP audience is accepted, and the widget API rejects that token', async () => {
  const { server } = await startShop();
  const claims = { sub: 'u', aud: `${server.url}/mcp` };
  for (const token of [
    await signToken({ sub: 'u' }),
    await signToken({ sub: 'u', aud: 'https://shop.example.com' }),
    await signToken(claims, { expires: '-1m' }),
    await signToken(claims, { secret: 'another secret of enough length' }),
  ]) {
    const response = await postMcp(server.url, token);
    expect(response.status).toBe(401);
    expect(response.headers.get('www-authenticate')).toContain('error="invalid_token"');
  }
  const identity = await signToken(claims);
  expect((await postMcp(server.url, identity)).status).toBe(200);
  expect((await createVisitor(server.url, { identity }).request('conversations')).status).toBe(401);
});

test('a page may use the surface only from an allowed origin', async () => {
  const { server, admin, connect } = await startShop();
  const { token } = await connect({ sub: 'u' });
  await admin.patch('/settings', { allowedOrigins: ['https://shop.example.com'] });
  expect(
    (await postMcp(server.url, token, LIST_REQUEST, { origin: 'https://other.example.com' })).status,
  ).toBe(403);
  const origin = 'https://shop.example.com';
  const allowed = await postMcp(server.url, token, LIST_REQUEST, { origin });
  expect([allowed.status, allowed.headers.get('access-control-allow-origin')]).toEqual([200, '*']);
  const headers = { origin, 'access-control-request-headers': 'authorization' };
  const preflight = await fetch(`${server.url}/mcp`, { method: 'OPTIONS', headers });
  expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization');
});

test('annotations follow the permission, and tools that need a page or the site token are not offered', async () => {
  const { admin, addTool, connect, backend } = await startShop();
  await admin.put('/tools/scroll', { kind: 'ability' });
  await addTool('in_browser', 'read', { request: { method: 'GET', url: '/orders' } });
  await addTool('forwards', 'read', { forwardToken: true });
  await addTool('secret', 'sensitive', {
    parameters: [],
    inputSchema: { type: 'object', properties: { any: true } },
  });
  await addTool('x'.repeat(100), 'read');
  const user = await connect({ sub: 'pro', scope: 'refunds' });

  const { tools } = await user.client.listTools();
  const longAlias = tools.at(-2)!.name;
  const hints = tools.map(({ name, annotations }) => [
    name,
    annotations!.readOnlyHint,
    annotations!.destructiveHint,
  ]);
  expect(hints).toEqual([
    ['orders', true, false],
    ['refund', false, true],
    ['rename', false, false],
    ['secret', true, false],
    [expect.stringMatching(/^\w{64}$/), true, false],
    ['get-call-outcome', true, false],
  ]);
  for (const name of ['scroll', 'in_browser', 'forwards'])
    await expect(user.call(name)).rejects.toThrow('no such tool');
  expect(backend.received).toEqual([]);
  expect((await user.call(longAlias)).state).toBe('succeeded');
});

test('an integer above 2^53 reaches the tool exactly, and a malformed request is a 400', async () => {
  const { server, connect, backend } = await startShop();
  const { token } = await connect({ sub: 'u' });
  const params = '{"name":"orders","arguments":{"order_id":9007199254740993}}';
  await (
    await postMcp(server.url, token, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`)
  ).text();
  expect(backend.received[0].url).toContain('order_id=9007199254740993');

  for (const body of ['{', '', 'null', '{"jsonrpc":"2.0"}', `[${LIST_REQUEST}]`])
    expect((await postMcp(server.url, token, body)).status, body).toBe(400);
  expect(server.logs.filter((line) => JSON.parse(line).level >= 50)).toEqual([]);
});

test('an outage of the identity provider is a 503 without a challenge', async () => {
  const { admin, backend, server } = await startShop();
  await admin.patch('/settings', {
    identity: { jwksUrl: `${backend.url}/broken`, issuer: 'issuer', audience: 'shop' },
  });
  const token = await new SignJWT({ sub: 'a' })
    .setProtectedHeader({ alg: 'ES256' })
    .sign((await generateKeyPair('ES256')).privateKey);
  const response = await fetch(`${server.url}/mcp`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
  });
  expect([response.status, response.headers.get('www-authenticate')]).toEqual([503, null]);
});
