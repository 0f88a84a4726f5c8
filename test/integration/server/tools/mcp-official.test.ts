import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { startAssistant } from '../../../support/assistant.ts';
import { startWithApi } from '../../../support/tools.ts';

test.each([
  ['streamableHttp', '/mcp'],
  ['sse', '/sse'],
])('the reference server’s tools are imported and called over %s', async (transport, path) => {
  const child = fork('node_modules/@modelcontextprotocol/server-everything/dist/index.js', [transport], {
    execArgv: ['--import', './test/support/loopback-only.mjs'],
    env: {},
    stdio: 'ignore',
  });
  onTestFinished(() => void child.kill());
  const [{ address, port }] = await once(child, 'message');
  expect(address).toBe('127.0.0.1');
  const { admin } = await startAssistant({ env: { SYNCANIX_PRIVATE_HOSTS: `${address}:${port}` } });
  await admin.put('/mcp-servers/all', { url: `http://${address}:${port}${path}` });
  const { items } = await admin.get('/mcp-servers/all/tools');
  expect(items.filter(({ problem }) => problem)).toMatchObject([
    { problem: expect.stringContaining('task') },
  ]);
  const tools = items.flatMap(({ name, problem }) => (problem ? [] : name));
  expect((await admin.post('/mcp-servers/all/import', { tools })).added.length).toBeGreaterThan(10);

  const callTool = async (name: string, args = {}) =>
    (await admin.post(`/tools/all_${name}/test`, { args })).modelSees;
  expect(await callTool('echo', { message: 'Labas' })).toBe('Echo: Labas');
  expect(await callTool('get_sum', { a: 2, b: 3 })).toContain('5');
  expect(JSON.parse(await callTool('get_structured_content', { location: 'Chicago' }))).toHaveProperty(
    'temperature',
  );
  expect(await callTool('get_tiny_image')).toContain('[A file (image/png)');
  expect((await admin.post('/mcp-servers/all/refresh')).changed).toEqual([]);
});

test('a server of the current revision receives requests in that revision', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'depot', version: '1' });
    const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
    server.registerTool('where', { inputSchema }, ({ region }) => ({
      content: [{ type: 'text', text: region }],
    }));
    return server;
  });
  const { admin, api } = await startWithApi(async ({ method, headers, body }, response) => {
    const mcpResponse = await handler.fetch(new Request(api.url, { method, headers: headers as any, body }));
    response
      .writeHead(mcpResponse.status, Object.fromEntries(mcpResponse.headers))
      .end(await mcpResponse.text());
  });
  await admin.put('/mcp-servers/depot', { url: api.url });
  await admin.post('/mcp-servers/depot/import', { tools: ['where'] });
  expect(await admin.post('/tools/depot_where/test', { args: { region: 'north' } })).toMatchObject({
    modelSees: 'north',
    request: { headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-param-region': 'north' } },
  });
});
