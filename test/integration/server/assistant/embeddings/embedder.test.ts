import { expect, test } from 'vitest';
import { createEmbedder } from '../../../../../server/assistant/embeddings/embedder.ts';
import { createModelRegistry } from '../../../../../server/assistant/providers/models.ts';
import { readEnvironment } from '../../../../../server/platform/environment.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startEmbeddingModel } from '../../../../support/embedding-model.ts';

async function startEmbedder(provider?: string, embeddingTimeoutMs = 20_000) {
  const service = closeAfterTest(await startEmbeddingModel([/mug/, /hat/], provider));
  const models = createModelRegistry({ env: readEnvironment(service.env) } as never);
  const { signal } = new AbortController();
  return {
    service,
    embedder: createEmbedder({ model: models.getEmbeddingModel()!, timing: { embeddingTimeoutMs }, signal }),
  };
}

test.each(['openai', 'google', 'compatible'])('%s embeds queries and documents', async (provider) => {
  const { embedder } = await startEmbedder(provider);
  expect([...(await embedder.embedQuery('a mug')).vector.values]).toEqual([13, 127, 0]);
  const vectors = await embedder.embedDocuments(['a hat', 'a mug'], 3);
  expect(vectors.map((vector) => [...vector!.values])).toEqual([
    [13, 0, 127],
    [13, 127, 0],
  ]);
});

test('a long text is cut on a whole character, and a lone surrogate is replaced', async () => {
  const { service, embedder } = await startEmbedder();
  await embedder.embedQuery(` \ud83d${'😀'.repeat(1_000)}`);
  expect(service.requests).toEqual([[`\ufffd${'😀'.repeat(199)}`]]);
});

test('a rejected batch is split, and only the rejected text gets no vector', async () => {
  const { service, embedder } = await startEmbedder();
  service.state.getFailure = (texts) => (texts.length > 2 ? 413 : texts.includes('bad') ? 500 : undefined);
  const vectors = await embedder.embedDocuments(['a', 'b', 'bad', 'c', 'd'], 3);
  expect(vectors.map(Boolean)).toEqual([true, true, false, true, true]);
});

test.each([
  [429, 1],
  [500, 4],
])('a service that always answers %i fails after %i requests, without its message', async (status, count) => {
  const { service, embedder } = await startEmbedder();
  service.state.getFailure = () => status;
  await expect(embedder.embedDocuments(['a', 'b', 'c', 'd'], 3)).rejects.toMatchObject({
    message: `The provider answered HTTP ${status}.`,
  });
  expect(service.requests).toHaveLength(count);
});

test('documents of another dimension are an error', async () => {
  const { embedder } = await startEmbedder();
  await expect(embedder.embedDocuments(['a'], 4)).rejects.toThrow('changed from 4 to 3');
});

test('a query that gets no reply times out', async () => {
  const { service, embedder } = await startEmbedder('compatible', 20);
  service.state.getFailure = () => 'hang';
  await expect(embedder.embedQuery('a mug')).rejects.toMatchObject({ failure: 'timeout' });
});
