import { expect, test } from 'vitest';
import { createAdminRoutes } from '../../../../../server/api/admin/routes/index.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startModel } from '../../../../support/model.ts';
import { startTestServer } from '../../../../support/server.ts';
import { createVisitor } from '../../../../support/visitor.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { MODEL_TEST_REPLIES } from '../../../../support/model-test-replies.ts';

const startServer = async (options?: object) => closeAfterTest(await startTestServer(options));

async function startMockModel() {
  const model = closeAfterTest(await startModel());
  const url: string = model.env.SYNCANIX_MODEL_URL;
  return Object.assign(model, { settings: { name: 'compatible:mock', url }, privateHost: new URL(url).host });
}

test.each(['modelKey', 'fallbackModelKey', 'identitySecret', 'signingSecret'])(
  'saving or removing %s makes an earlier version stale',
  async (setting) => {
    const { admin } = await startServer();
    for (const secret of ['the-first-long-secret', 'the-second-long-secret', null]) {
      const { version } = await admin.get('/settings');
      const saved = await admin.patch('/settings', { [setting]: secret, version });
      expect(saved.secretVersions[setting]).toBeGreaterThan(version);
      const stale = await admin.request('PATCH', '/settings', {
        [setting]: 'another-owner’s-secret',
        version,
      });
      expect(stale.status).toBe(409);
      expect(stale.body.error).toMatchObject({ code: 'conflict', reason: 'stale_version' });
    }
  },
);

test('a key that was entered for the environment’s model is sent to no other origin', async () => {
  const [first, second] = [await startMockModel(), await startMockModel()];
  const getEnvironment = ({ settings }: typeof first) => ({
    SYNCANIX_MODEL: settings.name,
    SYNCANIX_MODEL_URL: settings.url,
  });
  let server = await startServer({ env: getEnvironment(first) });
  const { dataDir, env } = server;
  /** Restarts with `variables`, and returns the key's source and the key that is sent to the model. */
  async function restartWith(variables: object) {
    await server.stop();
    server = await startServer({ dataDir, env: { ...env, ...variables } });
    const { catalog, models } = server.services;
    return [
      (await server.admin.get('/settings')).secrets.modelKey,
      models.getActiveModel(catalog.current)?.config.apiKey,
    ];
  }

  await server.admin.patch('/settings', { modelKey: 'key-for-first' });
  expect(await restartWith(getEnvironment(second))).toEqual([null, undefined]);
  expect(await restartWith(getEnvironment(first))).toEqual(['stored', 'key-for-first']);

  await server.admin.patch('/settings', { model: second.settings, modelKey: 'key-for-first' });
  expect(await restartWith({ SYNCANIX_MODEL: '', SYNCANIX_MODEL_URL: '' })).toEqual([null, undefined]);
});

test('outboundDomains does not apply to the model', async () => {
  const model = await startMockModel();
  const { admin } = await startServer({ env: { SYNCANIX_PRIVATE_HOSTS: model.privateHost } });
  await admin.patch('/settings', { model: model.settings, outboundDomains: ['api.example.com'] });
  model.enqueueReplies(...MODEL_TEST_REPLIES);
  expect(await admin.post('/model/test')).toMatchObject({ ok: true });
});

test('a model at a private address is blocked, and the cause is logged', async () => {
  const model = await startMockModel();
  const server = await startServer();
  await server.admin.patch('/settings', { model: model.settings });
  const { message } = await server.admin.post('/model/test');
  expect(message).toContain('SYNCANIX_PRIVATE_HOSTS');
  expect(message).not.toContain('failed with');
  await createVisitor(server.url).send('Hi');
  await waitUntil(() => server.logs.some((line) => line.includes('SYNCANIX_PRIVATE_HOSTS')));
  expect(model.requests).toEqual([]);
});

test.each(['http://ada:secret@127.0.0.1:1/v1', 'http://127.0.0.1:1/v1?api_key=4f9a1c7e2b8d40365a'])(
  'the URL %s is rejected, since settings are exported',
  async (url) => {
    const { admin } = await startServer();
    const patches = [{ model: { url } }, { identity: { jwksUrl: url, issuer: 'login', audience: 'shop' } }];
    for (const patch of patches)
      await expect(admin.patch('/settings', patch)).rejects.toThrow(/400.*Must not contain/);
  },
);

test('a preview validates a change and saves nothing', async () => {
  const { admin } = await startServer();
  const before = await admin.get('/settings');
  const patch = { paused: true, signingSecret: 'a-secret-of-some-length' };
  expect(await admin.post('/settings/preview', patch)).toEqual({ cancelledCalls: 0 });
  expect((await admin.request('POST', '/settings/preview', { retentionDays: -5 })).status).toBe(400);
  expect(await admin.get('/settings')).toEqual(before);
});

test('a validation error names the field and its requirement in plain words', async () => {
  const { admin } = await startServer();
  const cases: [patch: unknown, expected: string][] = [
    [
      { assistant: { suggestions: Array(9).fill('a') } },
      'assistant.suggestions: Must have at most 8 entries',
    ],
    [{ assistant: { suggestions: [''] } }, 'assistant.suggestions[0]: Must not be empty'],
    [
      { assistant: { greeting: 'a'.repeat(2_001) } },
      'assistant.greeting: Must have at most 2,000 characters',
    ],
    [{ retentionDays: -5 }, 'retentionDays: Must be at least 1'],
    [{ retentionDays: 1.5 }, 'retentionDays: Must be a whole number'],
    [{ expiry: { staffMinutes: 0 } }, 'expiry.staffMinutes: Must be more than 0'],
    [{ paused: 'yes' }, 'paused: Must be true or false'],
    [{ signingSecret: 'short' }, 'signingSecret: Must have at least 16 characters'],
    [{ limits: { speed: 1 } }, 'limits.speed: Unknown field'],
    [[], 'The body must be a JSON object.'],
  ];
  for (const [patch, expected] of cases)
    expect((await admin.request('PATCH', '/settings', patch)).body.error.message).toBe(expected);
  const { body } = await admin.request('PUT', '/connections/shop', { type: 'other' });
  expect(body.error.message).toMatch(/^type: Must be "bearer", .* or "\w+"$/);
});

test('a validation error lists each invalid field in issues', async () => {
  const { admin } = await startServer();
  const getIssues = async (method: string, path: string, body: object) =>
    (await admin.request(method, path, body)).body.error.issues;
  expect(await getIssues('PATCH', '/settings', { paused: 'yes', assistant: { suggestions: [''] } })).toEqual(
    expect.arrayContaining([
      { path: 'paused', message: 'Must be true or false' },
      { path: 'assistant.suggestions[0]', message: 'Must not be empty' },
    ]),
  );
  expect(await getIssues('PUT', '/connections/a%20b', { type: 'bearer', token: 'a-token' })).toMatchObject([
    { path: 'name' },
  ]);
  expect(await getIssues('POST', '/explain', { claims: { sub: 1.5 } })).toMatchObject([{ path: 'claims' }]);
});

test('no admin route returns a default zod message', async () => {
  const server = await startServer();
  const messages: string[] = [];
  for (const route of createAdminRoutes(server.services)) {
    const fields = Object.keys((route.documentedBody ?? route.body ?? route.query)?.shape ?? {});
    for (const field of route.body || route.query ? [...fields, 'unknown'] : [])
      for (const value of [-1.5, [[]], '\n']) {
        const query = route.body ? '' : `?${new URLSearchParams({ [field]: String(value) })}`;
        const path = route.path.replace(/:\w+/g, 'name') + query;
        const reply = await server.admin.request(route.method, path, route.body && { [field]: value });
        if (reply.status === 400) messages.push(reply.body.error.message);
      }
  }
  expect(messages.length).toBeGreaterThan(100);
  const defaultWording =
    /Too (big|small)|Invalid (input|option|string|key|discriminator)|Unrecognized|Must match/;
  expect(messages.filter((message) => defaultWording.test(message))).toEqual([]);
});
