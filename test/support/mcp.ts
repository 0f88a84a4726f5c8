import type { ServerResponse } from 'node:http';
import { sendJson, type ReceivedRequest } from './http.ts';
import { createId } from './visitor.ts';

export const createMcpTool = (name: string, overrides: object = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  ...overrides,
});

export const createTextResult = (text: string, overrides: object = {}) => ({
  content: [{ type: 'text', text }],
  ...overrides,
});

/**
 * A stateful MCP server of revision 2025-06-18. Pass `handleRequest` to `startBackend`, and replace `list` or `call`
 * to simulate a fault.
 */
export function createMockMcpServer(tools: object[] = [createMcpTool('search')]) {
  const mock = {
    tools,
    sessions: new Set<string>(),
    calls: [] as { session: string; name: string; headers: ReceivedRequest['headers'] }[],
    list: (_cursor?: string): object => ({ tools: mock.tools }),
    /** Returns the result, or undefined if it has written the response itself. */
    call: (_params: any, _request: ReceivedRequest, _response: ServerResponse): object | void =>
      createTextResult('found'),

    handleRequest(request: ReceivedRequest, response: ServerResponse) {
      const session = request.headers['mcp-session-id'] as string;
      if (request.method === 'DELETE')
        return response.writeHead(mock.sessions.delete(session) ? 204 : 404).end();
      if (request.method !== 'POST') return response.writeHead(405).end();
      const { id, method, params } = JSON.parse(request.body);
      const sendResult = (result: object | void) =>
        result && sendJson(response, { jsonrpc: '2.0', id, result });
      if (method === 'initialize') {
        const sessionId = createId();
        mock.sessions.add(sessionId);
        response.setHeader('mcp-session-id', sessionId);
        return sendResult({
          protocolVersion: '2025-06-18',
          capabilities: { tools: {} },
          serverInfo: { name: 'mock', version: '1' },
        });
      }
      if (!mock.sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
      if (id === undefined) return response.writeHead(202).end();
      if (method === 'tools/list') return sendResult(mock.list(params?.cursor));
      mock.calls.push({ session, name: params.name, headers: request.headers });
      return sendResult(mock.call(params, request, response));
    },
  };
  return mock;
}
