import { describe, expect, test } from 'vitest';
import { MCP_REVISIONS } from '../../../../support/mcp-client.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor, type Visitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { CONFIRM, startShop } from './shop.ts';

const ARGS = { note: 'private words' };

const getMcpCalls = (visitor: Visitor): any[] => visitor.view.setup.mcpCalls ?? [];

async function startWithWaitingCall({ revision = MCP_REVISIONS[0], settings = {}, env = {} } = {}) {
  const shop = await startShop(env);
  await shop.admin.patch('/settings', settings);
  const client = await shop.connect({ sub: 'customer' }, { revision });
  const call = await client.call('rename', ARGS);
  const visitAs = async (sub: string) => shop.visit({ identity: await signToken({ sub }) });
  async function expectStillWaiting() {
    expect((await client.getOutcome(call)).state).toBe('awaiting_visitor');
    expect(shop.backend.received).toEqual([]);
  }
  return { ...shop, client, call, visitAs, expectStillWaiting };
}

describe.each(MCP_REVISIONS)('a client without elicitation, on revision %s', (revision) => {
  test('gets a link that discloses no call data and cannot decide the call', async () => {
    const { call, client, server, expectStillWaiting } = await startWithWaitingCall({ revision });
    expect(call).toMatchObject({ state: 'awaiting_visitor', isError: false });
    expect(call.text).toMatch(/^Not run yet.*sign in.*open the assistant.*get-call-outcome/s);
    const page = await fetch(call.link);
    expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    const text = await page.text();
    expect(text).not.toMatch(/private words|customer|rename/i);
    expect(await (await fetch(`${server.url}/mcp/confirm/no/such-call`)).text()).toBe(text);

    for (const answer of ['confirm', 'decline']) {
      const headers = { origin: server.url, authorization: `Bearer ${client.token}` };
      const response = await fetch(call.link, { method: 'POST', headers, body: `answer=${answer}` });
      expect(response.status).toBe(405);
    }
    await expectStillWaiting();
  });

  test('has its call run once when the same user confirms in the widget', async () => {
    const { call, client, backend, visitAs } = await startWithWaitingCall({ revision });
    const visitor = await visitAs('customer');
    expect(visitor.view.events[0].mcpCalls).toMatchObject([
      { id: call.id, via: 'mcp', ask: true, editable: false, args: ARGS },
    ]);
    await Promise.all([visitor.decide(call, 'confirm'), visitor.decide(call, 'confirm')]);
    expect(await client.getOutcome(call)).toMatchObject({
      state: 'succeeded',
      text: expect.stringContaining('/rename'),
    });
    expect(backend.received.map(({ body }) => JSON.parse(body))).toEqual([ARGS]);
    await waitUntil(() => getMcpCalls(visitor)[0].state === 'succeeded');
    expect(JSON.stringify([visitor.view.events, await visitor.decide(call, 'confirm')])).not.toContain(
      '/rename',
    );
  });
});

test('the widget does not get the error reply of a call that it confirmed', async () => {
  const { client, addTool, visitAs } = await startWithWaitingCall();
  await addTool('broken', 'write');
  const call = await client.call('broken');
  const visitor = await visitAs('customer');
  await visitor.decide(call, 'confirm');
  await waitUntil(() => getMcpCalls(visitor).some(({ state }) => state === 'failed'));
  expect((await client.getOutcome(call)).text).toContain('/broken');
  expect(JSON.stringify(visitor.view.events)).not.toContain('/broken');
});

test('a guest, another user and the MCP token can neither see nor decide the call', async () => {
  const { call, client, server, visit, visitAs, expectStillWaiting } = await startWithWaitingCall();
  for (const visitor of [await visit(), await visitAs('other')]) {
    expect(JSON.stringify(visitor.view.events)).not.toContain(call.id);
    for (const answer of ['confirm', 'decline'])
      expect((await visitor.request('decide', { call: call.id, answer })).status).toBe(404);
  }
  const withMcpToken = createVisitor(server.url, { identity: client.token });
  expect((await withMcpToken.request('decide', { call: call.id, answer: 'confirm' })).status).toBe(401);
  await expectStillWaiting();
});

test('the widget can’t edit the call or report it missing, and a declined call never runs', async () => {
  const { call, client, backend, visitAs, expectStillWaiting } = await startWithWaitingCall();
  const visitor = await visitAs('customer');
  const edit = { call: call.id, answer: 'confirm', args: { note: 'other' } };
  expect((await visitor.request('decide', edit)).status).toBe(409);
  await visitor.decide(call, 'missing');
  await expectStillWaiting();
  await visitor.decide(call, 'decline');
  await visitor.decide(call, 'confirm');
  expect((await client.getOutcome(call)).state).toBe('declined');
  expect(backend.received).toEqual([]);
});

test('an open widget is sent the three newest calls, and older ones as those are decided', async () => {
  const { call, client, visitAs } = await startWithWaitingCall();
  const visitor = await visitAs('customer');
  const getIds = () => getMcpCalls(visitor).map(({ id }) => id);
  const ids = [call.id];
  while (ids.length < 4) ids.unshift((await client.call('rename')).id);
  await expect.poll(getIds, { timeout: 20_000 }).toEqual(ids.slice(0, 3));
  await visitor.decide({ id: ids[0] }, 'decline');
  await expect.poll(getIds, { timeout: 20_000 }).toEqual(ids.slice(1));
});

test('policy is evaluated with the claims of the MCP token, not of the widget token', async () => {
  const { connect, addTool, visit, backend } = await startShop();
  await addTool('archive', 'write', { rule: { scopes: ['archive'] } });
  const client = await connect({ sub: 'pro', scope: 'archive' });
  const call = await client.call('archive');
  await (await visit({ identity: await signToken({ sub: 'pro' }) })).decide(call, 'confirm');
  expect((await client.getOutcome(call)).state).toBe('succeeded');
  expect(backend.received).toHaveLength(1);
});

test('the result and the page name the site', async () => {
  const { call } = await startWithWaitingCall({ settings: { allowedOrigins: ['https://shop.example'] } });
  expect(call.text).toMatch(/sign in to https:\/\/shop\.example .*no sign-in.*elicitation/s);
  expect(await (await fetch(call.link)).text()).toContain('<a href="https://shop.example">');
});

test('without a site, the result says so, and a client with elicitation can confirm the call', async () => {
  const env = { SYNCANIX_PUBLIC_URL: 'https://assistant.example' };
  const { call, connect, server } = await startWithWaitingCall({ env });
  expect(call).toMatchObject({ link: undefined, text: expect.stringMatching(/no website.*elicitation/s) });
  expect(await (await fetch(`${server.url}/mcp/confirm/${call.id}`)).text()).toContain(
    'No website is set up',
  );
  const elicitingClient = await connect({ sub: 'customer' }, { elicit: () => CONFIRM });
  expect((await elicitingClient.getOutcome(call)).state).toBe('succeeded');
});
