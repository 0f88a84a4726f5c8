import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../../protocol/limits.ts';
import { createAdminRoutes } from '../../../../server/api/admin/routes/index.ts';
import { sendJson } from '../../../support/http.ts';
import { createMcpTool, createMockMcpServer, createTextResult } from '../../../support/mcp.ts';
import { signToken } from '../../../support/server.ts';
import { startWithApi } from '../../../support/tools.ts';
import { waitUntil } from '../../../support/wait.ts';

const buildSecret = (name: string) => `Planted7${name}/and+more=0123456789`;
const CONNECTIONS = {
  bearer: { type: 'bearer', token: buildSecret('Bearer') },
  query: { type: 'apiKey', in: 'query', name: 'key', key: buildSecret('Query') },
  header: { type: 'header', name: 'X-Key', value: buildSecret('Header') },
  basic: { type: 'basic', username: 'shop', password: buildSecret('Password') },
};

test('a planted secret is in no model request, browser message, API reply, log line or stored byte', async () => {
  const mcp = createMockMcpServer([
    createMcpTool('echo', { description: `Call me with ${buildSecret('Bearer')}.` }),
  ]);
  mcp.call = (_, request) => createTextResult(JSON.stringify(request));
  const { admin, api, model, saveTool, server, visit } = await startWithApi(
    (request, response) => {
      const echo = `${request.url} ${JSON.stringify(request.headers)}`;
      const [, path] = request.url.split(/[/?]/);
      if (path === 'mcp') return mcp.handleRequest(request, response);
      if (path === 'broken') return response.destroy();
      if (path === 'loop') return response.writeHead(307, { location: request.url }).end();
      // The cap falls inside the secret.
      if (path === 'long')
        return response.end('x'.repeat(MAX_RESULT_LENGTH - 200) + buildSecret('Bearer').repeat(20));
      response.setHeader('x-echo', echo);
      return sendJson(
        response,
        { echo, encoded: Buffer.from(echo).toString('base64') },
        path === 'error' ? 500 : 200,
      );
    },
    {
      env: {
        SYNCANIX_LOG_LEVEL: 'debug',
        SYNCANIX_IDENTITY_SECRET: '',
        SYNCANIX_MODEL_KEY: buildSecret('Model'),
      },
    },
  );

  const replies = [
    await admin.patch('/settings', {
      signingSecret: buildSecret('Signing'),
      identitySecret: buildSecret('Identity'),
    }),
  ];
  await admin.put('/webhooks/hook', { url: `${api.url}/hook` });
  for (const [connection, input] of Object.entries(CONNECTIONS)) {
    replies.push(await admin.put(`/connections/${connection}`, input));
    for (const path of ['fine', 'error', 'broken', 'loop'])
      await saveTool(`${connection}_${path}`, { url: `/${path}`, connection });
  }
  await saveTool('long', { url: '/long', connection: 'bearer' });
  await saveTool('forwards', { url: '/fine', forwardToken: true });
  await admin.put('/mcp-servers/depot', { url: `${api.url}/mcp`, connection: 'bearer' });
  await admin.post('/mcp-servers/depot/import', { tools: ['echo'] });

  const identity = await signToken({ sub: 'ada' }, { secret: buildSecret('Identity') });
  const names: string[] = (await admin.get('/tools')).items.map(({ name }) => name);
  const visitor = await visit({ identity });
  model.enqueueReplies({ calls: names.map((name) => ({ name })) });
  replies.push(await visitor.send('Call everything'));
  await visitor.waitForReply('Done.');
  expect(model.getToolResults()).toHaveLength(19);
  for (const name of names) replies.push(await admin.post(`/tools/${name}/test`, { token: identity }));

  const ids = {
    name: [...names, ...Object.keys(CONNECTIONS), 'depot', 'hook'],
    id: [visitor.state.conversation, ...visitor.getCalls().map(({ id }) => id)],
  };
  for (const { method, path } of createAdminRoutes(server.services)) {
    const [, parameterName] = /:(name|id)/.exec(path) ?? [];
    if (method !== 'GET' || path === '/events') continue;
    for (const value of ids[parameterName] ?? [''])
      replies.push((await admin.request('GET', path.replace(/:\w+/, value))).text);
  }
  const listWebhookRequests = () =>
    api.received.filter(({ url, body }) => url === '/hook' && body.includes('call.finished'));
  await waitUntil(() => listWebhookRequests().length >= names.length);

  const { db } = server.services.store;
  const tables = await db.introspection.getTables();
  const outputs = {
    model: model.requests,
    browser: visitor.view.events,
    replies,
    webhooks: listWebhookRequests(),
    logs: server.logs,
    rows: await Promise.all(
      tables.map(async ({ name }) => (await sql`select * from ${sql.table(name)}`.execute(db)).rows),
    ),
    files: readdirSync(server.dataDir).map((name) => readFileSync(join(server.dataDir, name), 'latin1')),
  };

  // The start of a secret, in Base64 at each of its offsets, and the signature of the visitor's token.
  const secretMarkers = ['Planted7', 'UGxhbnRlZD', 'BsYW50ZWQ3', 'QbGFudGVkN', identity.split('.')[2]];
  const findMarkers = (output: unknown) =>
    secretMarkers.filter((marker) => JSON.stringify(output).includes(marker));
  expect(findMarkers(api.received).length).toBeGreaterThanOrEqual(3);
  for (const [name, output] of Object.entries(outputs)) expect(findMarkers(output), name).toEqual([]);
  for (const output of [outputs.model, outputs.browser, outputs.replies, outputs.rows])
    expect(JSON.stringify(output)).toContain('••••••••');
});
