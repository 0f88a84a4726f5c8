import { expect, test } from 'vitest';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { connectMcp } from '../../../../support/mcp-client.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { CONFIRM, startShop } from './shop.ts';

test('a request that exceeds the user’s 64 wait slots returns the running state immediately', async () => {
  const release = Promise.withResolvers<void>();
  const { admin, server, saveTool } = await startWithApi((_, response) =>
    release.promise.then(() => response.end('done')),
  );
  await saveTool('slow');
  await admin.patch('/settings', { mcp: { enabled: true, authorizationServer: 'https://id.example.com' } });
  const client = closeAfterTest(await connectMcp(server, { sub: 'a' }));
  const first = client.call('slow');
  const call = await waitUntil(async () => (await admin.get('/audit?user=a')).items[0]);
  const request = { name: 'get-call-outcome', arguments: { call: call.id } };
  const padded = await client.client.callTool({ ...request, _meta: { padding: 'x'.repeat(130_000) } });
  expect(padded._meta?.['syncanix/call']).toMatchObject({ state: 'running' });
  const states: string[] = [];
  const waits = Array.from({ length: 70 }, async () => states.push((await client.getOutcome(call)).state));
  await waitUntil(() => states.length === 7);
  release.resolve();
  await Promise.all([first, ...waits]);
  expect(states).toEqual([...Array(7).fill('running'), ...Array(63).fill('succeeded')]);
});

test('a large catalog is paginated, and excessive tools/list requests are rate-limited per user', async () => {
  const { connect, addTool } = await startShop();
  const inputSchema = { type: 'object', properties: { note: { enum: ['x'.repeat(55_000)] } } };
  const names = Array.from({ length: 25 }, (_, index) => `large_${index}`);
  for (const name of names) await addTool(name, 'write', { parameters: undefined, inputSchema });
  const client = await connect({ sub: 'a' });
  const requestFirstPage = () => client.client.request({ method: 'tools/list' });
  const { tools, nextCursor } = await requestFirstPage();
  expect([tools.length, typeof nextCursor]).toEqual([20, 'string']);
  expect((await client.listToolNames()).sort()).toEqual(
    [...names, 'orders', 'rename', 'get-call-outcome'].sort(),
  );

  const listRequests = Array.from({ length: 30 }, requestFirstPage);
  await expect(Promise.all(listRequests)).rejects.toThrow('Too much work from this client');
  expect((await (await connect({ sub: 'b' })).call('orders')).state).toBe('succeeded');
  await Promise.allSettled(listRequests);
});

test('arguments whose labelled rows exceed the length limit are shown as JSON', async () => {
  const { connect, addTool } = await startShop();
  await addTool('annotate', 'write', { parameters: [{ name: 'data', type: 'object' }] });
  const messages: string[] = [];
  const elicit = ({ message }) => {
    messages.push(message);
    return CONFIRM;
  };
  const client = await connect({ sub: 'a' }, { elicit });
  const args = { data: { ['k'.repeat(30_000)]: Array(15_000).fill(0) } };
  expect((await client.call('annotate', args)).state).toBe('succeeded');
  expect(messages.map((message) => message.split('\n')[1])).toEqual([`Arguments: ${JSON.stringify(args)}`]);
});
