import { createHash } from 'node:crypto';
import { exportJWK, generateKeyPair, jwtVerify, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { sendJson } from '../../../support/http.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { IDENTITY_SECRET, signToken } from '../../../support/server.ts';
import { waitForCallEnd, createParameters, startWithApi } from '../../../support/tools.ts';
import { createVisitor } from '../../../support/visitor.ts';

/** Sends a command with the JWT `identity`. Returns "accepted", or the status, code and message of the error. */
async function checkToken({ url }: { url: string }, identity: string) {
  const { status, body } = await createVisitor(url, { identity }).request('conversations');
  return status === 200 ? 'accepted' : `${status} ${body.error.code} ${body.error.message}`;
}

const matchTokenError = (cause: string) => expect.stringMatching(`^401 invalid_token .*${cause}`);

test('a token needs a valid signature, exp and sub', async () => {
  const { server } = await startWithApi();
  const tokens: [string, string][] = [
    [await signToken({ sub: 'a' }, { secret: 'another-secret-of-the-same-length' }), 'signature'],
    [await signToken({ sub: 'a' }, { expires: '-1s' }), 'expired'],
    [
      await new SignJWT({ sub: 'a' }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(IDENTITY_SECRET)),
      'exp',
    ],
    [await signToken({ sub: 'a', nbf: Date.now() / 1000 + 300 }), 'nbf'],
    [await signToken({}), 'sub'],
    [await signToken({ sub: '' }), 'sub'],
    [await signToken({ sub: { id: 1 } }), 'sub'],
    [new UnsecuredJWT({ sub: 'a' }).setExpirationTime('5m').encode(), 'HS256'],
    ['undefined', 'Invalid'],
  ];
  for (const [token, cause] of tokens)
    expect(await checkToken(server, token)).toEqual(matchTokenError(cause));
  expect(await checkToken(server, await signToken({ sub: 7 }))).toBe('accepted');
});

test('a token whose nbf is 25 s in the future is accepted', async () => {
  const { server } = await startWithApi();
  const futureSeconds = Math.floor(Date.now() / 1000) + 25;
  expect(
    await checkToken(server, await signToken({ sub: 'a', iat: futureSeconds, nbf: futureSeconds })),
  ).toBe('accepted');
});

test('the issuer and the audience are checked once they are set', async () => {
  const { server, admin } = await startWithApi();
  const checkClaims = async (claims: object) => checkToken(server, await signToken({ sub: 'a', ...claims }));
  expect(await checkClaims({ iss: 'any', aud: 'any' })).toBe('accepted');
  await admin.patch('/settings', { identity: { issuer: 'shop', audience: 'assistant' } });
  expect(await checkClaims({ iss: 'shop', aud: ['api', 'assistant'] })).toBe('accepted');
  expect(await checkClaims({ iss: 'other', aud: 'assistant' })).toEqual(matchTokenError('iss'));
  expect(await checkClaims({ iss: 'shop' })).toEqual(matchTokenError('aud'));
});

test.each(['RS256', 'ES256', 'EdDSA'])(
  'a %s token is verified against the JWKS URL, which is fetched once',
  async (alg) => {
    const [pair, untrustedPair] = [await generateKeyPair(alg), await generateKeyPair(alg)];
    const key = { ...(await exportJWK(pair.publicKey)), kid: 'one' };
    const { server, admin, api } = await startWithApi(
      ({ url }, response) => sendJson(response, { keys: [key] }, url === '/keys' ? 200 : 404),
      { env: { SYNCANIX_IDENTITY_SECRET: '' } },
    );
    const signWithKey = ({ privateKey }: typeof pair) =>
      new SignJWT({ sub: 'a', iss: 'login', aud: 'shop' })
        .setProtectedHeader({ alg, kid: 'one' })
        .setExpirationTime('5m')
        .sign(privateKey);
    expect(await checkToken(server, await signWithKey(pair))).toEqual(matchTokenError('no JWKS URL'));

    await admin.patch('/settings', {
      identity: { jwksUrl: `${api.url}/keys`, issuer: 'login', audience: 'shop' },
    });
    expect(await checkToken(server, await signWithKey(pair))).toBe('accepted');
    expect(await checkToken(server, await signWithKey(untrustedPair))).toEqual(matchTokenError('signature'));
    // A public key must not be accepted as an HS256 secret.
    expect(await checkToken(server, await signToken({ sub: 'a' }, { secret: JSON.stringify(key) }))).toEqual(
      matchTokenError('SYNCANIX_IDENTITY_SECRET'),
    );
    expect(api.received).toHaveLength(1);

    await admin.patch('/settings', { identity: { jwksUrl: `${api.url}/wrong` } });
    expect(await checkToken(server, await signWithKey(pair))).toMatch(/^503 identity_unavailable .*200 OK/);
  },
);

test('a tool that needs a user is offered only after sign-in, and scopes are read from scope or scp', async () => {
  const { saveTool, model, visit } = await startWithApi();
  await saveTool('in_url', { url: '/users/{user.id}' });
  await saveTool('in_body', { method: 'POST', body: { for: ['{{ user.id }}'] } });
  await saveTool('forwards', { forwardToken: true });
  await saveTool('scoped', { rule: { scopes: ['orders'] } });
  await saveTool('open');
  async function listOfferedTools(claims?: object) {
    const visitor = await visit({ identity: claims && (await signToken({ sub: 'a', ...claims })) });
    await visitor.send('Hi');
    await visitor.waitForReply('Done.');
    return model.getToolNames().sort().join(' ');
  }
  expect(await listOfferedTools()).toBe('open');
  expect(await listOfferedTools({ scope: 'orders:all' })).toBe('forwards in_body in_url open');
  for (const claims of [{ scope: 'cart orders' }, { scp: ['orders'] }, { scp: 'orders' }])
    expect(await listOfferedTools(claims)).toBe('forwards in_body in_url open scoped');
});

test('model arguments can’t override {{user.id}}', async () => {
  const { api, saveTool, model, visit } = await startWithApi();
  await saveTool('mine', {
    url: '/users/{{user.id}}',
    query: { customer: '{{user.id}}' },
    inputSchema: { type: 'object', additionalProperties: true },
  });
  const visitor = await visit({ identity: await signToken({ sub: 'auth|7' }) });
  model.enqueueReplies({
    calls: [{}, { 'user.id': '8' }, { customer: '8' }].map((args) => ({ name: 'mine', args })),
  });
  await visitor.send('Show me customer 8');
  await visitor.waitForReply('Done.');
  expect(visitor.getCalls().map(({ state }) => state)).toEqual(['succeeded', 'failed']);
  expect(api.received).toMatchObject([{ url: '/users/auth%7C7?customer=auth%7C7' }]);
});

test('forwardToken sends the JWT of the confirmation, and redacts it from the tool result', async () => {
  const { api, saveTool, model, visit } = await startWithApi(({ headers }, response) =>
    sendJson(response, headers),
  );
  await saveTool('mine', { forwardToken: true, mode: 'visitor' });
  const visitor = await visit({ identity: await signToken({ sub: 'a', jti: 'first' }) });
  model.enqueueReplies(createToolCallReply('mine'));
  await visitor.send('Go');
  const call = await visitor.waitForCall('awaiting_visitor');

  visitor.state.identity = await signToken({ sub: 'a' }, { expires: '-1m' });
  await expect(visitor.decide(call, 'confirm')).rejects.toThrow(/401.*expired/);
  const freshToken = await signToken({ sub: 'a', jti: 'second' });
  visitor.state.identity = freshToken;
  await visitor.decide(call, 'confirm');
  await visitor.waitForReply('Done.');
  expect(api.received).toMatchObject([{ headers: { authorization: `Bearer ${freshToken}` } }]);
  expect(model.getToolResults()[0]).toContain('"authorization":"Bearer ••••••••"');
});

test('a staff-approved call with forwardToken waits for a confirmation that carries the JWT', async () => {
  const { admin, api, saveTool, visit } = await startWithApi();
  await saveTool('refund', { forwardToken: true, mode: 'staff' });
  const visitor = await visit({ identity: await signToken({ sub: 'a' }) });
  const call = await visitor.run('refund');
  expect((await admin.post(`/calls/${call.id}/approve`)).state).toBe('ready');
  expect(api.received).toEqual([]);
  await waitForCallEnd(visitor, await visitor.decide(call, 'confirm'));
  expect(api.received).toMatchObject([{ headers: { authorization: `Bearer ${visitor.state.identity}` } }]);
});

test('with a signing secret, each request carries an intent for exactly that call', async () => {
  const signingSecret = 'a-signing-secret-of-32-characters';
  const { admin, api, saveTool, testUnsavedTool, visit } = await startWithApi(({ url }, response) =>
    url.startsWith('/old') ? response.writeHead(307, { location: '/new' }).end() : sendJson(response, {}),
  );
  await testUnsavedTool();
  expect(api.received.pop()!.headers).not.toHaveProperty('syncanix-intent');

  await admin.patch('/settings', { signingSecret });
  await saveTool('refund', { method: 'POST', url: '/old?a=b c', parameters: createParameters('why') });
  const visitor = await visit({ identity: await signToken({ sub: 'ada' }) });
  const call = await waitForCallEnd(visitor, await visitor.run('refund', { why: 'sudužo' }));
  expect(api.received).toHaveLength(2);
  for (const { url, headers, body } of api.received) {
    const { payload } = await jwtVerify(headers['syncanix-intent'] as string, Buffer.from(signingSecret), {
      algorithms: ['HS256'],
    });
    expect(payload).toEqual({
      htm: 'POST',
      htu: api.url + url,
      body: createHash('sha256').update(body).digest('base64url'),
      sub: 'ada',
      jti: call.id,
      exp: expect.any(Number),
    });
    expect(payload.exp! * 1000).toBeLessThanOrEqual(Date.now() + 60_000);
  }
});

test('an intent is rejected as an identity token, even if one secret signs both', async () => {
  const { server, api, testUnsavedTool } = await startWithApi(undefined, {
    env: { SYNCANIX_SIGNING_SECRET: IDENTITY_SECRET },
  });
  await testUnsavedTool({}, {}, { user: 'ada' });
  expect(await checkToken(server, api.received[0].headers['syncanix-intent'] as string)).toEqual(
    matchTokenError('intent'),
  );
});
