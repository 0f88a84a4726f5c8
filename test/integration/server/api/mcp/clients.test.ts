import { describe, expect, test } from 'vitest';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { MCP_REVISIONS } from '../../../../support/mcp-client.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { startTestServer } from '../../../../support/server.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { CONFIRM, startShop } from './shop.ts';

describe.each(MCP_REVISIONS)('the official client on revision %s', (revision) => {
  test('each user has their own tool list and identity, and cannot read another user’s calls', async () => {
    const { connect, admin, backend } = await startShop();
    const customer = await connect({ sub: 'customer' }, { revision });
    const proClient = await connect({ sub: 'pro', scope: 'refunds' }, { revision });
    expect(proClient.client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(await customer.listToolNames()).toEqual(['orders', 'rename', 'get-call-outcome']);
    expect(await proClient.listToolNames()).toEqual(['orders', 'refund', 'rename', 'get-call-outcome']);

    const [first, second] = [await customer.call('orders'), await proClient.call('orders')];
    expect([first.text, second.text]).toEqual([
      '{"url":"/orders?customer=customer"}',
      '{"url":"/orders?customer=pro"}',
    ]);
    expect(await customer.getOutcome(first)).toEqual(first);
    expect(await customer.getOutcome(second)).toMatchObject({
      isError: true,
      text: 'There is no such call.',
    });
    await expect(customer.call('refund')).rejects.toMatchObject({ requiredScope: 'refunds' });
    expect(backend.received).toHaveLength(2);
    expect(JSON.stringify(backend.received)).not.toContain(proClient.token);
    expect((await admin.get('/audit?user=pro')).items).toMatchObject([{ tool: 'orders', via: 'mcp' }]);
  });

  test('the elicitation shows every argument, and a confirmed call runs once', async () => {
    const { connect, backend } = await startShop();
    const elicitedMessages: string[] = [];
    const elicit = ({ message }) => {
      elicitedMessages.push(message);
      expect(backend.received).toEqual([]);
      return CONFIRM;
    };
    const user = await connect({ sub: 'customer' }, { revision, elicit });
    const args = { order_id: 7, note: 'a\nOrder ID: 8\u202e' };
    const call = await user.call('rename', args);
    expect(elicitedMessages).toEqual([
      'Rename: do you want this to run? It makes a change.\nOrder ID: 7\nNote: a↵Order ID: 8[U+202E]',
    ]);
    expect(call).toMatchObject({ state: 'succeeded', isError: false });
    expect(await user.getOutcome(call)).toEqual(call);
    expect(backend.received.map(({ body }) => JSON.parse(body))).toEqual([args]);
  });

  test('a call runs only if it is confirmed and policy still allows it', async () => {
    const { connect, admin, backend } = await startShop();
    const responses = [
      () => ({ action: 'decline' }),
      () => ({ action: 'cancel' }),
      () => ({ action: 'accept', content: { confirm: false } }),
      () =>
        admin
          .patch('/tools/rename', { request: { method: 'POST', url: `${backend.url}/other` } })
          .then(() => CONFIRM),
      () => admin.patch('/settings', { paused: true }).then(() => CONFIRM),
    ];
    const user = await connect({ sub: 'customer' }, { revision, elicit: () => responses.shift()!() });
    for (const state of ['declined', 'declined', 'declined', 'cancelled', 'denied'])
      expect(await user.call('rename')).toMatchObject({ state, isError: true });
    expect(backend.received).toEqual([]);
  });

  test('a call waits for staff, and its outcome can be fetched later without running it again', async () => {
    const { connect, admin, backend } = await startShop();
    const claims = { sub: 'pro', scope: 'refunds' };
    const user = await connect(claims, { revision, elicit: () => CONFIRM });
    const [approved, rejected] = [await user.call('refund'), await user.call('refund')];
    expect(approved).toMatchObject({ state: 'awaiting_staff', isError: false, link: undefined });
    expect(backend.received).toEqual([]);
    await admin.post(`/calls/${approved.id}/approve`);
    await admin.post(`/calls/${rejected.id}/reject`, { note: 'Asked twice' });

    const laterClient = await connect(claims, { revision });
    expect((await laterClient.getOutcome(approved)).text).toBe('{"url":"/refund?customer=pro"}');
    expect((await laterClient.getOutcome(rejected)).text).toMatch(/Not run.*Asked twice/s);
    expect(backend.received).toHaveLength(1);
  });

  test('tool failures, invalid arguments and the rate limit are returned as error results', async () => {
    const { connect, admin, addTool } = await startShop();
    await addTool('broken', 'read');
    await admin.patch('/settings', { limits: { messagesPerVisitorMinute: 3 } });
    const user = await connect({ sub: 'customer' }, { revision });
    expect(await user.call('broken')).toMatchObject({ state: 'failed', isError: true });
    const matchErrorResult = (text: RegExp) => ({ isError: true, text: expect.stringMatching(text) });
    expect(await user.call('orders', { order_id: 'x' })).toMatchObject(matchErrorResult(/order_id/));
    expect(await user.call('orders', { note: 'x'.repeat(70_000) })).toMatchObject(
      matchErrorResult(/Longer than/),
    );
    expect(await user.getOutcome({ id: '\0' })).toMatchObject(matchErrorResult(/no such call/));
    await expect(user.call('nothing')).rejects.toThrow('There is no such tool.');
    expect(await user.call('orders')).toMatchObject(matchErrorResult(/More than 3 messages/));
  });

  test.runIf(POSTGRES_URL)('consecutive requests may be served by different servers', async () => {
    const { connect, server, backend } = await startShop();
    const env = { ...server.env, SYNCANIX_PUBLIC_URL: server.url };
    const other = closeAfterTest(await startTestServer({ dataDir: server.dataDir, env }));
    let requestCount = 0;
    const alternatingFetch: typeof fetch = (_, init) =>
      fetch(`${(init?.method === 'POST' && requestCount++ % 2 ? other : server).url}/mcp`, init);
    const user = await connect(
      { sub: 'customer' },
      { revision, elicit: () => CONFIRM, fetch: alternatingFetch },
    );
    expect((await user.call('rename')).state).toBe('succeeded');
    expect(backend.received).toHaveLength(1);
  });

  test('a replayed confirmation runs nothing, for any user, even after an erasure', async () => {
    const { connect, server, admin, backend } = await startShop();
    const sentRequests: RequestInit[] = [];
    const recordingFetch: typeof fetch = (url, init) => {
      sentRequests.push(init!);
      return fetch(url, init);
    };
    const user = await connect(
      { sub: 'customer' },
      { revision, elicit: () => CONFIRM, fetch: recordingFetch },
    );
    const completedCall = await user.call('rename', { order_id: 7 });
    const confirmationRequest = sentRequests.find(({ body }) => String(body).includes('"accept"'))!;
    const replayConfirmation = async (edit = (body: string) => body, token = user.token) => {
      const headers = new Headers(confirmationRequest.headers);
      headers.set('authorization', `Bearer ${token}`);
      return (
        await fetch(`${server.url}/mcp`, {
          method: 'POST',
          headers,
          body: edit(String(confirmationRequest.body)),
        })
      ).text();
    };
    await replayConfirmation();

    const waitingCall = await (await connect({ sub: 'customer' })).call('rename', { order_id: 7 });
    const retargetBody = (body: string) => body.replaceAll(completedCall.id, waitingCall.id);
    expect(await replayConfirmation(retargetBody, (await connect({ sub: 'other' })).token)).toContain(
      'no such call',
    );
    if (revision === MCP_REVISIONS[0])
      expect(
        await replayConfirmation((body) => retargetBody(body).replace('"order_id":7', '"order_id":8')),
      ).toContain('not the call');
    expect((await admin.get(`/calls/${waitingCall.id}`)).state).toBe('awaiting_visitor');

    await admin.delete('/visitor-data?user=customer');
    expect(await replayConfirmation()).toContain('no such call');
    expect(backend.received).toHaveLength(1);
    expect((await user.call('orders')).state).toBe('succeeded');
  });
});

test('disabling the surface denies calls awaiting the user, and holds calls awaiting staff', async () => {
  const { connect, admin, backend } = await startShop();
  const user = await connect({ sub: 'pro', scope: 'refunds' });
  const [awaitingUser, awaitingStaff] = [await user.call('rename'), await user.call('refund')];
  await admin.patch('/settings', { mcp: { enabled: false } });
  expect((await admin.request('POST', `/calls/${awaitingStaff.id}/approve`)).status).toBe(409);
  await waitUntil(async () => (await admin.get(`/calls/${awaitingUser.id}`)).reason === 'mcp_off');
  await waitUntil(async () => (await admin.get(`/calls/${awaitingStaff.id}`)).hold === 'mcp_off');
  expect(backend.received).toEqual([]);
});

test('concurrent tokens of one user are each evaluated with their own scopes', async () => {
  const { connect, addTool, backend } = await startShop();
  await addTool('report', 'read', { rule: { scopes: ['reports'] } });
  const [scopedClient, unscopedClient] = [
    await connect({ sub: 'pro', scope: 'reports' }),
    await connect({ sub: 'pro' }),
  ];
  const calls = await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      (index % 2 ? unscopedClient : scopedClient).call('report').catch((error) => error),
    ),
  );
  expect(calls.map(({ state, requiredScope }) => state ?? requiredScope)).toEqual(
    Array(10).fill(['succeeded', 'reports']).flat(),
  );
  expect(backend.received).toHaveLength(10);
});
