// Every request here goes to a loopback server that the test itself starts.
import { generateKeyPair, SignJWT } from 'jose';
import { expect, test } from 'vitest';
import { createJwks } from '../../../../../server/conversations/visitors/jwks.ts';
import { createOutbound } from '../../../../../server/platform/outbound/outbound.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../../support/http.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

const splitWords = (text: string) => text.trim().split(/\s+/);

/** An outbound client that resolves every name to 127.0.0.1. */
function createTestOutbound(privateHosts: string[] = [], outboundDomains: string[] = []) {
  const resolvedNames: string[] = [];
  async function resolveHost(name: string) {
    resolvedNames.push(name);
    return [{ address: '127.0.0.1', family: 4 }];
  }
  return {
    resolvedNames,
    ...closeAfterTest(
      createOutbound({ getSettings: () => ({ outboundDomains }), privateHosts, resolveHost }),
    ),
  };
}

async function startTarget() {
  const target = closeAfterTest(
    await startBackend(({ url }, response) => {
      const location = new URL(url, target.url).searchParams.get('to');
      return location ? response.writeHead(307, { location }).end() : sendJson(response, {});
    }),
  );
  return { ...target, withHostname: (name: string) => `${name}:${new URL(target.url).port}` };
}

test('assertAllowedUrl rejects every notation of a loopback address, other schemes and credentials', () => {
  const { assertAllowedUrl } = createTestOutbound();
  for (const host of splitWords(
    '127.1 2130706433 0x7f.0.0.1 017700000001 0 127.0.0.1. [::1] [::ffff:127.0.0.1] １２７.0.0.1',
  ))
    expect(() => assertAllowedUrl(new URL(`http://${host}/`)), host).toThrow('not a public address');
  expect(() => assertAllowedUrl(new URL('ftp://api.example/'))).toThrow('http and https');
  expect(() => assertAllowedUrl(new URL('https://a:b@api.example/'))).toThrow('user name');
  expect(() => assertAllowedUrl(new URL('https://api.example/'))).not.toThrow();
});

test('a name that resolves to a private address is rejected, unless that host and port are in privateHosts', async () => {
  const [target, otherTarget] = [await startTarget(), await startTarget()];
  const { fetch } = createTestOutbound([target.withHostname('api.test')]);
  for (const host of [target.withHostname('other.test'), target.host, otherTarget.withHostname('api.test')])
    await expect(fetch(`http://${host}/`)).rejects.toMatchObject({
      code: 'outbound_refused',
      unsent: true,
      message: expect.stringContaining('SYNCANIX_PRIVATE_HOSTS'),
    });
  expect([target.received, otherTarget.received]).toEqual([[], []]);
  expect((await fetch(`http://${target.withHostname('api.test')}/`)).status).toBe(200);
});

test('the host name is resolved once, so the socket connects to the address that was checked', async () => {
  const target = await startTarget();
  const { fetch, resolvedNames } = createTestOutbound([target.withHostname('api.test')]);
  await fetch(`http://${target.withHostname('api.test')}/`);
  expect(resolvedNames).toEqual(['api.test']);
  expect(target.received).toMatchObject([{ headers: { host: target.withHostname('api.test') } }]);
});

test('each redirect is checked, and outboundDomains also applies to a host in privateHosts', async () => {
  const target = await startTarget();
  const { fetch } = createTestOutbound(
    [target.withHostname('api.test'), target.withHostname('unlisted.test')],
    ['api.test', 'inner.test'],
  );
  const fetchWithRedirect = (to: string) => fetch(`http://${target.withHostname('api.test')}/?to=${to}`);
  await expect(fetchWithRedirect(`http://${target.withHostname('inner.test')}/end`)).rejects.toThrow(
    'not a public address',
  );
  await expect(fetchWithRedirect(`http://${target.withHostname('unlisted.test')}/end`)).rejects.toThrow(
    'outboundDomains',
  );
  await expect(fetchWithRedirect(`ftp://${target.withHostname('api.test')}/end`)).rejects.toThrow(
    'http and https',
  );
  expect(target.received.filter(({ url }) => url === '/end')).toEqual([]);
  expect((await fetchWithRedirect('/end')).url).toBe(`http://${target.withHostname('api.test')}/end`);
});

test.each(['providerFetch', 'jwksFetch'] as const)(
  '%s ignores outboundDomains on every hop, and still refuses private addresses',
  async (name) => {
    const target = await startTarget();
    const fetch = createTestOutbound(
      [target.withHostname('a.test'), target.withHostname('b.test')],
      ['api.example'],
    )[name];
    const redirectTo = (host: string) =>
      fetch(`http://${target.withHostname('a.test')}/?to=http://${target.withHostname(host)}/end`);
    expect((await redirectTo('b.test')).url).toBe(`http://${target.withHostname('b.test')}/end`);
    await expect(redirectTo('inner.test')).rejects.toThrow('not a public address');
  },
);

test.each(['SYNCANIX_PRIVATE_HOSTS', 'outboundDomains'])(
  'every URL that an owner can set is subject to %s',
  async (rule) => {
    const target = await startTarget();
    const { url } = target;
    const { admin, server, saveTool, visit } = await startWithApi(undefined, {
      others: rule === 'outboundDomains' ? [target] : [],
    });
    await admin.patch('/settings', {
      identity: { jwksUrl: url, issuer: 'issuer', audience: 'shop' },
      outboundDomains: rule === 'outboundDomains' ? ['api.example'] : [],
    });
    const { privateKey } = await generateKeyPair('ES256');
    const identity = await new SignJWT({ sub: 'a' })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('5m')
      .sign(privateKey);
    const visitor = await visit();

    const requestsByFeature: Record<string, () => Promise<unknown>> = {
      async tool() {
        await saveTool('tool', { url });
        await visitor.run('tool');
        return admin.get(`/calls/${(await visitor.waitForCall('failed')).id}`);
      },
      test: () => admin.post('/tools/tool/test'),
      async mcp() {
        await admin.put('/mcp-servers/depot', { url });
        return admin.get('/mcp-servers/depot/tools');
      },
      openapi: () => admin.post('/openapi', { name: 'shop', url }),
      async jwks() {
        await expect(createVisitor(server.url, { identity }).sendCommand('conversations')).rejects.toThrow(
          'identity_unavailable',
        );
        return createJwks(url, server.services.outbound.jwksFetch).countKeys();
      },
      async webhook() {
        await admin.put('/webhooks/hook', { url });
        await admin.post('/webhooks/hook/test');
        return waitUntil(async () => (await admin.get('/webhooks/hook/deliveries')).items[0]?.attempts[0]);
      },
    };
    if (rule === 'outboundDomains') delete requestsByFeature.jwks;
    for (const [name, sendRequest] of Object.entries(requestsByFeature))
      expect(await sendRequest().then(JSON.stringify, String), name).toContain(rule);
    expect(target.received).toEqual([]);
  },
);
