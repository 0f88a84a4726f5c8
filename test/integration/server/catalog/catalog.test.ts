import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { ADMIN_TOKEN } from '../../../support/server.ts';
import { waitUntil } from '../../../support/wait.ts';

const createHttpTool = (overrides = {}) => ({
  kind: 'http',
  description: 'A tool.',
  request: { method: 'GET', url: '/x' },
  ...overrides,
});

test('an ability follows its page’s permission until the owner picks one', async () => {
  const { admin, visit } = await startAssistant();
  const visitor = await visit({
    abilities: [
      createAbility('look', { permission: 'read' }),
      createAbility('careful', { permission: 'read', confirm: true }),
    ],
  });
  await visitor.sendCommand('page');
  const discovered = await waitUntil(async () =>
    (await admin.get('/tools?kind=ability')).items.find(({ name }) => name === 'look'),
  );
  expect(discovered).toMatchObject({
    permission: null,
    effectiveMode: 'auto',
    declared: false,
    seen: { url: 'http://127.0.0.1:1/' },
  });
  await admin.patch('/tools/look', { enabled: false });
  expect(await admin.patch('/tools/look', { enabled: true })).toMatchObject({
    permission: null,
    sideEffect: 'read',
  });
  expect((await visitor.run('look')).state).toBe('ready');

  await admin.patch('/tools/look', { permission: 'delete' });
  await admin.patch('/tools/careful', { mode: 'auto' });
  expect([(await visitor.run('look')).state, (await visitor.run('careful')).state]).toEqual([
    'awaiting_visitor',
    'awaiting_visitor',
  ]);
});

test('a record can be read and saved back, but a stale version is a conflict', async () => {
  const { admin } = await startAssistant();
  const loaded = await admin.put('/tools/find', createHttpTool());
  const saved = await admin.put('/tools/find', { ...loaded, title: 'First' });
  expect((await admin.request('PUT', '/tools/find', { ...loaded, title: 'Second' })).status).toBe(409);
  expect((await admin.request('PUT', '/tools/find', createHttpTool({ version: 0 }))).status).toBe(409);
  expect(await admin.get('/tools/find')).toEqual(saved);

  const settings = await admin.get('/settings');
  await admin.patch('/settings', { ...settings, assistant: { name: 'Helper' } });
  expect((await admin.request('PATCH', '/settings', { ...settings, paused: true })).status).toBe(409);
  expect((await admin.patch('/settings', { assistant: { greeting: 'Hi' } })).assistant).toMatchObject({
    name: 'Helper',
    greeting: 'Hi',
  });
});

test('a bulk change is atomic, and skips the tools that it does not apply to', async () => {
  const { admin } = await startAssistant();
  const tools = {
    a: { permission: 'read', enabled: false },
    b: {},
    c: { permission: 'financial' },
    d: { mode: 'never' },
  };
  for (const [name, governance] of Object.entries(tools))
    await admin.put(`/tools/${name}`, createHttpTool(governance));
  const names = Object.keys(tools);
  const before = await admin.get('/tools');
  expect(
    (await admin.request('POST', '/bulk', { names: [...names, 'gone'], action: 'disable' })).status,
  ).toBe(404);
  expect(await admin.get('/tools')).toEqual(before);

  expect(await admin.post('/bulk', { names, action: 'require_confirmation' })).toEqual({ changed: ['a'] });
  expect(await admin.get('/tools/a')).toMatchObject({ enabled: false, effectiveMode: 'visitor' });
  expect(await admin.post('/bulk', { names, action: 'remove_confirmation' })).toEqual({
    changed: ['a', 'b'],
  });
});

test('pagination returns each item exactly once', async () => {
  const { admin, visit } = await startAssistant();
  const visitor = await visit();
  for (const name of ['e', 'a', 'd', 'b', 'c']) {
    await admin.put(`/tools/${name}`, createHttpTool());
    await visitor.run(name);
  }
  for (const [path, key] of [
    ['/tools', 'name'],
    ['/calls', 'tool'],
  ]) {
    const listedNames = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await admin.get(`${path}?limit=2${cursor && `&cursor=${cursor}`}`);
      listedNames.push(...page.items.map((item) => item[key]));
      cursor = page.nextCursor;
    }
    expect(listedNames.sort()).toEqual(['a', 'b', 'c', 'd', 'e']);
  }
});

test.each([
  ['PATCH', '/settings', { killswitch: true }, 400, 'killswitch'],
  ['PATCH', '/settings', { allowedOrigins: ['shop.example'] }, 400, 'allowedOrigins[0]'],
  ['PUT', '/tools/Find', createHttpTool(), 400, 'lowercase'],
  ['PUT', '/tools/find', { kind: 'http', request: {} }, 400, 'description'],
  ['PATCH', '/tools/absent', { enabled: false }, 404, 'absent'],
  ['GET', '/tools?limit=501', undefined, 400, 'limit'],
  ['GET', '/nothing', undefined, 404, 'Route "GET /api/nothing"'],
])('%s %s is rejected with a message that names the cause', async (method, path, body, status, cause) => {
  const { admin } = await startAssistant();
  expect(await admin.request(method, path, body)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(cause) } },
  });
});

test.each([
  ['request', { request: { method: 'POST', url: '/x', body: { account: 'LONG' } } }],
  ['rule', { rule: { claim: 'account', op: 'eq', value: 'LONG' } }],
  ['parameters', { parameters: [{ name: 'account', type: 'integer', enum: ['LONG'] }] }],
])('a number in a tool’s %s that would be rounded is rejected', async (field, overrides) => {
  const { server } = await startAssistant();
  const saveWithNumber = (digits: string) =>
    fetch(`${server.url}/api/tools/pay`, {
      method: 'PUT',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      body: JSON.stringify(createHttpTool(overrides)).replace('"LONG"', digits),
    });
  expect((await (await saveWithNumber('9007199254740993')).json()).error.message).toMatch(
    `${field}: It holds a number`,
  );
  expect((await saveWithNumber('9007199254740991')).status).toBe(200);
});
