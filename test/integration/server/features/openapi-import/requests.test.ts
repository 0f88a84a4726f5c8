import { expect, test } from 'vitest';
import { createToolCallReply } from '../../../../support/model.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createParameter,
  createSchemaRef,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';
import { startImporter } from '../../../../support/openapi.ts';

const STRING_ARRAY_SCHEMA = { type: 'array', items: STRING_SCHEMA };
const createPostPathItem = (operationId: string, content: object) => ({
  post: { operationId, requestBody: { required: true, content } },
});

test('the model sees valid, distinct aliases for parameter names, and the request uses the originals', async () => {
  const { importDocument, model, visit, api } = await startImporter();
  const parameters = [
    createParameter('query', 'sent<'),
    createParameter('query', 'sent>'),
    createParameter('query', 'ids[]', STRING_ARRAY_SCHEMA),
  ];
  await importDocument(
    createOpenApiDocument({ '/messages': { get: { operationId: 'listMessages', parameters } } }),
  );
  let aliases: string[] = [];
  model.enqueueReplies((request) => {
    aliases = Object.keys(request.tools[0].function.parameters.properties);
    return createToolCallReply('shop_list_messages', {
      [aliases[0]!]: 'May',
      [aliases[1]!]: 'April',
      [aliases[2]!]: ['1', '2'],
    });
  });
  const visitor = await visit();
  await visitor.send('My messages?');
  await visitor.waitForReply('Done.');
  expect(new Set(aliases.filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(3);
  expect(decodeURIComponent(api.received[0]!.url)).toBe('/messages?sent<=May&sent>=April&ids[]=1&ids[]=2');
});

test('a path item’s parameter applies to each operation, and allOf merges the properties of its schemas', async () => {
  const { importDocument, getTool, runTool } = await startImporter();
  const schemas = {
    Named: createObjectSchema({ id: { type: 'integer' }, name: STRING_SCHEMA }, { required: ['name'] }),
    Priced: createObjectSchema({ price: { type: 'number' } }),
  };
  const item = {
    parameters: [createParameter('path', 'id', { type: 'integer' }, { required: true })],
    get: {},
    put: { requestBody: createJsonBody({ allOf: [createSchemaRef('Named'), createSchemaRef('Priced')] }) },
  };
  const { added } = await importDocument(
    createOpenApiDocument({ '/items/{id}': item }, { components: { schemas } }),
  );
  expect(added).toEqual(['shop_get_items_id', 'shop_put_items_id']);
  expect(getTool(added[1]).inputSchema.required).toEqual(['id', 'name']);
  expect(await runTool(added[0], { id: 7 })).toMatchObject({ method: 'GET', url: '/items/7', body: '' });
  expect(await runTool(added[1], { id: 7, body_id: 8, name: 'Mug', price: 0 })).toMatchObject({
    url: '/items/7',
    body: '{"id":8,"name":"Mug","price":0}',
  });
});

test('form bodies are sent as forms, from OpenAPI 3 and from Swagger 2', async () => {
  const { importDocument, runTool, getTool } = await startImporter();
  await importDocument(
    createOpenApiDocument({
      '/notes': createPostPathItem('add', {
        'application/x-www-form-urlencoded': {
          schema: createObjectSchema({ note: STRING_SCHEMA, tags: STRING_ARRAY_SCHEMA }),
        },
      }),
    }),
  );
  const swagger = {
    swagger: '2.0',
    parameters: { Note: { in: 'formData', name: 'note', type: 'string', required: true } },
    paths: {
      '/notes': {
        'x-owner': 'shop',
        parameters: [{ in: 'formData', name: 'size', type: 'string', enum: ['s', 'm'] }],
        post: {
          operationId: 'add',
          parameters: [
            { $ref: '#/parameters/Note' },
            { in: 'formData', name: 'tags', ...STRING_ARRAY_SCHEMA },
          ],
        },
      },
    },
  };
  await importDocument(swagger, { name: 'old' });
  const args = { note: 'a&b', tags: ['x', 'y'] };
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await runTool('shop_add', args)).toMatchObject({ headers, body: 'note=a%26b&tags=x&tags=y' });
  expect(await runTool('old_add', args)).toMatchObject({ headers, body: 'note=a%26b&tags=x%2Cy' });
  expect(getTool('old_add').inputSchema).toMatchObject({
    required: ['note'],
    properties: { size: { enum: ['s', 'm'] } },
  });
});

test('an unsupported operation is skipped with its reason, and the others are imported', async () => {
  const { importDocument, api } = await startImporter();
  const { added, skipped } = await importDocument(
    createOpenApiDocument({
      '/fine': { get: {}, trace: {} },
      '/bytes': createPostPathItem('a', { 'application/octet-stream': {} }),
      '/upload': createPostPathItem('b', {
        'multipart/form-data': { schema: createObjectSchema({ file: { type: 'string', format: 'binary' } }) },
      }),
      '/xml': createPostPathItem('c', {
        'application/xml': { schema: createObjectSchema({ a: STRING_SCHEMA }) },
      }),
      '/cookie': {
        get: { parameters: [createParameter('cookie', 'cart', STRING_SCHEMA, { required: true })] },
      },
      '/broken': { post: { requestBody: createJsonBody(createSchemaRef('Missing')) } },
      '/remote': { post: { requestBody: createJsonBody({ $ref: `${api.url}/schema.json` }) } },
      '/local': { $ref: './paths.json' },
      '/loop': { get: { parameters: [{ $ref: '#/paths/~1loop/get/parameters/0' }] } },
    }),
  );
  expect(added).toEqual(['shop_get_fine']);
  expect(Object.fromEntries(skipped.map(({ operation, reason }: any) => [operation, reason]))).toEqual({
    'TRACE /fine': expect.stringContaining('TRACE'),
    'POST /bytes': expect.stringContaining('application/octet-stream'),
    'POST /upload': expect.stringContaining('file upload'),
    'POST /xml': expect.stringContaining('application/xml'),
    'GET /cookie': expect.stringContaining('"cart"'),
    'POST /broken': expect.stringContaining('Missing, which is not in the document'),
    'POST /remote': expect.stringContaining('another file'),
    '/local': expect.stringContaining('another file'),
    'GET /loop': expect.stringContaining('back to itself'),
  });
  expect(api.received).toEqual([]);
});

test('arrays, objects, text and additional properties are serialized as the document specifies', async () => {
  const { importDocument, runTool } = await startImporter();
  const objectSchema = createObjectSchema({ a: STRING_SCHEMA });
  const parameters = [
    createParameter('query', 'csv', STRING_ARRAY_SCHEMA, { explode: false }),
    createParameter('query', 'pipe', STRING_ARRAY_SCHEMA, { style: 'pipeDelimited' }),
    createParameter('query', 'deep', objectSchema, { style: 'deepObject', explode: true }),
    createParameter('query', 'flat', objectSchema),
    { in: 'query', name: 'json', content: { 'application/json': { schema: objectSchema } } },
    createParameter('query', 'user.id'),
    createParameter('header', 'X-Tenant'),
    createParameter('path', 'type', STRING_SCHEMA, { style: 'label' }),
  ];
  const responses = { 200: { content: { 'application/vnd.api+json': {} } } };
  await importDocument(
    createOpenApiDocument({
      '/find{type}': { get: { operationId: 'find', parameters, responses } },
      '/bulk': { delete: { operationId: 'bulk', requestBody: createJsonBody(STRING_ARRAY_SCHEMA) } },
      '/open': createPostPathItem('open', {
        'application/json': { schema: { ...objectSchema, additionalProperties: true } },
      }),
      '/text': createPostPathItem('text', { 'text/plain': { schema: STRING_SCHEMA } }),
      '/patch': createPostPathItem('patch', {
        'application/merge-patch+json': {
          schema: createObjectSchema({ a: { ...STRING_SCHEMA, nullable: true } }),
        },
      }),
    }),
  );
  const [arrayValue, objectValue] = [['1', '2'], { a: 'b' }];
  const request = await runTool('shop_find', {
    type: 'csv',
    csv: arrayValue,
    pipe: arrayValue,
    deep: objectValue,
    flat: objectValue,
    json: objectValue,
    'query_user.id': '5',
    'X-Tenant': 't',
  });
  expect(decodeURIComponent(request.url)).toBe(
    '/find.csv?csv=1,2&pipe=1|2&deep[a]=b&a=b&json={"a":"b"}&user.id=5',
  );
  expect(request.headers).toMatchObject({ 'x-tenant': 't', accept: 'application/vnd.api+json' });
  expect(await runTool('shop_bulk', { body: arrayValue })).toMatchObject({
    method: 'DELETE',
    body: '["1","2"]',
  });
  expect((await runTool('shop_open', { a: 'b', more: 1 })).body).toBe('{"a":"b","more":1}');
  expect(await runTool('shop_text', { body: 'a "b"' })).toMatchObject({
    body: 'a "b"',
    headers: { 'content-type': 'text/plain' },
  });
  expect(await runTool('shop_patch', { a: null })).toMatchObject({
    body: '{"a":null}',
    headers: { 'content-type': 'application/merge-patch+json' },
  });
});

test('credential parameters and reserved headers never become arguments', async () => {
  const { importDocument, getTool } = await startImporter();
  const parameters = [
    createParameter('header', 'Authorization'),
    createParameter('query', 'api_key'),
    createParameter('header', 'Idempotency-Key'),
    createParameter('query', 'q'),
  ];
  const securitySchemes = { key: { type: 'apiKey', in: 'query', name: 'api_key' } };
  await importDocument(
    createOpenApiDocument({ '/a': { get: { parameters } } }, { components: { securitySchemes } }),
  );
  expect(Object.keys(getTool('shop_get_a').inputSchema.properties)).toEqual(['q']);
});

test('OpenAPI 3.2’s QUERY method and querystring parameter are supported', async () => {
  const { importDocument, runTool } = await startImporter();
  const queryStringParameter = {
    in: 'querystring',
    name: 'all',
    content: { 'application/x-www-form-urlencoded': { schema: createObjectSchema({ page: STRING_SCHEMA }) } },
  };
  const item = {
    query: {
      parameters: [queryStringParameter],
      requestBody: createJsonBody(createObjectSchema({ q: STRING_SCHEMA })),
    },
    additionalOperations: { COPY: {} },
  };
  const { skipped } = await importDocument(createOpenApiDocument({ '/a': item }, { openapi: '3.2.0' }));
  expect(skipped).toMatchObject([{ operation: 'COPY /a' }]);
  expect(await runTool('shop_query_a', { page: '2', q: 'x' })).toMatchObject({
    method: 'QUERY',
    url: '/a?page=2',
    body: '{"q":"x"}',
  });
});
