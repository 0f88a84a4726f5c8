import { expect, test } from 'vitest';
import { commandSchemas } from '../../../../../protocol/wire/commands.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';
import { startShop } from './shop.ts';

const PRIVATE_ARGS = { note: 'private words' };

async function startWithWaitingCalls() {
  const shop = await startShop();
  const chat = await shop.visit({ identity: await signToken({ sub: 'a' }) });
  const chatCall = await chat.run('rename', PRIVATE_ARGS);
  const mcpCall = await (await shop.connect({ sub: 'a' })).call('rename', PRIVATE_ARGS);
  async function expectCallsStillWaiting() {
    for (const { id } of [chatCall, mcpCall])
      expect((await shop.admin.get(`/calls/${id}`)).state).toBe('awaiting_visitor');
    expect(shop.backend.received).toEqual([]);
  }
  return { ...shop, chatCall, mcpCall, expectCallsStillWaiting };
}

test('one user’s token and confirmation link give no access to another user’s call', async () => {
  const { connect, server, chatCall, mcpCall, expectCallsStillWaiting } = await startWithWaitingCalls();
  const other = await connect({ sub: 'b' });
  const ownCall = await other.call('rename');
  expect((await fetch(ownCall.link)).status).toBe(200);

  for (const { id } of [chatCall, mcpCall]) {
    expect((await other.getOutcome({ id })).text).toBe('There is no such call.');
    for (const link of [ownCall.link.replace(ownCall.id, id), `${server.url}/mcp/confirm/${id}/${id}`])
      for (const answer of [{}, { method: 'POST', body: 'answer=confirm' }]) {
        const page = await fetch(link, { headers: { origin: server.url }, ...answer });
        expect(await page.text()).not.toContain(PRIVATE_ARGS.note);
      }
    for (const path of [`/api/calls/${id}`, `/api/calls/${id}/transcript`])
      expect(
        (await fetch(server.url + path, { headers: { authorization: `Bearer ${other.token}` } })).status,
      ).toBe(401);
  }
  await expectCallsStillWaiting();
});

test('no widget command can access another user’s MCP conversation or call', async () => {
  const { server, admin, mcpCall, expectCallsStillWaiting } = await startWithWaitingCalls();
  const { conversation } = await admin.get(`/calls/${mcpCall.id}`);
  const body = {
    call: mcpCall.id,
    answer: 'confirm',
    claimant: createId(),
    after: 0,
    before: 99,
    poll: true,
  };
  for (const state of [{}, { conversation }, { conversation, token: conversation }])
    for (const name of Object.keys(commandSchemas)) {
      const other = createVisitor(server.url, { identity: await signToken({ sub: 'b' }), ...state });
      expect(JSON.stringify((await other.request(name, body)).body), name).not.toContain(PRIVATE_ARGS.note);
    }
  await expectCallsStillWaiting();
});
