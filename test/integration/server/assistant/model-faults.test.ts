import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { sendJson } from '../../../support/http.ts';
import { writeChunk } from '../../../support/model.ts';
import { waitUntil } from '../../../support/wait.ts';
import { MODEL_TEST_REPLIES } from '../../../support/model-test-replies.ts';

const createErrorHandler =
  (code: number, headers = {}) =>
  (_, response) => {
    Object.entries(headers).forEach(([name, value]) => response.setHeader(name, value));
    sendJson(response, { error: { message: 'Refused: my private question, key sk-model-key' } }, code);
  };

const createPartialReplyHandler = (ending: 'end' | 'destroy' | 'hang') => (_, response) => {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  writeChunk(response, { content: 'I will' });
  writeChunk(response, {
    tool_calls: [{ index: 0, id: 'a', type: 'function', function: { name: 'count', arguments: '{}' } }],
  });
  if (ending !== 'hang') response.write('', () => response[ending]());
};

test.each([429, 500])('a transient HTTP %i is retried without a notice', async (code) => {
  const { model, visit } = await startAssistant();
  const visitor = await visit();
  model.enqueueReplies(createErrorHandler(code));
  await visitor.send('Hi');
  await visitor.waitForReply('Done.');
  expect(visitor.getItems()).toHaveLength(2);
});

test.each([
  ['always answers 500', [createErrorHandler(500), createErrorHandler(500), createErrorHandler(500)]],
  ['sends a long Retry-After', [createErrorHandler(429, { 'retry-after': '600' })]],
  ['rejects the key', [createErrorHandler(401)]],
  ['never answers', [() => {}]],
  ['returns an empty reply', [{ text: '' }]],
  [
    'answers with a web page',
    [
      (_, response) => {
        response.end('<html>Welcome</html>');
      },
    ],
  ],
  ['ends mid-stream', [createPartialReplyHandler('end')]],
  ['drops the connection mid-stream', [createPartialReplyHandler('destroy')]],
  ['stalls mid-stream', [createPartialReplyHandler('hang')]],
])('a model that %s ends the turn with a notice, runs nothing, and can be retried', async (_, replies) => {
  const { model, server, visit } = await startAssistant({
    env: { SYNCANIX_MODEL_KEY: 'sk-model-key' },
    timing: { modelIdleTimeoutMs: 4_000 },
  });
  const visitor = await visit({ abilities: [createAbility('count', { permission: 'read' })] });
  model.enqueueReplies(...replies);
  await visitor.send('my private question');
  await visitor.waitForNotice('model_failed');
  expect(model.requests).toHaveLength(replies.length);
  expect(visitor.getCalls()).toEqual([]);
  expect(server.logs.join('')).not.toMatch(/private question|sk-model-key/);
  expect(JSON.stringify(visitor.view.events)).not.toContain('sk-model-key');

  await visitor.sendCommand('retry');
  await visitor.waitForReply('Done.');
});

test('a turn that is interrupted by a shutdown completes after a restart', async () => {
  const { model, server, visit } = await startAssistant();
  const visitor = await visit();
  model.enqueueReplies(createPartialReplyHandler('hang'));
  await visitor.send('Hi');
  await waitUntil(() => visitor.view.events.some(({ type }) => type === 'delta'));
  await server.stop();

  const restarted = await startAssistant({ dataDir: server.dataDir, env: server.env });
  const { token, conversation } = visitor.state;
  const returningVisitor = await restarted.visit({ token, conversation });
  await returningVisitor.waitForReply('Done.');
  expect(returningVisitor.getMessageTexts()).toEqual(['Hi', 'Done.']);
});

test('the connection test names the failure without the key, and a stored key is dropped when the model URL changes', async () => {
  const { model, admin } = await startAssistant({ env: { SYNCANIX_MODEL_KEY: 'sk-model-key' } });
  model.enqueueReplies(...MODEL_TEST_REPLIES);
  expect(await admin.post('/model/test')).toMatchObject({ ok: true });
  model.enqueueReplies(createErrorHandler(401));
  expect(await admin.post('/model/test')).toEqual({
    ok: false,
    failedStage: 'tool_call',
    message: expect.stringMatching(/HTTP 401.*key •+$/),
  });

  const withoutModel = await startAssistant({ model: false });
  const stored = await withoutModel.admin.patch('/settings', {
    model: { name: 'openai:some-model' },
    modelKey: 'sk-stored',
  });
  expect(stored.secrets.modelKey).toBe('stored');
  expect(JSON.stringify(stored)).not.toContain('sk-stored');
  const updated = await withoutModel.admin.patch('/settings', {
    model: { name: 'compatible:x', url: model.env.SYNCANIX_MODEL_URL },
  });
  expect(updated.secrets.modelKey).toBeNull();
  // A URL from the console goes through the outbound guard, which rejects loopback addresses.
  expect(await withoutModel.admin.post('/model/test')).toMatchObject({ ok: false });
  expect(model.requests).toHaveLength(MODEL_TEST_REPLIES.length + 1);
});
