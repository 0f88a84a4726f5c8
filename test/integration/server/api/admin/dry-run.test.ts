import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sendJson } from '../../../../support/http.ts';
import { createMockMcpServer } from '../../../../support/mcp.ts';
import { createOpenApiDocument } from '../../../../support/openapi-documents.ts';
import { runCli } from '../../../../support/process.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { waitUntil } from '../../../../support/wait.ts';

/** Two calls of `refund` wait for staff, and one each of `note` and `depot_search` for the visitor. */
async function startWithWaitingCalls() {
  const mcp = createMockMcpServer();
  const context = await startWithApi((request, response) =>
    request.url === '/mcp' ? mcp.handleRequest(request, response) : sendJson(response, {}),
  );
  const { admin, api, saveTool, visit } = context;
  await admin.put('/connections/shop', { type: 'bearer', token: 'first' });
  await saveTool('refund', { method: 'POST', mode: 'staff', connection: 'shop' });
  await saveTool('note', { mode: 'visitor' });
  await admin.put('/mcp-servers/depot', { url: `${api.url}/mcp` });
  await admin.post('/mcp-servers/depot/import', { tools: ['search'] });
  await admin.patch('/tools/depot_search', { mode: 'visitor' });
  for (const tool of ['refund', 'refund', 'note', 'depot_search']) await (await visit()).run(tool);
  const countWaitingCalls = async (): Promise<number> =>
    (await admin.get('/calls')).items.filter(({ state }: any) => state.startsWith('awaiting')).length;
  return { ...context, countWaitingCalls };
}

test.each([
  ['PATCH', '/tools/refund', { request: { method: 'PUT' } }, 2],
  ['PATCH', '/tools/refund', { description: 'Reworded.', enabled: false }, 0],
  ['PATCH', '/tools/note', { permission: 'financial' }, 1],
  ['DELETE', '/tools/refund', undefined, 2],
  ['PUT', '/mcp-servers/depot', { url: '/mcp' }, 1],
  ['DELETE', '/mcp-servers/depot', undefined, 1],
  ['PUT', '/connections/shop', { type: 'bearer', token: 'second' }, 0],
])(
  'a dry run of %s %s %j saves nothing, and counts the calls that the real request cancels',
  async (method, path, body, expected) => {
    const { admin, countWaitingCalls, server } = await startWithWaitingCalls();
    const { version } = server.services.catalog.current;
    expect((await admin.request(method, `${path}?dryRun=true`, body)).body).toEqual({
      dryRun: true,
      cancelledCalls: expected,
    });
    expect([(await server.services.catalog.refresh()).version, await countWaitingCalls()]).toEqual([
      version,
      4,
    ]);

    expect((await admin.request(method, path, body)).status).toBe(200);
    await waitUntil(async () => (await countWaitingCalls()) === 4 - expected);
  },
);

test('a dry run of an import, or of its deletion, counts the calls of its tools', async () => {
  const { admin, api, visit } = await startWithApi();
  const document = JSON.stringify(createOpenApiDocument({ '/refund': { post: { operationId: 'refund' } } }));
  const request = { name: 'shop', document, baseUrl: api.url };
  await admin.post('/openapi', request);
  await (await visit()).run('shop_refund');
  const replies = [
    await admin.post('/openapi', { ...request, dryRun: true }),
    await admin.post('/openapi', { ...request, dryRun: true, baseUrl: `${api.url}/v2` }),
    await admin.delete('/openapi/shop?dryRun=true'),
  ];
  expect(replies.map(({ cancelledCalls }) => cancelledCalls)).toEqual([0, 1, 1]);
  expect((await admin.get('/openapi')).items).toMatchObject([{ baseUrl: api.url, tools: 1 }]);
}, 60_000);

test('apply --dry-run prints the number of calls that the file cancels', async () => {
  const { countWaitingCalls, server } = await startWithWaitingCalls();
  const filePath = join(server.dataDir, 'catalog.yaml');
  writeFileSync(filePath, 'tools: { refund: { connection: null } }');
  const { output } = await runCli(['apply', filePath, '--dry-run', '--data', server.dataDir], server.env);
  expect(output).toContain('This cancels 2 waiting calls.');
  expect(await countWaitingCalls()).toBe(4);
}, 60_000);
