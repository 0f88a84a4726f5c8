import { expect, test } from 'vitest';
import { getPromptSize } from '../../../../../console/features/openapi/selection-plan.ts';
import { startAssistant } from '../../../../support/assistant.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';

const paths = Array.from({ length: 30 }, (_, index) => [
  `/orders${index}`,
  {
    post: {
      description: `Creates a “kind ${index}” order. ${'It is then checked by the warehouse. '.repeat(index)}`,
      requestBody: createJsonBody(createObjectSchema({ note: { ...STRING_SCHEMA, maxLength: index + 1 } })),
    },
  },
]);
const IMPORT = {
  name: 'shop',
  document: JSON.stringify(createOpenApiDocument(Object.fromEntries(paths))),
  baseUrl: '/api',
};
const OTHER_TOOL = {
  kind: 'http',
  description: 'Lists the stores.',
  request: { method: 'GET', url: '/stores' },
};

test('the preview’s figure is the size of a real request, and the limit below which its tools are shortened', async () => {
  const { admin, model, visit } = await startAssistant({ modelOptions: { provider: 'openai' } });
  await admin.put('/tools/stores', OTHER_TOOL);
  await admin.put('/tools/disabled', { ...OTHER_TOOL, enabled: false });
  const { promptCost, operations } = await admin.post('/openapi', { ...IMPORT, dryRun: true });
  const selectedOperations = operations.slice(10);
  const { length, toolCount } = getPromptSize(promptCost, selectedOperations);
  await admin.post('/openapi', {
    ...IMPORT,
    operations: selectedOperations.map(({ operation }) => operation),
  });

  async function sendWithLimit(toolCharacters: number): Promise<string[]> {
    await admin.patch('/settings', { limits: { toolCharacters } });
    const visitor = await visit();
    await visitor.send('Hello');
    await visitor.waitForReply('Done.');
    return model.getToolNames();
  }

  const toolNames = await sendWithLimit(length);
  const sentLength = JSON.stringify(model.requests.at(-1).tools).length;
  expect(toolNames.filter((name) => name !== 'read-result')).toHaveLength(toolCount);
  expect(sentLength).toBeLessThanOrEqual(length);
  // The figure reserves space for the longest wrapper of the list, which is another provider’s.
  expect(length - sentLength).toBeLessThanOrEqual(64);
  expect(await sendWithLimit(length - 1)).toContain('search-tools');
});
