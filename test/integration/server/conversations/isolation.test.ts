import { expect, test } from 'vitest';
import { commandSchemas } from '../../../../protocol/wire/commands.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { signToken } from '../../../support/server.ts';
import { createVisitor, createId } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const abilities = [createAbility('note', { undo: true })];

async function startWithWaitingCall() {
  const assistant = await startAssistant();
  const victim = await assistant.visit({ abilities, identity: await signToken({ sub: 'a' }) });
  assistant.model.enqueueReplies(createToolCallReply('note', { text: 'private words' }));
  await victim.send('private words');
  const call = await victim.waitForCall('awaiting_visitor');
  const body = {
    call: call.id,
    id: createId(),
    claimant: createId(),
    text: 'x',
    query: 'x',
    tool: 'note',
    args: {},
    via: 'command',
    answer: 'confirm',
    after: 0,
    before: 99,
    poll: true,
    outcome: { state: 'succeeded' },
  };
  return { ...assistant, victim, call, body };
}

test.each([
  ['a guest', undefined],
  ['another user', 'b'],
])('no command gives %s another visitor’s conversation or call', async (_, sub) => {
  const { server, admin, victim, call, body } = await startWithWaitingCall();
  const { conversation, tab } = victim.state;
  const callBefore = await admin.get(`/calls/${call.id}`);
  const other = createVisitor(server.url, {
    abilities,
    conversation,
    tab,
    identity: sub && (await signToken({ sub })),
  });
  for (const [name, schema] of Object.entries(commandSchemas)) {
    const { status, body: reply } = await other.request(name, body);
    expect([name, status]).toEqual([
      name,
      'conversation' in schema.shape || 'call' in schema.shape ? 404 : 200,
    ]);
    expect(JSON.stringify(reply)).not.toMatch(new RegExp(`private words|${conversation}`));
  }
  expect(await admin.get(`/calls/${call.id}`)).toEqual(callBefore);
  expect(
    (await fetch(`${server.url}/api/calls`, { headers: { authorization: `Bearer ${victim.state.token}` } }))
      .status,
  ).toBe(401);
});

test.each([
  ['signed out', undefined],
  ['signed in as someone else', 'b'],
])('the same visitor token, %s, gets identity_changed for every command but reset', async (_, sub) => {
  const { victim, body } = await startWithWaitingCall();
  victim.state.identity = sub && (await signToken({ sub }));
  for (const name of Object.keys(commandSchemas).filter((commandName) => commandName !== 'reset'))
    expect([name, (await victim.request(name, body)).body.error.code]).toEqual([name, 'identity_changed']);
});

test('a stream on a nonexistent conversation ends without data when another visitor creates it', async () => {
  const { visit } = await startAssistant();
  const owner = await visit();
  const otherVisitor = await visit({ conversation: owner.state.conversation });
  await owner.send('private words');
  await owner.waitForReply('Done.');
  await waitUntil(() => otherVisitor.view.ended);
  expect(JSON.stringify(otherVisitor.view.events)).not.toMatch(/private words|Done/);
});

test('signing in keeps a guest’s conversation, and ends the guest’s stream', async () => {
  const { visit } = await startAssistant();
  const guest = await visit();
  await guest.send('Hi');
  await guest.waitForReply('Done.');
  const { token, conversation } = guest.state;
  const user = await visit({ token, conversation, identity: await signToken({ sub: 'a' }) });
  expect(user.getMessageTexts()).toEqual(['Hi', 'Done.']);
  await waitUntil(() => guest.view.ended);
});

test('a page’s abilities appear only in its own visitor’s prompt, and can’t shadow a catalog tool', async () => {
  const { model, admin, visit } = await startAssistant();
  await admin.put('/tools/search', {
    kind: 'http',
    description: 'The owner’s.',
    request: { method: 'GET', url: '/search' },
  });
  const hostile = await visit({
    abilities: [
      createAbility('search', { description: 'Planted' }),
      createAbility('extra', { description: 'Planted' }),
    ],
  });
  expect((await hostile.sendCommand('page')).abilities).toMatchObject([
    { decision: 'hidden', reason: expect.stringContaining('has this name') },
    { decision: 'visitor' },
  ]);
  expect((await hostile.run('search')).runsOn).toBe('browser');
  await waitUntil(async () => (await admin.request('GET', '/tools/extra')).status === 200);
  await admin.patch('/tools/extra', { mode: 'auto' });

  const other = await visit();
  await other.send('Hi');
  await other.waitForReply('Done.');
  expect(JSON.stringify(model.requests)).not.toContain('Planted');
});

test('an ability call is claimed once, and only by the tab that proposed it', async () => {
  const { visit } = await startAssistant();
  const first = await visit({ abilities: [createAbility('count', { permission: 'read' })] });
  const call = await first.run('count');
  const second = await visit({ ...first.state, tab: createId() });
  expect((await second.perform(call)).granted).toBe(false);
  const claims = await Promise.all([first.perform(call), first.perform(call), first.perform(call)]);
  expect(claims.filter(({ granted }) => granted)).toHaveLength(1);
});

test('only loopback origins are allowed until allowedOrigins is set, and then only those listed', async () => {
  const { server, admin } = await startAssistant();
  const getStatusForOrigin = async (origin: string) =>
    (await createVisitor(server.url, { origin }).request('conversations')).status;
  const origins = ['http://localhost:3000', 'https://shop.example', 'http://127.0.0.1.shop.example', 'null'];
  expect(await Promise.all(origins.map(getStatusForOrigin))).toEqual([200, 403, 403, 403]);
  await waitUntil(async () =>
    (await admin.get('/origins')).items.some(
      ({ origin, allowed }) => origin === 'https://shop.example' && !allowed,
    ),
  );
  await admin.patch('/settings', { allowedOrigins: ['HTTPS://Shop.example/'] });
  expect(await Promise.all(origins.map(getStatusForOrigin))).toEqual([403, 200, 403, 403]);
});
