import { expect, test } from 'vitest';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { applyCatalogFile } from '../../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createSchemaRef,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';
import { createMcpTool, createMockMcpServer } from '../../../../support/mcp.ts';
import { startImporter } from '../../../../support/openapi.ts';
import { startWithApi } from '../../../../support/tools.ts';

function createDocument(...fieldNames: string[]) {
  const schema = createObjectSchema(Object.fromEntries(fieldNames.map((name) => [name, STRING_SCHEMA])));
  const operation = { operationId: 'order', responses: { 201: createJsonBody(createSchemaRef('Order')) } };
  return createOpenApiDocument(
    { '/orders': { post: operation } },
    { components: { schemas: { Order: schema } } },
  );
}

test('a suggested mapping is stored but not applied, and is in no export, fingerprint or list of changes', async () => {
  const { admin, server, importDocument, getTool } = await startImporter();
  const { services } = server;
  const getFingerprint = () =>
    services.toolResolver.findTool(services.catalog.current, undefined, 'shop_order')!.getFingerprint();
  await importDocument(createDocument('id', 'avatar_url'));
  const fingerprint = getFingerprint();
  expect(await admin.get('/tools/shop_order')).toMatchObject({ output: [], suggestedOutput: ['id'] });
  expect((await admin.get('/tools?brief=true')).items[0]).not.toHaveProperty('suggestedOutput');

  const text = exportCatalog(services.catalog.current);
  expect(text).not.toContain('suggestedOutput');
  expect(
    applyCatalogFile(createDraft(services.catalog.current), services, parseCatalogFile(text), {}).changes,
  ).toEqual([]);

  expect(await importDocument(createDocument('id', 'state', 'avatar_url'))).toMatchObject({ changed: [] });
  expect(getTool('shop_order').suggestedOutput).toEqual(['id', 'state']);
  expect(getFingerprint()).toBe(fingerprint);
});

test('an MCP tool gets a suggested mapping from its outputSchema', async () => {
  const outputSchema = createObjectSchema({ id: STRING_SCHEMA, api_key: STRING_SCHEMA });
  const { admin, api } = await startWithApi(
    createMockMcpServer([createMcpTool('search', { outputSchema })]).handleRequest,
  );
  await admin.put('/mcp-servers/depot', { url: api.url });
  await admin.post('/mcp-servers/depot/import', { tools: ['search'] });
  expect(await admin.get('/tools/depot_search')).toMatchObject({ output: [], suggestedOutput: ['id'] });
});
