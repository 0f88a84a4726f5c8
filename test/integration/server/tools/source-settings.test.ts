import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { applyCatalogFile } from '../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../server/features/catalog-file/parse.ts';
import { closeAfterTest } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { connectMcp } from '../../../support/mcp-client.ts';
import { createMcpTool, createMockMcpServer, createTextResult } from '../../../support/mcp.ts';
import { createToolCallReply, startModel } from '../../../support/model.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  STRING_SCHEMA,
} from '../../../support/openapi-documents.ts';
import { signToken, startTestServer } from '../../../support/server.ts';
import { waitForCallEnd } from '../../../support/tools.ts';
import { createId, createVisitor } from '../../../support/visitor.ts';

const SECRET = 'sk_live_4eC39HqLyjWDarjt';
const MASK = '••••••••';
const ADA = { sub: '7', org: 'acme-corp' };

const mcp = createMockMcpServer([
  createMcpTool('find', {
    inputSchema: createObjectSchema({ customer: { type: 'integer' }, q: STRING_SCHEMA }),
  }),
]);
mcp.call = (params, { headers }) =>
  createTextResult(JSON.stringify({ ...params.arguments, echo: headers['x-key'] }));
const api = await startBackend((request, response) =>
  request.url === '/mcp'
    ? mcp.handleRequest(request, response)
    : sendJson(response, { title: 'Old title', echo: request.headers['x-key'] }),
);
const model = await startModel();
const server = await startTestServer({ env: { ...model.env, SYNCANIX_PRIVATE_HOSTS: api.host } });
const { admin } = server;
await admin.patch('/settings', { mcp: { enabled: true, authorizationServer: 'https://id.example.com' } });
afterAll(async () => {
  await server.close();
  await Promise.all([api.close(), model.close()]);
});

const document = JSON.stringify(
  createOpenApiDocument(
    {
      '/{org}/notes/{id}': {
        parameters: ['org', 'id'].map((name) => ({
          name,
          in: 'path',
          required: true,
          schema: STRING_SCHEMA,
        })),
        get: { operationId: 'getNote' },
        patch: {
          operationId: 'editNote',
          requestBody: createJsonBody(createObjectSchema({ org: STRING_SCHEMA, title: STRING_SCHEMA })),
        },
      },
    },
    { servers: [{ url: api.url }] },
  ),
);
const SETTINGS = {
  rule: { claim: 'banned', op: 'exists', value: false },
  headers: { 'X-Key': SECRET, 'X-User': '{{user.id}}' },
  boundArguments: { org: '{{user.claims.org}}' },
};

async function visitAs(claims: Record<string, unknown>) {
  const visitor = createVisitor(server.url, { identity: await signToken(claims) });
  onTestFinished(visitor.disconnect);
  await visitor.connect();
  return visitor;
}

const getIssuePath = async (method: string, path: string, body: object) =>
  (await admin.request(method, path, body)).body.error?.issues[0].path;

describe('an OpenAPI import', async () => {
  await admin.post('/openapi', { name: 'notes', document, ...SETTINGS });
  await admin.post('/bulk', { names: ['notes_get_note', 'notes_edit_note'], action: 'enable' });
  beforeEach(async () => {
    await admin.patch('/openapi/notes', SETTINGS);
    await admin.patch('/tools/notes_edit_note', {
      mode: null,
      modeRules: null,
      confirm: 'Edit {{id}} in {{org}}?',
    });
    api.received.length = 0;
  });

  test('the visitor sees the bound values and the preview, and the model sees neither name nor value', async () => {
    model.enqueueReplies(createToolCallReply('notes_edit_note', { id: '1', title: 'New' }), 'Edited.');
    const visitor = await visitAs(ADA);
    await visitor.send('Edit the note');
    const { id } = await visitor.waitForCall('awaiting_visitor');
    await expect.poll(() => visitor.view.items.get(id).preview.state).toBe('ready');
    const call = visitor.view.items.get(id);
    expect(call.boundArgs).toEqual({ org: 'acme-corp', body_org: 'acme-corp' });
    expect(call.question).toContain('acme-corp');

    const edit = { call: id, answer: 'confirm', version: call.version };
    expect((await visitor.request('decide', { ...edit, args: { id: '1', org: 'other' } })).status).toBe(400);
    await visitor.sendCommand('decide', { ...edit, args: { id: '1', title: 'Newer' } });
    await visitor.waitForReply('Edited.');
    expect(api.received).toMatchObject([
      { method: 'GET', url: '/acme-corp/notes/1' },
      {
        url: '/acme-corp/notes/1',
        headers: { 'x-key': SECRET, 'x-user': '7' },
        body: '{"org":"acme-corp","title":"Newer"}',
      },
    ]);
    expect(JSON.stringify(model.requests)).not.toMatch(/acme-corp|"(body_)?org"|sk_live/);
    expect((await admin.get(`/calls/${id}`)).boundArgs).toEqual(call.boundArgs);
  });

  test('the rule and the claims apply to command mode, /mcp and View as', async () => {
    for (const claims of [{ ...ADA, banned: true }, { sub: '8' }]) {
      const visitor = await visitAs(claims);
      expect((await visitor.sendCommand('search', { query: 'note' })).tools).toEqual([]);
      expect((await visitor.run('notes_get_note', { id: '1' })).state).toBe('denied');
      expect(await closeAfterTest(await connectMcp(server, claims)).listToolNames()).not.toContain(
        'notes_get_note',
      );
    }
    const client = closeAfterTest(await connectMcp(server, ADA));
    expect((await client.call('notes_get_note', { id: '1', org: 'other' })).isError).toBe(true);
    expect((await client.call('notes_get_note', { id: '1' })).state).toBe('succeeded');
    expect(api.received.map(({ url }) => url)).toEqual(['/acme-corp/notes/1']);
    const { items } = await admin.post('/explain', {
      claims: { ...ADA, banned: true },
      tool: 'notes_get_note',
    });
    expect(items).toMatchObject([{ decision: 'hidden', reason: 'rule', ruleSource: 'notes' }]);
  });

  test('the rule applies to search-tools, and the browser’s agent gets no imported tool', async () => {
    const request = { method: 'GET', url: '/help' };
    await admin.put('/tools/help', { kind: 'http', description: 'Exceeds the limit. '.repeat(100), request });
    await admin.patch('/settings', { webMcp: true, limits: { toolCharacters: 2_000 } });
    onTestFinished(async () => {
      await admin.request('DELETE', '/tools/help');
      await admin.patch('/settings', { webMcp: false, limits: { toolCharacters: 40_000 } });
    });
    for (const banned of [true, undefined]) {
      model.requests.length = 0;
      model.enqueueReplies(createToolCallReply('search-tools', { query: 'get note' }), 'Searched.');
      const visitor = await visitAs({ ...ADA, sub: `searcher-${banned}`, banned });
      await visitor.send('Hello');
      await visitor.waitForReply('Searched.');
      expect(model.getToolNames()).toContain('search-tools');
      expect(JSON.stringify(model.requests).includes('notes_get_note')).toBe(!banned);
      const call = { id: createId(), tool: 'notes_get_note', args: { id: '1' }, via: 'agent' };
      expect((await visitor.request('run', call)).status).toBe(403);
    }
  });

  test('a quota sums a bound value, also of the calls from before the quota', async () => {
    const parameters = [{ name: 'seatCount', in: 'query', schema: { type: 'integer' } }];
    const paths = { '/seats': { get: { operationId: 'hold', parameters } } };
    await admin.post('/openapi', {
      name: 'seats',
      document: JSON.stringify(createOpenApiDocument(paths, { servers: [{ url: api.url }] })),
      boundArguments: { seat_count: '{{user.claims.seats}}' },
    });
    onTestFinished(async () => {
      await admin.request('DELETE', '/openapi/seats');
    });
    const visitor = await visitAs({ sub: 'holder', seats: 2 });
    const holdSeats = async () => (await waitForCallEnd(visitor, await visitor.run('seats_hold'))).state;
    await holdSeats();
    const quota = { scope: 'user', windowMinutes: 60, sumArgument: 'seatCount', max: 5, onExceeded: 'deny' };
    await admin.patch('/tools/seats_hold', { quotas: [quota] });
    expect([await holdSeats(), await holdSeats()]).toEqual(['succeeded', 'denied']);
    expect(api.received.map(({ url }) => url)).toEqual(['/seats?seatCount=2', '/seats?seatCount=2']);
  });

  test('a preview need not give an argument that is bound under another spelling', async () => {
    await admin.patch('/openapi/notes', { boundArguments: { ORG: '{{user.claims.org}}' } });
    const { version: _, ...tool } = await admin.get('/tools/notes_edit_note');
    const preview = { ...tool.preview, args: { id: '{{id}}' } };
    expect((await admin.put('/tools/notes_edit_note', { ...tool, preview })).preview).toEqual(preview);
    await admin.put('/tools/notes_edit_note', tool);
  });

  test('a mode rule reads a bound value', async () => {
    const modeRules = [{ when: { arg: 'org', op: 'eq', value: 'acme-corp' }, mode: 'auto' }];
    await admin.patch('/tools/notes_edit_note', { modeRules });
    const visitor = await visitAs(ADA);
    expect((await waitForCallEnd(visitor, await visitor.run('notes_edit_note', { id: '1' }))).state).toBe(
      'succeeded',
    );
    const { items } = await admin.post('/explain', { claims: ADA, tool: 'notes_edit_note', args: {} });
    expect(items[0].decision).toBe('auto');
  });

  test('a rule holds a call that waits for staff, and a new bound value cancels it', async () => {
    await admin.patch('/tools/notes_edit_note', { mode: 'staff' });
    const visitor = await visitAs(ADA);
    const { id } = await visitor.run('notes_edit_note', { id: '1' });
    const countCancelled = async (patch: object) =>
      (await admin.patch('/openapi/notes?dryRun=true', patch)).cancelledCalls;
    const rule = { scopes: ['notes'] };
    const boundArguments = { org: 'other' };
    expect(await Promise.all([{ rule }, { boundArguments }, { headers: null }].map(countCancelled))).toEqual([
      0, 1, 1,
    ]);

    await admin.patch('/openapi/notes', { rule });
    expect((await admin.request('POST', `/calls/${id}/approve`)).status).toBe(409);
    await admin.patch('/openapi/notes', { boundArguments });
    expect((await visitor.waitForCall('cancelled', id)).reason).toBe('changed');
    expect(api.received.filter(({ method }) => method === 'PATCH')).toEqual([]);
  });

  test('a re-import keeps omitted fields, and null clears one', async () => {
    await admin.post('/openapi', { name: 'notes', document, rule: null });
    expect((await admin.get('/tools/notes_get_note')).inherited).toEqual({
      source: 'notes',
      rule: null,
      headers: { ...SETTINGS.headers, 'X-Key': MASK },
      boundArguments: SETTINGS.boundArguments,
      omittedArguments: ['org'],
      similarArguments: [],
    });
    const misspelt = { name: 'notes', document, boundArguments: { ogr: 'a' } };
    expect(await getIssuePath('POST', '/openapi', misspelt)).toBe('boundArguments.ogr');
  });

  test('a credential is masked, survives a round trip, and never goes to another origin', async () => {
    const [{ headers }] = (await admin.get('/openapi')).items;
    await admin.patch('/openapi/notes', { headers });
    const testResult = await admin.post('/tools/notes_get_note/test', {
      args: { id: '1' },
      user: '7',
      claims: ADA,
    });
    expect(api.received[0]?.headers['x-key']).toBe(SECRET);
    expect(
      JSON.stringify([headers, testResult, await admin.get('/audit'), await admin.get('/tools')]),
    ).not.toContain(SECRET);

    const otherOrigin = 'https://other.example.com';
    const request = { url: `${otherOrigin}/{org}/notes/{id}` };
    expect(await getIssuePath('PATCH', '/tools/notes_get_note', { request })).toBe('headers.X-Key');
    expect(await getIssuePath('POST', '/openapi', { name: 'notes', document, baseUrl: otherOrigin })).toBe(
      'headers.X-Key',
    );
    expect(await getIssuePath('PATCH', '/tools/notes_get_note', { runsOn: 'browser' })).toBe('headers.X-Key');
  });

  test('a credential disables tools as a connection does: new ones, and all when it is added', async () => {
    const { headers } = SETTINGS;
    const { operations } = await admin.post('/openapi', { name: 'new', document, headers, dryRun: true });
    expect(operations).toMatchObject([{ offReason: 'connection' }, { offReason: 'connection' }]);
    const patchHeaders = async (patch: object | null) =>
      (await admin.patch('/openapi/notes', { headers: patch })).switchedOff;
    expect(await patchHeaders({ 'X-Key': `${SECRET}2` })).toEqual([]);
    await patchHeaders(null);
    const names = ['notes_get_note', 'notes_edit_note'];
    expect(
      (await admin.post('/openapi', { name: 'notes', document, headers, dryRun: true })).switchedOff,
    ).toEqual(names);
    expect(await patchHeaders(headers)).toEqual(names);
    expect((await admin.post('/bulk', { names, action: 'enable' })).changed).toHaveLength(2);
  });

  test('a catalog file keeps the masked credential, and can’t move it or prune only the import', () => {
    const { services } = server;
    const applyText = (text: string, prune = false) =>
      applyCatalogFile(createDraft(services.catalog.current), services, parseCatalogFile(text), { prune });
    const exported = exportCatalog(services.catalog.current);
    expect(exported).toContain(`X-Key: ${MASK}`);
    expect(applyText(exported).changes).toEqual([]);
    expect(() => applyText('apis: { notes: { baseUrl: "https://other.example.com" } }')).toThrow(
      'headers.X-Key',
    );
    expect(() => applyText('apis:\n  notes:\n    boundArguments: { ogr: a }')).toThrow('Line 3');
    expect(() => applyText('apis: {}', true)).toThrow('would lose');
  });
});

describe('an MCP server', () => {
  const record = {
    url: `${api.url}/mcp`,
    headers: SETTINGS.headers,
    boundArguments: { customer: '{{user.id}}' },
  };

  test('the listing gets the constant headers, and a call gets all of them and the bound value', async () => {
    api.received.length = 0;
    await admin.put('/mcp-servers/crm', record);
    await admin.post('/mcp-servers/crm/import', { tools: ['find'] });
    expect(new Set(api.received.map(({ headers }) => `${headers['x-key']} ${headers['x-user']}`))).toEqual(
      new Set([`${SECRET} undefined`]),
    );
    const visitor = await visitAs(ADA);
    expect(
      (
        await visitor.request('run', {
          id: createId(),
          tool: 'crm_find',
          args: { Customer: 8 },
          via: 'command',
        })
      ).status,
    ).toBe(400);
    const { result } = await waitForCallEnd(visitor, await visitor.run('crm_find', { q: 'x' }));
    expect(JSON.parse(result)).toEqual({ customer: 7, q: 'x', echo: MASK });
    expect(mcp.calls.at(-1)?.headers['x-user']).toBe('7');
  });

  test('a browser-run call is claimed with the filled values, and not after the rule changes', async () => {
    const browserRecord = { ...record, runsOn: 'browser', headers: { 'X-User': '{{user.id}}' } };
    expect(await getIssuePath('PUT', '/mcp-servers/web', { ...record, runsOn: 'browser' })).toBe(
      'headers.X-Key',
    );
    await admin.put('/mcp-servers/web', browserRecord);
    await admin.post('/mcp-servers/web/import', { tools: ['find'] });
    const visitor = await visitAs(ADA);
    const calls = [await visitor.run('web_find'), await visitor.run('web_find')];
    const claimCall = ({ id }: { id: string }) =>
      visitor.sendCommand('claim', { call: id, claimant: createId() });
    expect((await claimCall(calls[0])).work.work).toMatchObject({
      args: { customer: 7 },
      headers: { 'x-user': '7' },
    });
    await admin.put('/mcp-servers/web', { ...browserRecord, rule: { scopes: ['crm'] } });
    expect((await claimCall(calls[1])).granted).toBe(false);
  });

  test('a misspelt name is refused when tools are imported, and a transport header on saving', async () => {
    await admin.put('/mcp-servers/typo', { url: record.url, boundArguments: { costumer: 1 } });
    expect(await getIssuePath('POST', '/mcp-servers/typo/import', { tools: ['find'] })).toBe(
      'boundArguments.costumer',
    );
    const headers = { 'Mcp-Session-Id': '1' };
    expect(await getIssuePath('PUT', '/mcp-servers/typo', { url: record.url, headers })).toBe(
      'headers.Mcp-Session-Id',
    );
  });

  test('a header credential moves into a connection', async () => {
    const saved = await admin.put('/mcp-servers/moved?moveCredential=true', record);
    expect(saved).toMatchObject({ connection: expect.any(String), url: record.url });
    expect(saved.headers).toEqual({ 'X-User': '{{user.id}}' });
  });
});
