// `sendMcp` is the code of both the server and the worker. Here its channel answers in memory.
import { describe, expect, test } from 'vitest';
import { listMcpTools } from '../../../../server/features/mcp-import/list.ts';
import { sendMcp } from '../../../../tool-runtime/mcp/send.ts';
import { createMcpSessionPool } from '../../../../tool-runtime/mcp/session-pool.ts';
import { DeliveryError, type RequestChannel } from '../../../../tool-runtime/relay/channel.ts';
import { createMcpTool, createTextResult } from '../../../support/mcp.ts';

const URL = 'https://mcp.example.com/mcp';
const NULL_ID_ERROR = { jsonrpc: '2.0', id: null, error: { code: -32600, message: 'Invalid request' } };
const EVENT_STREAM = { headers: { 'content-type': 'text/event-stream' } };
const SERVER_INFO = { capabilities: { tools: {} }, serverInfo: { name: 'mock', version: '1' } };

/** Returns a response, or the result of a JSON-RPC reply. */
type Handlers = Record<string, (params: any, id: unknown) => object>;

const createStatus = (status: number) => () => new Response(null, { status });
const formatEvent = (message: object) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;
const createError = (code: number) => (_: unknown, id: unknown) =>
  Response.json({ jsonrpc: '2.0', id, error: { code, message: 'Rejected' } });

/** A server of revision 2025-06-18. `overrides` are by JSON-RPC method, or `GET`. */
function createServer(overrides: Handlers) {
  const methods: string[] = [];
  const handlers: Handlers = {
    'server/discover': createStatus(400),
    initialize: () => ({ protocolVersion: '2025-06-18', ...SERVER_INFO }),
    'tools/list': () => ({ tools: [createMcpTool('search')] }),
    'tools/call': () => createTextResult('found'),
    GET: createStatus(405),
    ...overrides,
  };
  const channel: RequestChannel = {
    secrets: [],
    isStillAllowed: async () => true,
    async fetch(_url, init) {
      const { id, method = init.method, params } = JSON.parse(String(init.body ?? '{}'));
      methods.push(method);
      const result = (handlers[method] ?? createStatus(202))(params, id);
      return result instanceof Response ? result : Response.json({ jsonrpc: '2.0', id, result });
    },
  };
  return { channel, countCalls: () => methods.filter((method) => method === 'tools/call').length };
}

/** A server of the SSE transport, which answers a POST to `URL` with `status`. */
function createSseServer(status: number, overrides: Handlers = {}) {
  const server = createServer(overrides);
  let sendText: (text: string) => void;
  const channel: RequestChannel = {
    ...server.channel,
    async fetch(url, init) {
      if (init.method === 'GET') {
        const stream = new ReadableStream({
          start(controller) {
            sendText = (text) => controller.enqueue(new TextEncoder().encode(text));
            sendText('event: endpoint\ndata: /messages\n\n');
          },
        });
        return new Response(stream, EVENT_STREAM);
      }
      if (url === URL) return createStatus(status)();
      const response = await server.channel.fetch(url, init);
      if (response.status !== 200) return response;
      sendText(formatEvent(await response.json()));
      return createStatus(202)();
    },
  };
  return { ...server, channel };
}

function callTool({ channel }: { channel: RequestChannel }) {
  const request = {
    url: URL,
    name: 'search',
    args: {},
    inputSchema: {},
    output: [],
    headers: {},
    session: '',
  };
  const sessionPool = createMcpSessionPool(AbortSignal.abort());
  return sendMcp({ kind: 'mcp', ...request, timeoutMs: 60_000, readOnly: false }, channel, sessionPool);
}

const listTools = (overrides: Handlers) => listMcpTools(URL, createServer(overrides).channel);

async function expectWorkingServer(server: ReturnType<typeof createServer>) {
  expect(await listMcpTools(URL, server.channel)).toMatchObject({
    tools: [{ name: 'search' }],
    warnings: [],
  });
  expect(await callTool(server)).toEqual({ state: 'succeeded', result: 'found' });
  expect(server.countCalls()).toBe(1);
}

describe('an older server', () => {
  test.each<[unknown, Handlers[string]]>([
    ...[202, 204, 403, 404, 500, 501].map((status): [number, Handlers[string]] => [
      status,
      createStatus(status),
    ]),
    ['id: null', () => Response.json(NULL_ID_ERROR)],
    ['id: null in a stream', () => new Response(formatEvent(NULL_ID_ERROR), EVENT_STREAM)],
    ['text', () => new Response('Unknown method')],
    [
      'a CORS failure',
      () => {
        throw new DeliveryError('No answer.', { unsent: false, final: false });
      },
    ],
  ])('may answer the probe with %s', async (_, answerProbe) => {
    await expectWorkingServer(createServer({ 'server/discover': answerProbe }));
  });

  test.each([400, 404, 405])('gets the SSE transport if it answers the POST with %i', async (status) => {
    await expectWorkingServer(createSseServer(status));
  });

  test.each([400, 403, 404, 405, 500])('never gets a call again that it answered with %i', async (status) => {
    const overrides = { 'tools/call': createStatus(status) };
    const [server, sseServer] = [createServer(overrides), createSseServer(405, overrides)];
    for (const failingServer of [server, sseServer]) {
      expect(await callTool(failingServer)).toEqual({ state: 'failed', facts: { httpStatus: status } });
      expect(failingServer.countCalls()).toBe(1);
    }
  });
});

describe('a failure', () => {
  test.each<[string, Handlers]>([
    ['503', { 'server/discover': createStatus(503), initialize: createStatus(400) }],
    ['403', { 'server/discover': createStatus(403), initialize: createError(-32601) }],
    ['401', { 'server/discover': createStatus(401) }],
    ['401', { initialize: createStatus(405), GET: createStatus(401) }],
    ['404', { initialize: createStatus(404) }],
    ['may not be an MCP endpoint', { initialize: () => new Response('<p>Home</p>') }],
    ['without a valid reply', { 'tools/list': () => new Response(formatEvent(NULL_ID_ERROR), EVENT_STREAM) }],
    ['format', { 'tools/list': () => ({ tools: [], nextCursor: 2 }) }],
  ])('of a listing names its cause: %s', async (cause, overrides) => {
    await expect(listTools(overrides)).rejects.toThrow(cause);
  });

  test('to reply makes a write unknown, without waiting for the timeout', async () => {
    const outcome = await callTool(createServer({ 'tools/call': createStatus(202) }));
    expect(outcome).toEqual({ state: 'unknown', result: expect.stringContaining('without a valid reply') });
  });

  test('for a missing scope is a 403', async () => {
    const headers = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="write"' };
    const server = createServer({ 'tools/call': () => new Response(null, { status: 403, headers }) });
    expect(await callTool(server)).toEqual({ state: 'failed', facts: { httpStatus: 403 } });
  });
});

const modernResult = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
const modernServer = {
  'server/discover': () => ({ ...modernResult, supportedVersions: ['2026-07-28'], ...SERVER_INFO }),
};

describe('a server of the current revision that omits resultType', () => {
  test('is listed and called', async () => {
    await expectWorkingServer(createServer(modernServer));
  });

  test.each([{}, { content: [], requestState: 'state' }])(
    'makes a write unknown with the result %j',
    async (result) => {
      const outcome = await callTool(createServer({ ...modernServer, 'tools/call': () => result }));
      expect(outcome.state).toBe('unknown');
    },
  );
});

describe('a listing', () => {
  test.each([
    ['2025-06-18', {}],
    ['2026-07-28', modernServer],
  ])('of revision %s excludes only the invalid tools', async (_, overrides) => {
    const tools = [
      createMcpTool('empty', { inputSchema: {}, description: null, icons: 1 }),
      createMcpTool('nulls', { inputSchema: { type: 'object', properties: null, required: null } }),
      createMcpTool('invalid', { inputSchema: 'none' }),
      { description: 'It has no name.' },
    ];
    const listing = await listTools({
      ...overrides,
      'tools/list': () => ({ ...modernResult, tools, nextCursor: null }),
    });
    expect(listing.tools.map(({ name, inputSchema, problem }) => [name, problem ?? inputSchema])).toEqual([
      ['empty', { type: 'object' }],
      ['nulls', { type: 'object' }],
      ['invalid', expect.stringContaining('inputSchema')],
    ]);
    expect(listing.warnings).toEqual([expect.stringContaining('without a name')]);
  });

  const firstPage = { tools: [createMcpTool('a')], nextCursor: '' };
  test.each<[string, Handlers[string], string[]]>([
    ['a further page', () => ({ tools: [createMcpTool('b')] }), ['a', 'b']],
    ['the first page', () => firstPage, ['a']],
    ['an error', createError(-32602), ['a']],
  ])('is complete if an empty cursor gives %s', async (_, answerEmptyCursor, expectedNames) => {
    const { tools, warnings } = await listTools({
      'tools/list': (params, id) => (params?.cursor === '' ? answerEmptyCursor(params, id) : firstPage),
    });
    expect([tools.map(({ name }) => name), warnings]).toEqual([expectedNames, []]);
  });
});
