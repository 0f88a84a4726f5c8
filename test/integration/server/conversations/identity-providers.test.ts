import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { sendJson } from '../../../support/http.ts';
import { runCli } from '../../../support/process.ts';
import { startWithApi } from '../../../support/tools.ts';
import { createVisitor } from '../../../support/visitor.ts';

const ISSUER = 'https://login.example.com/';
const { privateKey, publicKey } = await generateKeyPair('ES256');
const keySet = { keys: [{ ...(await exportJWK(publicKey)), kid: 'one' }] };

const signProviderToken = (claims: object, kid = 'one') =>
  new SignJWT({ sub: 'ada', iss: ISSUER, ...claims })
    .setProtectedHeader({ alg: 'ES256', kid })
    .setExpirationTime('5m')
    .sign(privateKey);

/** A server whose JWKS URL is on loopback. `provider.respond` can be replaced. */
async function startWithProvider() {
  const provider = { respond: (response: ServerResponse): unknown => sendJson(response, keySet) };
  const assistant = await startWithApi((_, response) => provider.respond(response));
  const { server, admin, api } = assistant;
  const identity = { jwksUrl: `${api.url}/keys`, issuer: ISSUER, audience: 'shop' };
  await admin.patch('/settings', { identity });

  async function checkToken(claims: object, kid?: string): Promise<string> {
    const visitor = createVisitor(server.url, { identity: await signProviderToken(claims, kid) });
    const { status, body } = await visitor.request('conversations');
    return status === 200 ? 'accepted' : `${status} ${body.error.code} ${body.error.message}`;
  }
  const runDoctor = () => runCli(['doctor', '--data', server.dataDir], { ...server.env, SYNCANIX_MODEL: '' });
  return { ...assistant, provider, identity, getVerdict: checkToken, runDoctor };
}

test('a JWKS URL is saved only with an issuer and an audience', async () => {
  const { admin, identity } = await startWithProvider();
  const { body } = await admin.request('PATCH', '/settings', { identity: { issuer: null, audience: null } });
  expect(body.error.message).toBe(
    'identity.issuer: Must be set with a JWKS URL; identity.audience: Must be set with a JWKS URL',
  );
  expect((await admin.get('/settings')).identity).toEqual(identity);
  await admin.patch('/settings', { identity: { jwksUrl: null, issuer: null, audience: null } });
});

test.each(['issuer', 'audience'])(
  'a JWKS URL stored with no %s rejects tokens, fails doctor, and does not block saving other settings',
  async (field) => {
    const { server, admin, identity, getVerdict: checkToken, runDoctor } = await startWithProvider();
    await server.services.catalog.change('release 0.1.0', (draft) =>
      draft.putSettings({ ...draft.current.settings, identity: { ...identity, [field]: null } }),
    );
    const cause = `identity.${field} must be set with a JWKS URL`;
    expect(await checkToken({ aud: 'shop' })).toMatch(new RegExp(`^401 invalid_token .*${cause}`));
    expect(await runDoctor()).toEqual({ code: 1, output: expect.stringMatching(`FAIL +identity.*${cause}`) });

    const saved = await admin.patch('/settings', { ...(await admin.get('/settings')), killSwitch: true });
    expect(saved.killSwitch).toBe(true);
    await admin.patch('/settings', { identity });
    expect(await checkToken({ aud: 'shop' })).toBe('accepted');
    expect(await runDoctor()).toEqual({ code: 0, output: expect.stringMatching(/ok +identity/) });
  },
);

test('azp or client_id is accepted in place of aud, and another application’s token is rejected', async () => {
  const { getVerdict: checkToken } = await startWithProvider();
  for (const claims of [
    { aud: ['api', 'shop'] },
    { azp: 'shop' },
    { client_id: 'shop' },
    { aud: 'account', azp: 'shop' },
  ])
    expect(await checkToken(claims), JSON.stringify(claims)).toBe('accepted');
  for (const claims of [{}, { aud: 'other' }, { azp: 'other' }, { aud: 'other', client_id: 'other' }])
    expect(await checkToken(claims), JSON.stringify(claims)).toMatch(/^401 invalid_token .*"aud"/);
  expect(await checkToken({ aud: 'shop', iss: 'other' })).toMatch(/^401 invalid_token .*"iss"/);
});

test('azp and client_id make no site token valid for MCP, and no MCP token valid for the site', async () => {
  const { server, getVerdict: checkToken } = await startWithProvider();
  const resource = `${server.url}/mcp`;
  const verifyForMcp = async (claims: object) =>
    server.services.verifyIdentity(await signProviderToken(claims), resource);
  expect(await verifyForMcp({ aud: resource })).toMatchObject({ user: 'ada' });
  await expect(verifyForMcp({ azp: resource, client_id: resource })).rejects.toThrow('"aud"');
  await expect(verifyForMcp({ aud: resource, is_anonymous: true })).rejects.toThrow('guest');
  expect(await checkToken({ aud: resource, azp: 'shop' })).toMatch(/^401 invalid_token .*MCP surface/);
});

test('a token with is_anonymous is treated as a guest', async () => {
  const { saveTool, model, visit } = await startWithProvider();
  await saveTool('members_only', { rule: { signedIn: true } });
  await saveTool('open');
  async function listOfferedTools(isAnonymous: boolean) {
    const visitor = await visit({
      identity: await signProviderToken({ aud: 'shop', is_anonymous: isAnonymous }),
    });
    await visitor.send('Hi');
    await visitor.waitForReply('Done.');
    return model.getToolNames().sort();
  }
  expect(await listOfferedTools(true)).toEqual(['open']);
  expect(await listOfferedTools(false)).toEqual(['members_only', 'open']);
});

test('a JWKS outage gives 503 until it ends, and an unknown kid gives 401', async () => {
  const { provider, getVerdict: checkToken, runDoctor } = await startWithProvider();
  const respondWithKeys = provider.respond;
  const outages: (typeof provider.respond)[] = [
    (response) => sendJson(response, {}, 502),
    (response) => response.destroy(),
    (response) => response.end('<h1>Maintenance</h1>'),
    (response) => sendJson(response, { error: 'Maintenance' }),
  ];
  for (const outage of outages) {
    provider.respond = outage;
    expect(await checkToken({ aud: 'shop' }), String(outage)).toMatch(/^503 identity_unavailable/);
  }
  expect(await runDoctor()).toEqual({
    code: 1,
    output: expect.stringMatching(/FAIL +identity.*can’t be fetched/),
  });

  provider.respond = respondWithKeys;
  expect(await checkToken({ aud: 'shop' })).toBe('accepted');
  expect(await checkToken({ aud: 'shop' }, 'unknown')).toMatch(/^401 invalid_token/);
});

test('outboundDomains does not apply to the JWKS URL', async () => {
  const { admin, getVerdict: checkToken, runDoctor } = await startWithProvider();
  await admin.patch('/settings', { outboundDomains: ['api.example.com'] });
  expect(await checkToken({ aud: 'shop' })).toBe('accepted');
  expect((await runDoctor()).output).toMatch(/ok +identity/);
});
