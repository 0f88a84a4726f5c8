import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  parseApiDocument,
  UnsupportedOperationError,
} from '../../../../../server/features/openapi-import/document.ts';
import { listOperations } from '../../../../../server/features/openapi-import/operations.ts';
import { convertOperation } from '../../../../../server/features/openapi-import/convert-operation.ts';
import { ApiError } from '../../../../../server/platform/errors.ts';
import { findSchemaProblem } from '../../../../../server/tools/validation/validate.ts';
import { mutateData, mutateText } from '../../../../support/mutations.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createParameter,
  createSchemaRef,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';

const Order = createObjectSchema(
  { size: { enum: ['s'], nullable: true }, parent: createSchemaRef('Order') },
  { required: ['size'] },
);
const OPENAPI_DOCUMENT = createOpenApiDocument(
  {
    '/orders/{id}': {
      parameters: [createParameter('path', 'id', { type: 'integer', minimum: 1 })],
      put: {
        tags: ['Orders'],
        parameters: [
          createParameter('query', 'ids', { type: 'array', items: STRING_SCHEMA }, { explode: false }),
        ],
        requestBody: createJsonBody({
          allOf: [
            createSchemaRef('Order'),
            { oneOf: [createObjectSchema({ a: STRING_SCHEMA }), createObjectSchema({ b: STRING_SCHEMA })] },
          ],
        }),
        responses: { 200: { content: { 'text/csv': {} } } },
      },
    },
  },
  {
    servers: [{ url: 'https://{region}.example.com', variables: { region: { default: 'eu' } } }],
    components: { schemas: { Order } },
  },
);
const SWAGGER_DOCUMENT = {
  swagger: '2.0',
  host: 'example.com',
  schemes: ['https'],
  consumes: ['multipart/form-data'],
  paths: {
    '/notes': {
      post: {
        parameters: [
          { in: 'formData', name: 'tags', type: 'array', items: STRING_SCHEMA, collectionFormat: 'pipes' },
        ],
      },
    },
  },
};

test.each([
  ['OpenAPI 3', OPENAPI_DOCUMENT],
  ['Swagger 2', SWAGGER_DOCUMENT],
])(
  'a mutated %s document is rejected with a reason, or converts to tools with valid schemas',
  async (_, document) => {
    const outcomes = { rejected: 0, converted: 0 };
    const mutatedSource = fc.oneof(mutateText(stringify(document)), mutateText(JSON.stringify(document)), {
      weight: 4,
      arbitrary: mutateData(document).map((data) => JSON.stringify(data)),
    });
    const property = fc.property(mutatedSource, (source) => {
      try {
        const parsed = parseApiDocument(source);
        for (const operation of listOperations(parsed)) {
          const tool = convertOperation(parsed, operation, { baseUrl: null, documentUrl: null });
          expect(findSchemaProblem(tool.inputSchema!)).toBeUndefined();
          outcomes.converted++;
        }
      } catch (error) {
        if (!(error instanceof UnsupportedOperationError || error instanceof ApiError)) throw error;
        outcomes.rejected++;
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 1_500 });
    expect(Math.min(outcomes.rejected, outcomes.converted)).toBeGreaterThan(100);
  },
);

test('YAML with exponential alias expansion or excessive nesting is rejected', () => {
  const aliasLevels = Array.from(
    { length: 12 },
    (_, index) => `a${index + 1}: &a${index + 1} [${`*a${index},`.repeat(9)}]`,
  );
  for (const body of [`a0: &a0 [x]\n${aliasLevels.join('\n')}`, `a: ${'['.repeat(20_000)}`])
    expect(() => parseApiDocument(`openapi: 3.0.0\n${body}`)).toThrow(ApiError);
});
