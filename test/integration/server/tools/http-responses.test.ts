import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../../protocol/limits.ts';
import { closeAfterTest } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { waitForCallEnd, startWithApi } from '../../../support/tools.ts';
import { createId } from '../../../support/visitor.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const startWithFixedResponse = (status: number, headers: object, body?: string | Buffer) =>
  startWithApi((_, response) => response.writeHead(status, { ...headers }).end(body));

test.each([
  [
    JSON_TYPE,
    '\ufeff{ "id": 12345678901234567890, "price": 1.10 }',
    '{"id":12345678901234567890,"price":1.10}',
  ],
  [JSON_TYPE, 'null', 'null'],
  [JSON_TYPE, 'OK', 'OK'],
  [{ 'content-type': 'text/plain; charset=iso-8859-1' }, Buffer.from('café', 'latin1'), 'café'],
  [
    { 'content-type': 'image/png' },
    Buffer.from([137, 0, 1]),
    'The reply is a file (image/png), which can’t be shown.',
  ],
  [{ 'content-encoding': 'gzip' }, '', 'It succeeded, and returned no value.'],
])('a response body reaches the model losslessly: %j %j', async (headers, body, modelSees) => {
  const { testUnsavedTool } = await startWithFixedResponse(200, headers, body);
  expect(await testUnsavedTool()).toMatchObject({ state: 'succeeded', modelSees });
});

test('only the listed fields reach the model, in an error too, and a tool test shows the raw and the mapped body', async () => {
  const order = { status: 'late', card: '4242', items: [{ name: 'Mug', cost: 1 }, { cost: 2 }] };
  const { testUnsavedTool, api } = await startWithApi(({ url }, response) =>
    sendJson(response, order, Number(url.slice(1))),
  );
  const output = ['status', 'items[].name', 'no.such'];
  const mapped = '{"status":"late","items":[{"name":"Mug"},{}]}';
  expect(await testUnsavedTool({ url: '/200', output })).toMatchObject({
    request: { method: 'GET', url: `${api.url}/200` },
    response: { status: 200, body: JSON.stringify(order) },
    modelSees: mapped,
  });
  expect((await testUnsavedTool({ url: '/422', output })).modelSees).toBe(
    `It failed.\nResult: The API answered with status 422.\n${mapped}`,
  );
});

test('errorOutput, paging headers and unmatched paths reach a tool test', async () => {
  const { testUnsavedTool } = await startWithApi(({ url }, response) => {
    response.setHeader('x-total-count', '9').setHeader('link', '<?page=3&key=private>; rel="next"');
    if (url === '/missing') sendJson(response, { message: 'No such order', card: '4242' }, 404);
    else sendJson(response, [{ id: 1 }]);
  });
  const tool = {
    parameters: [{ name: 'page', type: 'integer' }],
    output: ['id, nmae'],
    errorOutput: ['message'],
  };
  const result = await testUnsavedTool(tool, { page: 2 });
  expect(result.unmatchedPaths).toEqual(['nmae']);
  expect(result.modelSees).toMatch(/1 of 9 .*\{"page":3\}.*\[\{"id":1\}\]$/s);
  expect(result.modelSees).not.toContain('private');
  expect((await testUnsavedTool({ ...tool, url: '/missing' })).modelSees).toMatch(
    /404\.\n\{"message":"No such order"\}$/,
  );
  await expect(testUnsavedTool({ errorOutput: ['$.message'] })).rejects.toThrow('errorOutput[0]');
});

test.each(['card 4242', '"4242"', '{"card":"4242"'])(
  'a response that can’t be mapped is withheld: %s',
  async (body) => {
    const { testUnsavedTool } = await startWithFixedResponse(200, JSON_TYPE, body);
    for (const [method, state] of [
      ['GET', 'failed'],
      ['POST', 'succeeded'],
    ]) {
      const result = await testUnsavedTool({ method, output: ['status'] });
      expect(result).toMatchObject({ state, modelSees: expect.stringContaining('withheld') });
      expect(result.modelSees).not.toContain('4242');
    }
  },
);

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', brotliCompressSync],
])('a response encoded with %s is decoded', async (encoding, compress) => {
  const { testUnsavedTool, api } = await startWithFixedResponse(
    200,
    { ...JSON_TYPE, 'content-encoding': encoding },
    compress('{"a":1}'),
  );
  expect((await testUnsavedTool()).modelSees).toBe('{"a":1}');
  expect(api.received[0].headers['accept-encoding']).toContain(encoding);
});

test.each([4, 20])('a gzip stream that lacks its last %i bytes is an error', async (lostByteCount) => {
  const { testUnsavedTool } = await startWithFixedResponse(
    200,
    { 'content-encoding': 'gzip' },
    gzipSync('The order was not cancelled at all.').subarray(0, -lostByteCount),
  );
  expect(await testUnsavedTool()).toMatchObject({
    state: 'failed',
    modelSees: expect.stringContaining('broke off'),
  });
});

test.each([{}, { 'content-encoding': 'gzip' }])(
  'megabytes of text are truncated, with a notice, and the next turn works: %j',
  async (headers) => {
    const isCompressed = 'content-encoding' in headers;
    const { saveTool, model, visit, testUnsavedTool } = await startWithFixedResponse(
      200,
      headers,
      isCompressed ? gzipSync('x'.repeat(2e7)) : 'x'.repeat(5e6),
    );
    await saveTool('big');
    const visitor = await visit();
    model.enqueueReplies(createToolCallReply('big'), 'Long.');
    await visitor.send('Go');
    await visitor.waitForReply('Long.');
    const [modelText] = model.getToolResults();
    expect(modelText).toMatch(isCompressed ? /its end is missing/ : /^Showing \d+ of 5000000 characters/);
    for (const result of [visitor.getCalls()[0].result, modelText]) {
      expect(result.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
      expect(result).toMatch(/x{1000}$/);
    }
    await visitor.send('And now?');
    await visitor.waitForReply('Done.');
    expect((await testUnsavedTool({ output: ['a'] })).modelSees).toContain('withheld');
  },
);

test.each([301, 307, 308])('a %i keeps the method and the body', async (status) => {
  const { api, testUnsavedTool } = await startWithApi(({ url }, response) =>
    url === '/a' ? response.writeHead(status, { location: '/a/' }).end() : sendJson(response, 'made'),
  );
  expect((await testUnsavedTool({ method: 'POST', url: '/a', body: { b: 1 } })).state).toBe('succeeded');
  expect(api.received[1]).toMatchObject({ method: 'POST', url: '/a/', body: '{"b":1}', headers: JSON_TYPE });
});

test('a redirect loop ends, and is not retried', async () => {
  const { api, testUnsavedTool } = await startWithFixedResponse(307, { location: '/' });
  expect(await testUnsavedTool({ retries: 2 })).toMatchObject({
    state: 'failed',
    cause: expect.stringContaining('more than 5 times'),
  });
  expect(api.received).toHaveLength(6);
});

test('each hop is checked against the outbound rules', async () => {
  const otherApi = closeAfterTest(await startBackend((_, response) => response.end()));
  const { testUnsavedTool } = await startWithApi(({ url }, response) =>
    response.writeHead(Number(url.slice(1)), { location: otherApi.url }).end(),
  );
  expect(await testUnsavedTool({ method: 'POST', url: '/307' })).toMatchObject({
    state: 'failed',
    modelSees: expect.stringContaining('The request was blocked'),
    cause: expect.stringContaining('not a public address'),
  });
  expect((await testUnsavedTool({ method: 'POST', url: '/303' })).state).toBe('unknown');
  expect(otherApi.received).toEqual([]);
});

test('a redirect to an HTML page is not a success', async () => {
  const { testUnsavedTool } = await startWithApi(({ url }, response) =>
    url === '/sign-in'
      ? response.writeHead(200, { 'content-type': 'text/html' }).end('<form>')
      : response.writeHead(302, { location: '/sign-in' }).end(),
  );
  expect(await testUnsavedTool()).toMatchObject({
    state: 'failed',
    modelSees: expect.stringContaining('sign-in form'),
  });
  expect((await testUnsavedTool({ method: 'POST' })).state).toBe('unknown');
});

test.each([
  ['GET', 503, {}, 3, 'failed'],
  ['GET', 404, {}, 1, 'failed'],
  ['POST', 503, {}, 1, 'failed'],
  ['POST', 504, {}, 1, 'unknown'],
  ['POST', 429, {}, 3, 'failed'],
  ['POST', 503, { idempotent: true }, 3, 'failed'],
])(
  'with two retries, a %s that gets %i (%j) is sent %i times',
  async (method, status, overrides, requestCount, state) => {
    const { api, testUnsavedTool } = await startWithFixedResponse(status, {});
    expect((await testUnsavedTool({ method, retries: 2, ...overrides })).state).toBe(state);
    expect(api.received).toHaveLength(requestCount);
    expect(new Set(api.received.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  },
);

test('a write that times out is unknown, and is retried only if it is idempotent', async () => {
  const { api, testUnsavedTool } = await startWithApi(
    (_, response) => api.received.length === 3 && sendJson(response, {}, 409),
  );
  const tool = { method: 'POST', retries: 2, timeoutMs: 1_000 };
  expect((await testUnsavedTool(tool)).state).toBe('unknown');
  expect(api.received).toHaveLength(1);
  // The 409 to the second attempt does not show that the first had no effect.
  expect((await testUnsavedTool({ ...tool, idempotent: true })).state).toBe('unknown');
  expect(api.received).toHaveLength(3);
});

test('a write that could not connect has failed, and one whose connection was reset is unknown', async () => {
  const { api, testUnsavedTool } = await startWithApi((_, response) => response.destroy());
  expect((await testUnsavedTool({ method: 'POST', retries: 1 })).state).toBe('unknown');
  expect(api.received).toHaveLength(1);
  await api.close();
  expect(await testUnsavedTool({ method: 'POST' })).toMatchObject({
    state: 'failed',
    response: null,
    cause: expect.stringContaining('ECONNREFUSED'),
  });
});

test('Retry-After delays the retry, and prevents it if it exceeds the limit', async () => {
  const requestTimes: number[] = [];
  const { api, testUnsavedTool } = await startWithApi(({ url }, response) => {
    requestTimes.push(Date.now());
    response
      .writeHead(429, { 'retry-after': url === '/soon' ? '1' : new Date(Date.now() + 3.6e6).toUTCString() })
      .end();
  });
  await testUnsavedTool({ url: '/soon', retries: 1 });
  expect(requestTimes[1] - requestTimes[0]).toBeGreaterThanOrEqual(990);
  await testUnsavedTool({ url: '/later', retries: 1 });
  expect(api.received).toHaveLength(3);
});

test('a tool that was disabled is not retried', async () => {
  const { api, admin, saveTool, visit } = await startWithApi(async (_, response) => {
    await admin.patch('/tools/flaky', { enabled: false });
    sendJson(response, {}, 503);
  });
  await saveTool('flaky', { retries: 3 });
  const visitor = await visit();
  expect((await waitForCallEnd(visitor, await visitor.run('flaky'))).state).toBe('failed');
  expect(api.received).toHaveLength(1);
});

test('when outboundDomains rejects a browser’s retry, the browser still reports the outcome of the first attempt', async () => {
  const { admin, saveTool, visit } = await startWithApi();
  await saveTool('pay', { method: 'POST', runsOn: 'browser', idempotent: true, retries: 1 });
  const visitor = await visit();
  const claim = { call: (await visitor.run('pay')).id, claimant: createId() };
  expect((await visitor.sendCommand('claim', claim)).granted).toBe(true);

  await admin.patch('/settings', { outboundDomains: ['api.example'] });
  expect(await visitor.sendCommand('claim', claim)).toMatchObject({
    granted: false,
    call: { state: 'running' },
  });
  const { call } = await visitor.sendCommand('settle', { ...claim, outcome: { state: 'unknown' } });
  expect(call.state).toBe('unknown');
});
