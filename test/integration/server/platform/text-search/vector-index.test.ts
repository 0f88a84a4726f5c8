import { afterAll, beforeEach, expect, test } from 'vitest';
import { createVectorIndex } from '../../../../../server/platform/text-search/vector-index.ts';
import {
  deleteUnusedVectors,
  openVectorStore,
} from '../../../../../server/platform/text-search/vector-store.ts';
import { quantizeEmbedding } from '../../../../../server/platform/text-search/vectors.ts';
import { startTestServer } from '../../../../support/server.ts';

const server = await startTestServer();
const { db } = server.services.store;
afterAll(() => server.close());
beforeEach(async () => {
  await db.deleteFrom('embeddings').execute();
});

const createDocuments = (...texts: string[]) => texts.map((text, index) => ({ id: `doc${index}`, text }));

/** A text is its own embedding, as JSON. */
async function openIndex(modelKey = 'model', reference = [1, 0]) {
  const embeddedTexts: string[] = [];
  const store = await openVectorStore(db, modelKey, quantizeEmbedding(reference)!);
  const index = createVectorIndex(store, async (texts) => {
    embeddedTexts.push(...texts);
    return texts.map((text) => quantizeEmbedding(JSON.parse(text)));
  });
  return { index, embeddedTexts };
}

test('an update embeds only new texts, and a search returns only the given ids', async () => {
  const { index, embeddedTexts } = await openIndex();
  const query = quantizeEmbedding([-1, 1])!;
  await index.update(createDocuments('[1,0]', '[0,1]', '[-1,1]'));
  expect(index.findNearest(query, ['doc0', 'doc1', 'unknown'], 5)).toEqual(['doc1', 'doc0']);

  await index.update(createDocuments('[-2,2]', '[0,1]'));
  expect(index.findNearest(query, ['doc0', 'doc1', 'doc2'], 5)).toEqual(['doc0', 'doc1']);
  expect(embeddedTexts).toEqual(['[1,0]', '[0,1]', '[-1,1]', '[-2,2]']);
});

test('a text without a vector lowers the coverage', async () => {
  const { index } = await openIndex();
  await index.update(createDocuments('[1,0]', '[0,0]', '[1,0]', '[0,1]'));
  expect([index.size, index.coverage]).toEqual([4, 0.75]);
});

test.each([
  ['the same model', 'model', [1, 0], 0],
  ['the same model with slightly different output', 'model', [1, 0.05], 0],
  ['another model', 'other', [1, 0], 130],
  ['another model under the same name', 'model', [0, 1], 130],
  ['another dimension', 'model', [1, 0, 0], 130],
])('stored vectors are reused only within their space: %s', async (_, modelKey, reference, expectedCount) => {
  const documents = createDocuments(...Array.from({ length: 130 }, (_item, value) => `[-50,${value}]`));
  await (await openIndex()).index.update(documents);
  const { index, embeddedTexts } = await openIndex(modelKey, reference);
  await index.update(documents);
  expect(embeddedTexts).toHaveLength(expectedCount);
  expect(index.findNearest(quantizeEmbedding([-1, 0])!, ['doc129', 'doc0'], 1)).toEqual(['doc0']);
});

test('vectors that were not used for a week are deleted', async () => {
  await (await openIndex()).index.update(createDocuments('[1,0]', '[0,1]'));
  await db
    .updateTable('embeddings')
    .set({ used_at: Date.now() - 8 * 86_400_000 })
    .execute();
  const { index, embeddedTexts } = await openIndex();
  await index.update(createDocuments('[1,0]'));
  await index.markUsed();
  await deleteUnusedVectors(db);

  const restarted = await openIndex();
  await restarted.index.update(createDocuments('[1,0]', '[0,1]'));
  expect([embeddedTexts, restarted.embeddedTexts]).toEqual([[], ['[0,1]']]);
});
