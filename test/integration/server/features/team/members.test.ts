import { expect, test } from 'vitest';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startTestServer } from '../../../../support/server.ts';
import { createCookieClient, joinTeam, PASSWORD, getLinkToken } from '../../../../support/team.ts';

const startServer = async () => closeAfterTest(await startTestServer());
const acceptInvitation = (server: { url: string }, link: string, email?: string) =>
  createCookieClient(server.url).request('POST', '/links/accept', {
    token: getLinkToken(link),
    email,
    password: PASSWORD,
  });

test('an invitation adds exactly one member, with its role', async () => {
  const server = await startServer();
  const owner = await joinTeam(server);
  const { url, ...invitation } = (await owner.request('POST', '/team/invitations', { role: 'approver' }))
    .body;
  expect((await server.admin.get('/team/invitations')).items).toEqual([invitation]);
  expect((await acceptInvitation(server, url, 'owner@example.com')).status).toBe(409);

  const replies = await Promise.all(
    ['a', 'b'].map((name) => acceptInvitation(server, url, `${name}@example.com`)),
  );
  expect(replies.map(({ body }) => body.member?.role ?? body.error.code).sort()).toEqual([
    'approver',
    'not_found',
  ]);
  expect((await server.admin.get('/team/invitations')).items).toEqual([]);
  expect((await server.admin.get('/team/members')).items).toHaveLength(2);
});

test('an invitation can be restricted to one email address, be revoked, and expire', async () => {
  const server = await startServer();
  const createInvitation = () =>
    server.admin.post('/team/invitations', { role: 'owner', email: 'a@example.com' });
  const [revoked, expired] = [await createInvitation(), await createInvitation()];
  expect((await acceptInvitation(server, revoked.url, 'b@example.com')).body.error.message).toMatch(
    /for a@example.com/,
  );
  await server.admin.delete(`/team/invitations/${revoked.id}`);
  expect((await acceptInvitation(server, revoked.url)).status).toBe(404);
  await server.services.store.db.updateTable('links').set({ expires_at: Date.now() }).execute();
  expect((await acceptInvitation(server, expired.url)).status).toBe(404);
});

test('joining voids the other invitations for that email address, even after the member is removed', async () => {
  const server = await startServer();
  const createInvitation = (email: string | null) =>
    server.admin.post('/team/invitations', { role: 'approver', email });
  const [used, duplicate] = [
    await createInvitation('a@example.com'),
    await createInvitation('a@example.com'),
  ];
  const unrelated = [await createInvitation('b@example.com'), await createInvitation(null)];
  const { member } = (await acceptInvitation(server, used.url)).body;

  const listedIds = (await server.admin.get('/team/invitations')).items.map(({ id }) => id);
  expect(listedIds.toSorted()).toEqual(unrelated.map(({ id }) => id).toSorted());
  expect((await acceptInvitation(server, duplicate.url)).status).toBe(404);
  await server.admin.delete(`/team/members/${member.id}`);
  expect((await acceptInvitation(server, duplicate.url)).status).toBe(404);
});

test('a role change or a removal applies immediately, deletes the member’s invitations, and is audited', async () => {
  const server = await startServer();
  const [owner, other] = [await joinTeam(server), await joinTeam(server, 'owner', 'other@example.com')];
  const { url } = (await other.request('POST', '/team/invitations', { role: 'owner' })).body;
  let eventCount = 0;
  server.services.store.subscribe('team', () => eventCount++);

  await owner.request('PATCH', `/team/members/${other.member.id}`, { role: 'approver' });
  expect((await other.request('GET', '/settings')).status).toBe(403);
  expect((await acceptInvitation(server, url, 'back@example.com')).status).toBe(404);
  await owner.request('DELETE', `/team/members/${other.member.id}`);
  expect((await other.request('GET', '/calls')).status).toBe(401);
  expect(
    (await other.request('POST', '/session', { email: 'other@example.com', password: PASSWORD })).status,
  ).toBe(401);

  expect(eventCount).toBe(2);
  expect((await server.admin.get('/audit?actor=owner@example.com')).items).toMatchObject([
    { collection: 'team', name: 'other@example.com', before: { role: 'approver' }, after: null },
    { name: 'other@example.com', before: { role: 'owner' }, after: { role: 'approver' } },
    { name: 'owner@example.com', before: null, after: { role: 'owner', invitedBy: 'admin token' } },
  ]);
});

test('concurrent removals of two owners leave one, who can’t be demoted', async () => {
  const server = await startServer();
  const owners = [await joinTeam(server), await joinTeam(server, 'owner', 'other@example.com')];
  const replies = await Promise.all(
    owners.map(({ member }) => server.admin.request('DELETE', `/team/members/${member.id}`)),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  const [last] = (await server.admin.get('/team/members')).items;
  const demoted = await server.admin.request('PATCH', `/team/members/${last.id}`, { role: 'approver' });
  expect(demoted.body.error.message).toMatch(/last owner/);
});
