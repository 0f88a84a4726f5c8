import { expect, test } from 'vitest';
import { MAX_UNANSWERED_PER_DAY } from '../../../../server/conversations/ledger/staff-queue.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { listNames } from '../../../support/costly-inputs.ts';
import { signToken } from '../../../support/server.ts';
import { createVisitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

async function startServer() {
  const assistant = await startAssistant({ model: false, env: { SYNCANIX_TRUSTED_PROXIES: 'loopback' } });
  const abilities = [createAbility('refund', { permission: 'financial' })];
  const createClient = (options = {}) =>
    createVisitor(assistant.server.url, { address: '192.0.2.1', abilities, ...options });
  return { ...assistant, createClient };
}

test('at most 20 calls from the guests of one address await staff, across visitor tokens', async () => {
  const { admin, createClient } = await startServer();
  const proposed = await Promise.all(Array.from({ length: 30 }, () => createClient().run('refund')));
  const waiting = proposed.filter(({ state }) => state === 'awaiting_staff');
  expect(waiting).toHaveLength(20);
  expect(proposed.filter(({ reason }) => reason === 'staff_queue_full')).toHaveLength(10);

  for (const clientOptions of [{ address: '192.0.2.2' }, { identity: await signToken({ sub: '7' }) }])
    expect((await createClient(clientOptions).run('refund')).state).toBe('awaiting_staff');
  await admin.post(`/calls/${waiting[0].id}/reject`);
  expect((await createClient().run('refund')).state).toBe('awaiting_staff');
});

test('withdrawn requests count against MAX_UNANSWERED_PER_DAY, and decided ones do not', async () => {
  const { admin, createClient } = await startServer();
  await admin.post(`/calls/${(await createClient().run('refund')).id}/reject`);
  for (let count = 0; count < MAX_UNANSWERED_PER_DAY; count++) {
    const visitor = createClient();
    expect((await visitor.decide(await visitor.run('refund'), 'withdraw')).state).toBe('cancelled');
  }
  expect(await createClient().run('refund')).toMatchObject({ state: 'denied', reason: 'staff_queue_full' });
});

test('discovered abilities are limited per requester, and a flood evicts no other requester’s', async () => {
  const { server, admin, createClient } = await startServer();
  async function reportAbilities(address: string, prefix: string, count: number) {
    const abilities = listNames(count).map((name) => createAbility(prefix + name));
    await createClient({ address, abilities }).sendCommand('page');
  }
  const listDiscoveredNames = async () => [...(await server.services.discoveryLog.listAbilities()).keys()];
  const waitForName = (name: string) => waitUntil(async () => (await listDiscoveredNames()).includes(name));
  await reportAbilities('192.0.2.1', 'real_', 30);
  await waitForName('real_n0');

  for (const prefix of ['a', 'b']) {
    await reportAbilities('192.0.2.2', prefix, 128);
    await waitForName(`${prefix}n0`);
  }
  await reportAbilities('192.0.2.2', 'over_', 128);
  for (const [index, prefix] of ['c', 'd', 'e'].entries()) {
    await reportAbilities(`192.0.2.${3 + index}`, prefix, 128);
    await waitForName(`${prefix}n0`);
  }
  await reportAbilities('192.0.2.1', 'later_', 1);
  await waitForName('later_n0');

  const names = await listDiscoveredNames();
  expect(names.filter((name) => /^(real|over)_/.test(name)).sort()).toEqual(
    listNames(30)
      .map((name) => `real_${name}`)
      .sort(),
  );
  expect((await admin.get('/tools')).total).toBe(500);
});
