import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { closeAfterTest, startAssistant } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { startModel } from '../../../support/model.ts';
import { POSTGRES_URL } from '../../../support/postgres.ts';
import { spawnServer, runCli } from '../../../support/process.ts';
import { startTestServer } from '../../../support/server.ts';
import { createVisitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';
import { MODEL_TEST_REPLIES } from '../../../support/model-test-replies.ts';

function createDataDirectory() {
  const dir = mkdtempSync(join(tmpdir(), 'syncanix-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

test.skipIf(POSTGRES_URL)(
  'a backup taken during writes contains every write that was acknowledged before it',
  async () => {
    const { server, admin, visit } = await startAssistant({ model: false, env: {} });
    await admin.patch('/settings', {
      signingSecret: 'a-secret-of-some-length',
      limits: { messagesPerVisitorMinute: 1e6, messagesPerAddressMinute: 1e6 },
    });
    const visitor = await visit();
    await visitor.send('Before the backup');
    const target = join(createDataDirectory(), 'copy');
    let hasExited = false;
    const backup = runCli(['backup', target, '--data', server.dataDir]).finally(() => {
      hasExited = true;
    });
    while (!hasExited) await visitor.send('During');
    expect(await backup).toMatchObject({ code: 0 });
    expect(statSync(join(target, 'syncanix.db')).mode & 0o777).toBe(0o600);
    expect(await runCli(['backup', target, '--data', server.dataDir])).toMatchObject({
      code: 1,
      output: expect.stringContaining('not empty'),
    });

    const copy = closeAfterTest(await startTestServer({ dataDir: target }));
    expect((await copy.admin.get('/settings')).secrets.signingSecret).toBe('stored');
    const restored = createVisitor(copy.url, {
      token: visitor.state.token,
      conversation: visitor.state.conversation,
    });
    expect((await restored.sendCommand('history', { before: 2 })).items).toMatchObject([
      { text: 'Before the backup' },
    ]);
  },
);

test('doctor passes a healthy installation, and names the failing check of a broken one', async () => {
  const { model, server, admin } = await startAssistant();
  await admin.patch('/settings', {
    allowedOrigins: ['https://shop.example'],
    signingSecret: 'a-secret-of-some-length',
  });
  const runDoctor = (env = {}) => runCli(['doctor', '--data', server.dataDir], { ...server.env, ...env });
  model.enqueueReplies(...MODEL_TEST_REPLIES);
  expect(await runDoctor()).toEqual({
    code: 0,
    output: expect.stringMatching(/^ok +database.*\nok +key.*\nok +model.*\nok +origins.*shop\.example/),
  });

  model.enqueueReplies(
    (_, response) => {
      sendJson(response, { error: { message: 'No such model' } }, 404);
    },
    ...MODEL_TEST_REPLIES,
  );
  expect(await runDoctor({ SYNCANIX_FALLBACK_MODEL: 'compatible:second' })).toEqual({
    code: 1,
    output: expect.stringMatching(/FAIL +model.*404.*No such model\nok +fallback +compatible:second/),
  });
  expect(await runDoctor({ SYNCANIX_SECRET_KEY: 'another-key-of-some-length' })).toEqual({
    code: 1,
    output: expect.stringMatching(/FAIL +key/),
  });
  const missingDirectory = join(createDataDirectory(), 'absent');
  expect(await runCli(['doctor', '--data', missingDirectory])).toEqual({
    code: 1,
    output: expect.stringMatching(/FAIL +database/),
  });
  expect(existsSync(missingDirectory)).toBe(false);
});

test.each([
  [['serve', '--port', 'eighty'], {}, '--port'],
  [['serve', '--prot', '80'], {}, '--prot'],
  [['serve'], { SYNCANIX_MODEL: 'gpt' }, 'SYNCANIX_MODEL: Expected openai:NAME'],
  [['serve'], { DATABASE_URL: 'postgres://127.0.0.1/x' }, 'SYNCANIX_SECRET_KEY: Required'],
  [['backup'], {}, 'Missing DIRECTORY'],
])('%j with %j exits with one line that names the cause', async (args, env, cause) => {
  const { code, output } = await runCli([...args, '--data', createDataDirectory()], env);
  expect([code, output.trim().split('\n')]).toEqual([1, [expect.stringContaining(cause)]]);
});

test('a database from a newer release is rejected', async () => {
  const server = closeAfterTest(await startTestServer());
  await sql`insert into kysely_migration (name, timestamp) values ('999-future', '2999-01-01T00:00:00.000Z')`.execute(
    server.services.store.db,
  );
  await server.stop();
  await expect(startTestServer({ dataDir: server.dataDir, env: server.env })).rejects.toThrow(
    'made by a newer Syncanix',
  );
});

test('SIGTERM lets a running call finish, and the next start finishes the turn', async () => {
  const pendingResponses: ServerResponse[] = [];
  const backend = closeAfterTest(await startBackend((_, response) => pendingResponses.push(response)));
  const model = closeAfterTest(await startModel());
  const options = {
    dataDir: createDataDirectory(),
    env: { ...model.env, SYNCANIX_PRIVATE_HOSTS: backend.host },
  };
  const server = closeAfterTest(await spawnServer(options));
  await server.admin.put('/tools/post', {
    kind: 'http',
    description: 'Posts.',
    mode: 'auto',
    request: { method: 'POST', url: backend.url },
  });
  const visitor = createVisitor(server.url);
  model.enqueueReplies({ calls: [{ name: 'post' }] });
  await visitor.send('Go');
  await waitUntil(() => pendingResponses.length);

  const exited = server.kill('SIGTERM');
  await waitUntil(() =>
    fetch(`${server.url}/healthz`).then(
      ({ ok }) => !ok,
      () => true,
    ),
  );
  sendJson(pendingResponses[0], 'sent');
  expect(await exited).toBe(0);

  visitor.state.url = closeAfterTest(await spawnServer(options)).url;
  await visitor.connect();
  await visitor.waitForReply('Done.');
  expect(visitor.getCalls()).toMatchObject([{ state: 'succeeded', result: '"sent"' }]);
  expect(backend.received).toHaveLength(1);
});

test('--version prints the package version', async () => {
  expect(await runCli(['--version'])).toEqual({
    code: 0,
    output: expect.stringMatching(/^\d+\.\d+\.\d+\S*\n$/),
  });
});
