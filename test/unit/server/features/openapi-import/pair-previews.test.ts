import { expect, test } from 'vitest';
import { convertOperation } from '../../../../../server/features/openapi-import/convert-operation.ts';
import { parseApiDocument } from '../../../../../server/features/openapi-import/document.ts';
import { listOperations } from '../../../../../server/features/openapi-import/operations.ts';
import { createPreviewPairer } from '../../../../../server/features/openapi-import/pair-previews.ts';
import { getResponseShape } from '../../../../../server/features/openapi-import/response-shape.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createParameter,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';

/** Returns the preview of the one write in a document with `operations`, whose keys are such as `GET /orders`. */
function findPreview(operations: Record<string, object>, overrides: object = {}) {
  const paths: Record<string, object> = {};
  for (const [key, operation] of Object.entries(operations)) {
    const [method = '', path = ''] = key.split(' ');
    paths[path] = { ...paths[path], [method]: operation };
  }
  const document = parseApiDocument(JSON.stringify(createOpenApiDocument(paths, overrides)));
  const candidates = listOperations(document).map((operation) => ({
    name: operation.key,
    tool: convertOperation(document, operation, { baseUrl: '/api', documentUrl: null }),
    responseShape: getResponseShape(document, operation.readFields()),
  }));
  const { reads = [], writes = [] } = Object.groupBy(candidates, ({ name }) =>
    name.startsWith('GET') ? 'reads' : 'writes',
  );
  return createPreviewPairer(reads)(writes[0]!.tool);
}

const createRead = (schema: object) => ({ responses: { 200: createJsonBody(schema) } });
const READS = {
  'GET /issues': createRead(createObjectSchema({ count: { type: 'integer' }, issues: { type: 'array' } })),
  'GET /issues/{index}': createRead(createObjectSchema({ title: STRING_SCHEMA })),
  'GET /issues/{index}/labels': createRead({ type: 'array' }),
  'GET /issues/{index}/watchers/{user}': { responses: { 204: {} } },
  'GET /carts/{id}': createRead(createObjectSchema({ items: { type: 'array' } })),
  'GET /users/{username}': {},
  'GET /settings': createRead(createObjectSchema({ language: STRING_SCHEMA })),
};

test.each([
  ['PATCH /issues/{index}', 'Edit an issue', 'GET /issues/{index}'],
  ['DELETE /carts/{id}/', 'Delete a cart', 'GET /carts/{id}'],
  ['PUT /users/{username}', 'Create or update a user', 'GET /users/{username}'],
  ['PATCH /settings', 'Change the settings', 'GET /settings'],
  ['POST /issues/{index}/close', 'Close', 'GET /issues/{index}'],
  ['POST /issues/{index}:close', 'Close', 'GET /issues/{index}'],
  ['POST /issues/{index}/delete', 'Delete', 'GET /issues/{index}'],
  ['DELETE /issues/{index}/pin', 'Unpin an issue', 'GET /issues/{index}'],
  ['DELETE /issues/{index}/labels/{id}', 'Remove a label from an issue', 'GET /issues/{index}'],
  ['PUT /issues/{index}/watchers/{user}', 'Subscribe a user to an issue', 'GET /issues/{index}'],
  ['DELETE /issues/{index}/comments/{id}', 'Delete an issue comment', undefined],
  ['PATCH /issues/{index}/comments/{id}', 'Edit a comment', undefined],
  ['POST /issues/{index}/comments/delete', 'Delete comments', undefined],
  ['DELETE /issues', 'Delete issues', undefined],
  ['POST /users/{username}', 'Create a user', undefined],
  ['DELETE /users/{id}', 'Delete a user', undefined],
])('%s (%s) is paired with %s', (write, summary, expected) => {
  expect(findPreview({ ...READS, [write]: { summary } })?.tool).toBe(expected);
});

test('path parameters are matched by position', () => {
  const preview = findPreview({
    'GET /shops/{shop}/orders/{id}': {},
    'DELETE /shops/{id}/orders/{order_id}': {},
  });
  expect(preview?.args).toEqual({ shop: '{{id}}', id: '{{order_id}}' });
});

test('the read’s other arguments come from the write or from their schema, or there is no pair', () => {
  const tenant = createParameter('header', 'X-Tenant', STRING_SCHEMA, { required: true });
  const version = createParameter('query', 'version', { enum: ['2'] }, { required: true });
  const read = { 'GET /files/{path}': { parameters: [tenant, version, createParameter('query', 'ref')] } };
  const requestBody = createJsonBody(createObjectSchema({ branch: STRING_SCHEMA }));
  expect(findPreview({ ...read, 'PUT /files/{path}': { parameters: [tenant], requestBody } })?.args).toEqual({
    path: '{{path}}',
    'X-Tenant': '{{X-Tenant}}',
    version: '2',
    ref: '{{branch}}',
  });
  expect(findPreview({ ...read, 'PUT /files/{path}': {} })).toBeUndefined();
});

test.each([
  [{ type: 'object' }, 'GET /logs/{id}'],
  [{ $ref: '#/definitions/Missing' }, 'GET /logs/{id}'],
  [{ type: 'array' }, undefined],
  [{ type: 'file' }, undefined],
])('in Swagger 2, a GET that returns %j gives the pair %s', (schema, expected) => {
  const operations = { 'GET /logs/{id}': { responses: { 200: { schema } } }, 'DELETE /logs/{id}': {} };
  expect(findPreview(operations, { openapi: undefined, swagger: '2.0' })?.tool).toBe(expected);
});
