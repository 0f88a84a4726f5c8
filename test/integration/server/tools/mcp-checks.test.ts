import { expect, test } from 'vitest';
import { checkDueMcpServers } from '../../../../server/features/mcp-import/scheduled-checks.ts';
import { createMcpTool, createMockMcpServer } from '../../../support/mcp.ts';
import { startWithApi } from '../../../support/tools.ts';

const DESTRUCTIVE = { annotations: { destructiveHint: true } };

async function startWithImportedTools(names: string[]) {
  const mcp = createMockMcpServer(names.map((name) => createMcpTool(name)));
  const assistant = await startWithApi(mcp.handleRequest);
  const { admin, api, server } = assistant;
  const { services } = server;
  await admin.put('/mcp-servers/depot', { url: api.url });
  await admin.post('/mcp-servers/depot/import', { tools: names });
  return {
    ...assistant,
    mcp,
    services,
    /** Makes the check due, and runs the job as three Syncanix servers would. */
    async runCheck() {
      await services.store.db.updateTable('mcp_checks').set({ next_at: 0 }).execute();
      await Promise.all([1, 2, 3].map(() => checkDueMcpServers(services)));
    },
    listAlerts: async () =>
      (await admin.get('/alerts')).items.map(({ kind, message }) => `${kind}: ${message}`),
  };
}

test('a scheduled check runs once, writes only changes, and disables a tool that became destructive', async () => {
  const { admin, api, mcp, services, runCheck, listAlerts, visit } = await startWithImportedTools(['search']);
  const countListings = () => api.received.filter(({ body }) => body.includes('tools/list')).length;
  await admin.patch('/tools/depot_search', { mode: 'auto' });
  const { version } = services.catalog.current;
  await checkDueMcpServers(services);
  await runCheck();
  expect([countListings(), services.catalog.current.version, await listAlerts()]).toEqual([2, version, []]);

  const [acceptedTools, changedTools] = [mcp.tools, [createMcpTool('search', DESTRUCTIVE)]];
  for (const tools of [changedTools, acceptedTools, changedTools]) {
    mcp.tools = tools;
    await runCheck();
    expect((await admin.get('/tools/depot_search')).enabled).toBe(false);
    expect(await listAlerts()).toEqual([expect.stringMatching(/^mcp_tools: .*depot_search/)]);
  }
  expect(await admin.get('/tools/depot_search')).toMatchObject({ enabled: false, change: DESTRUCTIVE });
  expect(await admin.post('/tools/depot_search/accept')).toMatchObject({
    enabled: true,
    permission: 'delete',
  });
  expect((await (await visit()).run('depot_search')).state).toBe('awaiting_visitor');
  expect(await listAlerts()).toEqual([]);
});

test('an outage removes no tool, and is reported with its cause', async () => {
  const { admin, mcp, runCheck, listAlerts } = await startWithImportedTools(['search']);
  mcp.list = (cursor) => (cursor ? { tools: 'none' } : { tools: [], nextCursor: 'next' });
  await runCheck();
  expect(await admin.get('/mcp-servers/depot/check')).toMatchObject({
    checkedAt: expect.any(String),
    error: expect.stringContaining('format'),
  });
  expect(await listAlerts()).toEqual([]);
  await runCheck();
  expect(await listAlerts()).toEqual([expect.stringMatching(/^mcp_check: .*depot/)]);
  expect((await admin.get('/tools/depot_search')).enabled).toBe(true);

  mcp.list = () => ({ tools: mcp.tools });
  await runCheck();
  expect([(await admin.get('/mcp-servers/depot/check')).error, await listAlerts()]).toEqual([null, []]);
});

test('a removed tool can’t be enabled, and returns enabled unless the owner disabled it meanwhile', async () => {
  const { admin, mcp, runCheck, listAlerts } = await startWithImportedTools(['a', 'b', 'c']);
  const { tools } = mcp;
  mcp.tools = tools.slice(1);
  await runCheck();
  await admin.delete('/alerts/mcp_tools');
  await runCheck();
  expect(await listAlerts()).toEqual([]);
  mcp.tools = [];
  await runCheck();
  expect(await listAlerts()).toEqual([expect.stringContaining('depot_a, depot_b, depot_c')]);
  await expect(admin.patch('/tools/depot_a', { enabled: true })).rejects.toThrow(/409.*no longer offers/);
  await expect(admin.post('/bulk', { names: ['depot_a'], action: 'enable' })).rejects.toThrow(/409/);

  await admin.patch('/tools/depot_b', { enabled: false });
  await admin.post('/bulk', { names: ['depot_c'], action: 'disable' });
  mcp.tools = tools;
  expect((await admin.post('/mcp-servers/depot/refresh')).restored).toHaveLength(3);
  expect((await admin.get('/tools?enabled=true')).items).toMatchObject([{ name: 'depot_a' }]);
});

test('recording the annotations of older tools keeps a chosen permission and a waiting call', async () => {
  const { admin, mcp, services, runCheck, visit } = await startWithImportedTools(['chosen', 'imported']);
  await services.catalog.change('test', (draft) => {
    for (const [name, { annotations: _, ...tool }] of draft.base.tools as Map<string, any>)
      draft.put('tools', name, tool);
  });
  await admin.patch('/tools/depot_chosen', { permission: 'sensitive' });
  const visitor = await visit();
  const call = await visitor.run('depot_chosen');
  mcp.tools = ['chosen', 'imported'].map((name) => createMcpTool(name, DESTRUCTIVE));
  await runCheck();
  expect((await admin.get('/tools')).items).toMatchObject([
    { enabled: true, permission: 'sensitive', ...DESTRUCTIVE },
    { enabled: false, change: DESTRUCTIVE },
  ]);
  await visitor.decide(call, 'confirm');
  await expect.poll(() => mcp.calls).toHaveLength(1);
});
