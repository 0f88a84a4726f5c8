// Syncanix as an MCP server: the suite's client calls /mcp, which offers HTTP tools on a mock API.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { sendJson, startBackend } from '../support/http.ts';
import { signToken, startTestServer } from '../support/server.ts';
import { SERVER_TOOLS } from './server-tools.ts';
import { runSuite, type ScenarioResult, type SuiteRun } from './suite.ts';

/** The suite sends no token, so this proxy adds one. It changes nothing else, not even `Host`. */
async function startTokenProxy(getTarget: () => { url: string; token: string }) {
  const proxy = createServer((incoming, response) => {
    const { url, token } = getTarget();
    const headers = [...incoming.rawHeaders, 'Authorization', `Bearer ${token}`];
    const outgoing = request(url, { path: incoming.url, method: incoming.method, headers }, (reply) => {
      response.writeHead(reply.statusCode!, reply.rawHeaders).flushHeaders();
      pipeline(reply, response, () => {});
    });
    incoming.pipe(outgoing).on('error', () => response.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    close: () => proxy.close().closeAllConnections(),
  };
}

export async function testServerRole(run: SuiteRun): Promise<ScenarioResult[]> {
  await using cleanup = new AsyncDisposableStack();
  const api = await startBackend(({ url }, response) =>
    url.startsWith('/test_error_handling')
      ? sendJson(response, { message: 'This tool always fails.' }, 500)
      : response.end('This is a simple text response for testing.'),
  );
  cleanup.defer(api.close);
  const proxy = await startTokenProxy(() => ({ url: syncanix.url, token }));
  cleanup.defer(proxy.close);
  const token = await signToken({ sub: 'conformance', aud: `${proxy.url}/mcp` });
  const syncanix = await startTestServer({
    env: { SYNCANIX_PRIVATE_HOSTS: api.host, SYNCANIX_PUBLIC_URL: proxy.url },
  });
  cleanup.defer(syncanix.close);

  await syncanix.admin.patch('/settings', {
    mcp: { enabled: true, authorizationServer: api.url },
    allowedOrigins: [proxy.url],
    limits: { messagesPerVisitorMinute: 600 },
  });
  for (const [name, fields] of Object.entries(SERVER_TOOLS))
    await syncanix.admin.put(`/tools/${name}`, {
      kind: 'http',
      description: `The conformance suite calls ${name}.`,
      request: { method: 'POST', url: `${api.url}/${name}` },
      ...fields,
    });
  return await runSuite(run, ['--url', `${proxy.url}/mcp`]);
}
