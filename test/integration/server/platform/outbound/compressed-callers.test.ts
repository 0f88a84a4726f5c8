// Each feature that sends requests, against a server that compresses a response of many chunks.
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { LARGE_TEXT, repeatForever, sendCompressed } from '../../../../support/compression.ts';
import { createMockMcpServer, createTextResult } from '../../../../support/mcp.ts';
import { createOpenApiDocument } from '../../../../support/openapi-documents.ts';
import { startWithApi } from '../../../../support/tools.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';

const EVENT_STREAM = { contentType: 'text/event-stream' };
const formatEvent = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const formatDelta = (content: string, finish_reason: string | null = null) =>
  formatEvent({ id: 'reply', choices: [{ index: 0, delta: { content }, finish_reason }] });

describe.each(['gzip', 'deflate', 'brotli'] as const)('%s', (format) => {
  const startJsonApi = (body: object) =>
    startWithApi((_, response) =>
      sendCompressed(response, format, [JSON.stringify({ padding: LARGE_TEXT, ...body })]),
    );

  test('an HTTP write succeeds', async () => {
    const { testUnsavedTool } = await startJsonApi({ id: 7 });
    expect(await testUnsavedTool({ method: 'POST', output: ['id'] })).toMatchObject({
      state: 'succeeded',
      modelSees: '{"id":7}',
    });
  });

  test('an MCP result is read from an event stream', async () => {
    const mock = createMockMcpServer();
    mock.call = (_params, { body }, response) => {
      const result = formatEvent({
        jsonrpc: '2.0',
        id: JSON.parse(body).id,
        result: createTextResult('found'),
      });
      void sendCompressed(response, format, [`: ${LARGE_TEXT}\n\n`, result], EVENT_STREAM);
    };
    const { admin, api } = await startWithApi(mock.handleRequest);
    await admin.put('/mcp-servers/depot', { url: api.url });
    await admin.post('/mcp-servers/depot/import', { tools: ['search'] });
    expect(await admin.post('/tools/depot_search/test', { args: {} })).toMatchObject({ modelSees: 'found' });
  });

  test('a token is verified against a JWKS', async () => {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const { admin, api, server } = await startJsonApi({ keys: [await exportJWK(publicKey)] });
    await admin.patch('/settings', { identity: { jwksUrl: api.url, issuer: api.url, audience: 'shop' } });
    const identity = await new SignJWT({ sub: 'a', iss: api.url, aud: 'shop' })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('5m')
      .sign(privateKey);
    expect((await createVisitor(server.url, { identity }).request('conversations')).status).toBe(200);
  });

  test('an OpenAPI document is imported', async () => {
    const { admin, api, server } = await startJsonApi(
      createOpenApiDocument({ '/pets': { get: { operationId: 'listPets' } } }),
    );
    await admin.post('/openapi', { name: 'shop', url: api.url, baseUrl: api.url });
    expect([...server.services.catalog.current.tools.keys()]).toEqual([expect.stringMatching(/list_?pets/i)]);
  });

  test('a webhook is delivered, though the response never ends', async () => {
    const { admin, api } = await startWithApi((_, response) =>
      sendCompressed(response, format, repeatForever(LARGE_TEXT)),
    );
    await admin.put('/webhooks/hook', { url: api.url });
    await admin.post('/webhooks/hook/test');
    const attempt = await waitUntil(
      async () => (await admin.get('/webhooks/hook/deliveries')).items[0]?.attempts[0],
    );
    expect(attempt).toMatchObject({ status: 200, error: null });
  });

  test('the reply of a model set in the console streams', async () => {
    const firstDeltaSeen = Promise.withResolvers<void>();
    async function* generateReply() {
      yield `: ${LARGE_TEXT}\n\n`;
      yield formatDelta('First words ');
      await firstDeltaSeen.promise;
      yield `${formatDelta('and the rest.', 'stop')}data: [DONE]\n\n`;
    }
    const { admin, api, visit } = await startWithApi(
      (_, response) => sendCompressed(response, format, generateReply(), EVENT_STREAM),
      { model: false },
    );
    await admin.patch('/settings', { model: { name: 'compatible:mock', url: api.url } });
    const visitor = await visit();
    await visitor.send('Hello');
    await waitUntil(() => JSON.stringify(visitor.view.events).includes('First words'));
    firstDeltaSeen.resolve();
    expect(await visitor.waitForReply('First words and the rest.')).toMatchObject({ role: 'assistant' });
  });
});
