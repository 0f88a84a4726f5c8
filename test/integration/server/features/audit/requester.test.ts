import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { joinTeam } from '../../../../support/team.ts';
import { createVisitor } from '../../../../support/visitor.ts';

test('an approver sees who asks, and that user’s other calls of the tool from every browser', async () => {
  const { server, admin } = await startAssistant({ model: false });
  const approver = await joinTeam(server, 'approver');
  const claims = { sub: 'u1', name: 'Account One', email: 'one@example.com' };
  const createBrowser = async (tokenClaims?: object) =>
    createVisitor(server.url, {
      abilities: [createAbility('refund'), createAbility('count')],
      identity: tokenClaims && (await signToken(tokenClaims)),
    });
  const [laptop, phone] = [await createBrowser(claims), await createBrowser(claims)];
  const [otherUser, guest] = [await createBrowser({ sub: 'u2' }), await createBrowser()];

  const confirmedCall = await laptop.run('refund', { amount: 40 });
  await laptop.decide(confirmedCall, 'confirm');
  await laptop.perform(confirmedCall, { state: 'succeeded', result: '"private"' });
  await laptop.run('count');
  await otherUser.run('refund', { amount: 1 });
  await admin.put('/tools/refund', { kind: 'ability', mode: 'staff' });
  const waitingCall = await phone.run('refund', { amount: 41 });
  const laterCall = await laptop.run('refund', { note: 'x'.repeat(3_000) });
  const guestCall = await guest.run('refund', { amount: 2 });

  const readAsApprover = async (path: string) => (await approver.request('GET', path)).body;
  const profile = { name: 'Account One', email: 'one@example.com', isEmailUnverified: false };
  expect(await readAsApprover(`/calls/${waitingCall.id}`)).toMatchObject({ user: 'u1', profile });
  const { items } = await readAsApprover('/calls?brief=true');
  expect(Object.fromEntries(items.map((item) => [item.id, item.profile]))).toEqual({
    [waitingCall.id]: profile,
    [laterCall.id]: profile,
    [guestCall.id]: null,
  });

  const listedFields = { approvedBy: null, createdAt: expect.any(String) };
  expect(await readAsApprover(`/calls/${waitingCall.id}/earlier`)).toEqual({
    items: [
      { id: laterCall.id, state: 'awaiting_staff', args: null, ...listedFields },
      { id: confirmedCall.id, state: 'succeeded', args: { amount: 40 }, ...listedFields },
    ],
    hasMore: false,
  });
  expect((await readAsApprover(`/calls/${guestCall.id}/earlier`)).items).toEqual([]);
  expect((await approver.request('GET', `/calls/${confirmedCall.id}/earlier`)).status).toBe(404);
});
