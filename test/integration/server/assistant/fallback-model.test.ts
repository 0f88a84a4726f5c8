import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { COOL_DOWN_MS } from '../../../../server/assistant/providers/circuit-breaker.ts';
import { exportCatalog } from '../../../../server/features/catalog-file/format.ts';
import { closeAfterTest, createAbility, startAssistant } from '../../../support/assistant.ts';
import { runCli } from '../../../support/process.ts';
import { createToolCallReply, startModel, writeChunk } from '../../../support/model.ts';
import { waitUntil } from '../../../support/wait.ts';
import { MODEL_TEST_REPLIES } from '../../../support/model-test-replies.ts';

/** Starts a server whose primary model is `compatible`, and whose fallback is Gemini. */
async function startWithFallback() {
  const fallback = closeAfterTest(await startModel('From the fallback.', { provider: 'google' }));
  const assistant = await startAssistant({
    env: {
      SYNCANIX_TRUSTED_PROXIES: 'loopback',
      SYNCANIX_MODEL_KEY: 'primary-key',
      SYNCANIX_FALLBACK_MODEL: fallback.env.SYNCANIX_MODEL,
      SYNCANIX_FALLBACK_MODEL_URL: fallback.env.SYNCANIX_MODEL_URL,
      SYNCANIX_FALLBACK_MODEL_KEY: 'fallback-key',
    },
  });
  return { ...assistant, fallback };
}

test('the fallback finishes a turn in its own format, the owner is told, and the primary model returns', async () => {
  const { model, fallback, server, admin, visit } = await startWithFallback();
  await admin.patch('/settings', { limits: { stepsPerTurn: 2 } });
  const visitor = await visit({ abilities: [createAbility('count', { permission: 'read' })] });
  model.enqueueReplies(createToolCallReply('count'), { status: 503 }, { status: 503 });
  await visitor.send('How many?');
  await visitor.perform(await visitor.waitForCall('ready'), { state: 'succeeded', result: 'Seventeen' });
  await visitor.waitForReply('From the fallback.');
  expect(fallback.getToolResults()).toEqual([expect.stringContaining('Seventeen')]);

  fallback.enqueueReplies('During the cool-down.');
  await visitor.send('And now?');
  await visitor.waitForReply('During the cool-down.');
  expect(model.requests).toHaveLength(3);
  expect(JSON.stringify(fallback.received)).not.toContain('primary-key');
  expect(JSON.stringify(model.received)).not.toContain('fallback-key');

  const alert = await waitUntil(async () => (await admin.get('/alerts')).items[0]);
  expect(alert).toMatchObject({
    kind: 'model_fallback',
    message: expect.stringMatching(/compatible:mock.*503.*google:/),
  });
  expect(server.logs.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ model: 'compatible:mock', fallback: fallback.env.SYNCANIX_MODEL }),
  );
  const metrics = await server.services.metrics.registry.metrics();
  expect(metrics).toContain('syncanix_model_fallback_requests_total 2');
  expect(metrics).toContain('syncanix_model_tokens_total{direction="input"} 300');

  fallback.enqueueReplies(...MODEL_TEST_REPLIES);
  expect(await admin.post('/model/fallback/test')).toEqual({
    ok: true,
    message: expect.stringMatching(/^google:/),
  });

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + COOL_DOWN_MS, shouldAdvanceTime: true });
  onTestFinished(() => {
    vi.useRealTimers();
  });
  for (const text of ['The probe.', 'After the probe.']) {
    model.enqueueReplies(text);
    await visitor.send('Again?');
    await visitor.waitForReply(text);
  }
  expect(visitor.getItems().filter(({ type }) => type === 'notice')).toEqual([]);
});

test('only an outage before any text is repeated on the fallback', async () => {
  const { model, fallback, visit } = await startWithFallback();
  async function sendUntilNotice(code: string, address = '203.0.113.1') {
    const visitor = await visit({ address });
    await visitor.send('Hi');
    await visitor.waitForNotice(code);
    return visitor;
  }

  model.enqueueReplies({ status: 400 }, (_, response) => {
    writeChunk(response, {}, 'content_filter');
    response.end();
  });
  await sendUntilNotice('model_failed');
  await sendUntilNotice('refused');

  model.enqueueReplies((_, response) => {
    writeChunk(response, { content: 'Half a' });
    response.end();
  });
  const interrupted = await sendUntilNotice('model_failed', '203.0.113.2');
  // A prompt can cause that failure, so other visitors keep the primary model.
  const otherVisitor = await visit();
  await otherVisitor.send('Hi');
  await otherVisitor.waitForReply('Done.');
  expect(fallback.requests).toEqual([]);
  await interrupted.sendCommand('retry');
  await interrupted.waitForReply('From the fallback.');

  // If both fail, the turn ends, and the next attempt starts with the primary model.
  model.enqueueReplies({ status: 401 });
  fallback.enqueueReplies({ status: 401 });
  const unanswered = await sendUntilNotice('model_failed');
  await unanswered.sendCommand('retry');
  await unanswered.waitForReply('Done.');
  expect([model.requests.length, fallback.requests.length]).toEqual([6, 2]);

  await model.close();
  const visitor = await visit();
  await visitor.send('Hi');
  await visitor.waitForReply('From the fallback.');
});

test('a stored fallback key survives a rotation, is not exported, and is dropped when a file moves the model', async () => {
  const { server, admin } = await startAssistant({
    env: {
      SYNCANIX_SECRET_KEY: 'the-old-secret-key-of-the-test',
      SYNCANIX_NEW_SECRET_KEY: 'the-new-secret-key-of-the-test',
    },
  });
  const { catalog, models } = server.services;
  const getKey = () => models.getFallbackModel(catalog.current)?.config.apiKey;
  await admin.patch('/settings', {
    fallbackModel: { name: 'anthropic:second' },
    fallbackModelKey: 'fallback-key',
  });
  const versionBefore = catalog.current.version;
  await runCli(['rotate-key', '--data', server.dataDir], server.env);
  await waitUntil(() => catalog.current.version > versionBefore);
  expect(getKey()).toBe('fallback-key');

  const file = exportCatalog(catalog.current);
  expect(file).not.toContain('fallback-key');
  const path = join(server.dataDir, 'catalog.yaml');
  writeFileSync(path, file.replace('anthropic:second', 'google:second'));
  const { output } = await runCli(['apply', path, '--data', server.dataDir], server.env);
  expect(output).toContain('- the stored fallback model key');
  await waitUntil(() => models.getFallbackModel(catalog.current)?.id === 'google:second');
  expect(getKey()).toBeUndefined();
});
