import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createAdminRoutes } from '../../../../../server/api/admin/routes/index.ts';
import { MAX_FAILED_ATTEMPTS } from '../../../../../server/features/team/login-rate-limiter.ts';
import { issueDemoLink, issueSetupLink } from '../../../../../server/features/team/links.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { createAdminClient, startTestServer } from '../../../../support/server.ts';
import { createCookieClient, joinTeam, PASSWORD, getLinkToken } from '../../../../support/team.ts';
import { createVisitor } from '../../../../support/visitor.ts';

const startServer = async (options?: object) => closeAfterTest(await startTestServer(options));
const email = 'owner@example.com';
const getSortedStatuses = (replies: { status: number }[]) => replies.map(({ status }) => status).sort();

test('the setup link creates the first owner once, and its token is not stored', async () => {
  const server = await startServer();
  const browser = createCookieClient(server.url);
  expect((await browser.request('GET', '/session')).body).toEqual({ member: null, needsSetup: true });
  const [link, spareLink] = [await issueSetupLink(server.services), await issueSetupLink(server.services)];
  expect(link).toMatch(new RegExp(`^${server.url}/tools#link=\\w{64}$`));
  const token = getLinkToken(link);
  const stored = await server.services.store.db.selectFrom('links').selectAll().execute();
  expect(JSON.stringify(stored)).not.toContain(token);

  const acceptLink = (answer: object) => browser.request('POST', '/links/accept', { token, ...answer });
  expect((await acceptLink({ email, password: 'short' })).body.error.message).toMatch(
    /^password: Use at least/,
  );
  expect((await acceptLink({ email })).body.error.message).toBe('password: Required');
  expect((await acceptLink({ password: PASSWORD })).body.error.message).toBe('email: Required');
  const accepted = await acceptLink({ email: ' Owner@Example.com ', name: 'Owner', password: PASSWORD });
  expect(accepted.body).toMatchObject({ member: { email, role: 'owner' }, needsSetup: false });
  expect(accepted.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await browser.request('GET', '/settings')).status).toBe(200);

  for (const used of [token, getLinkToken(spareLink)])
    expect((await acceptLink({ token: used, email: 'second@example.com', password: PASSWORD })).status).toBe(
      404,
    );
  expect(await issueSetupLink(server.services)).toBeUndefined();
});

test('two setup links that are accepted concurrently create one owner', async () => {
  const server = await startServer();
  const links = [await issueSetupLink(server.services), await issueSetupLink(server.services)];
  const replies = await Promise.all(
    links.map((link, index) =>
      createCookieClient(server.url).request('POST', '/links/accept', {
        token: getLinkToken(link),
        email: `owner${index}@example.com`,
        password: PASSWORD,
      }),
    ),
  );
  expect(getSortedStatuses(replies)).toEqual([200, 404]);
});

test('each demo link signs in once with no account, and a real owner can still be set up', async () => {
  const server = await startServer();
  for (const link of [await issueDemoLink(server.services), await issueDemoLink(server.services)]) {
    const browser = createCookieClient(server.url);
    const token = getLinkToken(link);
    expect((await browser.request('POST', '/links/inspect', { token })).body.kind).toBe('demo');
    expect((await browser.request('POST', '/links/accept', { token })).body.member.hasPassword).toBe(false);
    expect((await browser.request('GET', '/team/members')).body.items).toHaveLength(1);
    expect((await browser.request('POST', '/links/accept', { token })).status).toBe(404);
  }
  const credentials = { email: 'owner@demo.invalid', password: PASSWORD };
  expect((await createCookieClient(server.url).request('POST', '/session', credentials)).status).toBe(401);
  expect(await issueSetupLink(server.services)).toBeDefined();
});

test('a session survives a restart, and signing out invalidates it on the server', async () => {
  const first = await startServer();
  await joinTeam(first);
  const browser = createCookieClient(first.url);
  const wrongPasswordResponse = await browser.request('POST', '/session', {
    email,
    password: 'not the password',
  });
  const unknown = await browser.request('POST', '/session', { email: 'no@example.com', password: PASSWORD });
  expect([wrongPasswordResponse.status, wrongPasswordResponse.body]).toEqual([401, unknown.body]);
  await browser.request('POST', '/session', { email: email.toUpperCase(), password: PASSWORD });

  await first.stop();
  const second = await startServer({ dataDir: first.dataDir, env: first.env });
  browser.url = second.url;
  expect((await browser.request('GET', '/session')).body.member.email).toBe(email);
  const cookie = [...browser.cookies][0].join('=');
  await browser.request('DELETE', '/session');
  expect([...browser.cookies.keys()]).toEqual([expect.stringMatching(/^syncanix-device-/)]);
  expect((await browser.request('GET', '/settings')).status).toBe(401);
  expect((await browser.request('GET', '/settings', undefined, { cookie })).status).toBe(401);
  expect([...first.logs, ...second.logs].join()).not.toContain(PASSWORD);
});

test('the cookie is Secure when SYNCANIX_PUBLIC_URL is https', async () => {
  const server = await startServer({ env: { SYNCANIX_PUBLIC_URL: 'https://assistant.example.com' } });
  const token = getLinkToken(await issueDemoLink(server.services));
  const { headers } = await createCookieClient(server.url).request('POST', '/links/accept', { token });
  expect(headers.get('set-cookie')).toMatch(/^__Secure-.*; Secure/);
});

test('an anonymous client can reach only the sign-in routes, and an approver only the approval routes', async () => {
  const server = await startServer();
  const [anonymousClient, approver] = [createCookieClient(server.url), await joinTeam(server, 'approver')];
  const publicPaths = /^\/(session|links\/\w+)$/;
  const approverPaths =
    /^\/(calls(\/:id(\/(approve|reject|transcript|earlier))?)?|events|session\/password|statistics\/backlog)$/;
  for (const { method, path } of createAdminRoutes(server.services).filter(
    ({ path }) => !publicPaths.test(path),
  )) {
    expect((await anonymousClient.request(method, path)).status, path).toBe(401);
    if (!approverPaths.test(path)) expect((await approver.request(method, path)).status, path).toBe(403);
  }
  expect((await approver.request('GET', '/calls')).status).toBe(200);
  expect(
    (await anonymousClient.request('POST', '/auth/sign-up/email', { email, password: PASSWORD })).status,
  ).toBe(404);
});

test('a page on another origin can’t use the cookie or sign anyone in, even from the same site', async () => {
  const server = await startServer();
  const owner = await joinTeam(server);
  for (const headers of [
    { 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ]) {
    const replies = [
      await owner.request('PATCH', '/settings', { paused: true }, headers),
      await owner.request('POST', '/session', { email, password: PASSWORD }, headers),
      await owner.request('DELETE', '/session', undefined, headers),
    ];
    expect(replies.map(({ body }) => body.error?.code)).toEqual(Array(3).fill('cross_origin'));
  }
  for (const headers of [{ 'sec-fetch-site': 'same-origin' }, { origin: server.url }])
    expect((await owner.request('PATCH', '/settings', {}, headers)).body.paused).toBe(false);
});

/** On PostgreSQL two servers, which must share their counts. */
async function startPair() {
  const first = await startServer({ env: { SYNCANIX_TRUSTED_PROXIES: 'loopback' } });
  return [first, POSTGRES_URL ? await startServer({ dataDir: first.dataDir, env: first.env }) : first];
}

test('concurrent wrong passwords are rate-limited, without locking out another address', async () => {
  const servers = await startPair();
  await joinTeam(servers[0]);
  const attemptSignIn = (index: number, password: string, address = '203.0.113.1') =>
    createCookieClient(servers[index % 2].url).request(
      'POST',
      '/session',
      { email, password },
      { 'x-forwarded-for': address },
    );
  expect((await attemptSignIn(1, PASSWORD)).status).toBe(200);
  const limit = MAX_FAILED_ATTEMPTS.accountAtAddress;
  const replies = await Promise.all(
    Array.from({ length: limit + 3 }, (_, index) => attemptSignIn(index, 'guess')),
  );
  expect(getSortedStatuses(replies)).toEqual([...Array(limit).fill(401), 429, 429, 429]);
  expect((await attemptSignIn(0, PASSWORD)).body.error.message).toMatch(/Try again in \d+ min/);
  expect((await attemptSignIn(0, PASSWORD, '203.0.113.2')).status).toBe(200);
});

test('wrong admin tokens are rate-limited, without blocking the correct token or a member', async () => {
  const servers = await startPair();
  const owner = await joinTeam(servers[0]);
  for (let index = 0; index < MAX_FAILED_ATTEMPTS.token; index++)
    expect(
      (await createAdminClient(servers[index % 2].url, 'guess').request('GET', '/settings')).status,
    ).toBe(401);
  expect((await servers[0].admin.patch('/settings', { killSwitch: true })).killSwitch).toBe(true);
  expect((await createAdminClient(servers[1].url, 'guess').request('GET', '/settings')).status).toBe(429);
  owner.url = servers[1].url;
  expect((await owner.request('GET', '/settings')).status).toBe(200);
});

const postSession = (client: ReturnType<typeof createCookieClient>, password: string, account = email) =>
  client.request('POST', '/session', { email: account, password });

async function sendWrongPasswords(
  client: ReturnType<typeof createCookieClient>,
  attemptCount: number,
  account = email,
) {
  for (let index = 0; index < attemptCount; index++) await postSession(client, 'guess', account);
}

test('wrong passwords from the owner’s own address don’t lock out a browser that has signed in before', async () => {
  const server = await startServer();
  const owner = await joinTeam(server);
  const anonymousClient = createCookieClient(server.url);
  await sendWrongPasswords(anonymousClient, MAX_FAILED_ATTEMPTS.address);
  expect((await postSession(anonymousClient, PASSWORD)).body.error.message).toContain('syncanix recover');

  const password = 'another long password';
  expect((await owner.request('PUT', '/session/password', { current: PASSWORD, password })).status).toBe(200);
  await owner.request('DELETE', '/session');
  expect((await postSession(owner, password)).status).toBe(200);
});

test('a device cookie has its own limit, applies to one member, and is revoked by a password change', async () => {
  const server = await startServer();
  const [owner, oldBrowser] = [await joinTeam(server), await joinTeam(server)];
  const approver = await joinTeam(server, 'approver');
  await sendWrongPasswords(createCookieClient(server.url), MAX_FAILED_ATTEMPTS.accountAtAddress);
  expect((await postSession(approver, PASSWORD)).status).toBe(429);

  const password = 'another long password';
  await owner.request('PUT', '/session/password', { current: PASSWORD, password });
  expect((await postSession(oldBrowser, password)).status).toBe(429);

  await sendWrongPasswords(owner, MAX_FAILED_ATTEMPTS.client - 1);
  expect((await postSession(owner, 'guess')).status).toBe(401);
  expect((await postSession(owner, password)).status).toBe(429);
});

test('failed attempts on other accounts neither lock out a new browser nor reveal who is a member', async () => {
  const server = await startServer();
  await joinTeam(server);
  const anonymousClient = createCookieClient(server.url);
  await sendWrongPasswords(anonymousClient, MAX_FAILED_ATTEMPTS.address, 'nobody@example.com');
  const [member, unknown] = await Promise.all([
    postSession(anonymousClient, 'guess'),
    postSession(anonymousClient, 'guess', 'other@example.com'),
  ]);
  expect([member.status, member.body.error.message]).toEqual([429, unknown.body.error.message]);
  expect((await postSession(createCookieClient(server.url), PASSWORD)).status).toBe(200);
});

test('widget traffic from the owner’s address does not throttle the console', async () => {
  const server = await startServer();
  await server.admin.patch('/settings', { limits: { requestsPerAddressMinute: 1 } });
  const visitor = createVisitor(server.url);
  await visitor.request('conversations');
  expect((await visitor.request('conversations')).status).toBe(429);

  const owner = await joinTeam(server);
  expect((await owner.request('GET', '/session')).body.member.email).toBe(email);
  await owner.request('DELETE', '/session');
  expect((await postSession(owner, PASSWORD)).status).toBe(200);
  expect((await owner.request('PATCH', '/settings', { killSwitch: true })).status).toBe(200);
});

test('a password change requires the current password, and ends all other sessions', async () => {
  const server = await startServer();
  const [currentBrowser, otherBrowser] = [await joinTeam(server), await joinTeam(server)];
  const password = 'another long password';
  expect(
    (await currentBrowser.request('PUT', '/session/password', { current: 'guess', password })).status,
  ).toBe(400);
  await currentBrowser.request('PUT', '/session/password', { current: PASSWORD, password });
  expect((await currentBrowser.request('GET', '/settings')).status).toBe(200);
  expect((await otherBrowser.request('GET', '/settings')).status).toBe(401);
  expect((await otherBrowser.request('POST', '/session', { email, password: PASSWORD })).status).toBe(401);
  expect((await otherBrowser.request('POST', '/session', { email, password })).status).toBe(200);
});

test('the recover command prints a link that sets a new password, while the server runs', async () => {
  const server = await startServer();
  const oldSession = await joinTeam(server);
  const runRecover = (memberEmail: string) =>
    promisify(execFile)(
      process.execPath,
      ['server/cli/main.ts', 'recover', memberEmail, '--data', server.dataDir],
      {
        env: { ...server.env, SYNCANIX_PUBLIC_URL: server.url },
      },
    );
  await expect(runRecover('no@example.com')).rejects.toThrow(`The team is: ${email} (owner)`);
  const token = getLinkToken(/http\S+/.exec((await runRecover(email)).stdout)![0]);

  const owner = createCookieClient(server.url);
  const password = 'a recovered password';
  expect((await owner.request('POST', '/links/accept', { token, password })).body.member.email).toBe(email);
  expect((await oldSession.request('GET', '/settings')).status).toBe(401);
  expect((await owner.request('POST', '/session', { email, password })).status).toBe(200);
  expect((await owner.request('POST', '/links/accept', { token, password })).status).toBe(404);
});
