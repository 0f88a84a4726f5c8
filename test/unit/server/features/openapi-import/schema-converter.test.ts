import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_SCHEMA_LENGTH } from '../../../../../protocol/limits.ts';
import {
  parseApiDocument,
  UnsupportedOperationError,
} from '../../../../../server/features/openapi-import/document.ts';
import { listOperations } from '../../../../../server/features/openapi-import/operations.ts';
import { convertOperation } from '../../../../../server/features/openapi-import/convert-operation.ts';
import { toPortableSchema } from '../../../../../server/assistant/providers/portable-schema.ts';
import { ApiError } from '../../../../../server/platform/errors.ts';
import { assertMatchesSchema, findSchemaProblem } from '../../../../../server/tools/validation/validate.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createSchemaRef,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

function convertTools(source: object | string) {
  const document = parseApiDocument(typeof source === 'string' ? source : JSON.stringify(source));
  return listOperations(document).map((operation) =>
    convertOperation(document, operation, { baseUrl: '/', documentUrl: null }),
  );
}
const convertBodySchema = (body: object, schemas = {}): any =>
  convertTools(
    createOpenApiDocument(
      { '/a': { post: { requestBody: createJsonBody(body) } } },
      { components: { schemas } },
    ),
  )[0]!.inputSchema;

test('only a cyclic reference is truncated, and a schema referenced twice is inlined twice', () => {
  const schema = convertBodySchema(createSchemaRef('Folder'), {
    Base: createObjectSchema({ id: STRING_SCHEMA }),
    Person: createObjectSchema({ name: STRING_SCHEMA }),
    Folder: {
      allOf: [
        createSchemaRef('Base'),
        createObjectSchema({
          owner: createSchemaRef('Person'),
          editor: createSchemaRef('Person'),
          files: { type: 'array', items: createSchemaRef('File') },
        }),
      ],
    },
    File: { allOf: [createSchemaRef('Base'), createObjectSchema({ folder: createSchemaRef('Folder') })] },
  });
  expect(schema.properties).toEqual({
    id: STRING_SCHEMA,
    owner: createObjectSchema({ name: STRING_SCHEMA }),
    editor: createObjectSchema({ name: STRING_SCHEMA }),
    files: { type: 'array', items: createObjectSchema({ id: STRING_SCHEMA, folder: {} }) },
  });
  expect(() =>
    assertMatchesSchema(schema, { files: [{ folder: { files: [{ id: 'deep' }] } }] }),
  ).not.toThrow();
});

test('exponentially expanding references yield a bounded schema that keeps its top levels', () => {
  const levels = Array.from({ length: 40 }, (_, index) => [
    `L${index}`,
    createObjectSchema(
      Object.fromEntries([...'abcdef'].map((key) => [key, createSchemaRef(`L${index + 1}`)])),
    ),
  ]);
  const schema = convertBodySchema(createSchemaRef('L0'), {
    ...Object.fromEntries(levels),
    L40: STRING_SCHEMA,
  });
  expect(JSON.stringify(schema).length).toBeLessThanOrEqual(MAX_SCHEMA_LENGTH);
  expect(schema.properties.f.properties.f.type).toBe('object');
});

test('exponentially expanding unions at one depth are rejected without hanging', () => {
  const levels = Array.from({ length: 40 }, (_, index) => [
    `L${index}`,
    { anyOf: [createSchemaRef(`L${index + 1}`), createSchemaRef(`L${index + 1}`)] },
  ]);
  expect(() =>
    convertBodySchema(createSchemaRef('L0'), { ...Object.fromEntries(levels), L40: STRING_SCHEMA }),
  ).toThrow('don’t fit');
});

test('a cycle of YAML aliases is truncated', () => {
  const [tool] = convertTools(`openapi: 3.1.0
paths: { /a: { post: { requestBody: { content: { application/json: { schema: &node { type: object, properties: { next: *node } } } } } } } }`);
  expect(tool!.inputSchema!.properties).toEqual({ next: { type: 'object' } });
});

test('the OpenAPI 3.0 schema dialect converts to JSON Schema', () => {
  const fields = {
    id: { type: 'integer', readOnly: true },
    size: { type: 'string', enum: ['s', 1], nullable: true, example: 's', xml: {} },
    owner: { allOf: [createSchemaRef('Person')], nullable: true },
    price: { type: 'number', minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false },
    code: { type: 'string', pattern: '(?i)^\\Aabc' },
    either: { oneOf: [{ type: 'number' }, { type: 'integer' }] },
  };
  const schema = convertBodySchema(
    { allOf: [createObjectSchema(fields), { required: ['id', 'price'] }] },
    { Person: createObjectSchema({ name: STRING_SCHEMA }) },
  );
  expect(schema.required).toEqual(['price']);
  expect(schema.properties).toEqual({
    size: { type: ['string', 'null'], enum: ['s', '1', null] },
    owner: { type: ['object', 'null'], properties: { name: STRING_SCHEMA } },
    price: { type: 'number', exclusiveMinimum: 0, maximum: 9 },
    code: STRING_SCHEMA,
    either: { anyOf: [{ type: 'number' }, { type: 'integer' }] },
  });
  expect(() => assertMatchesSchema(schema, { price: 1, size: null, owner: null, either: 1 })).not.toThrow();
  expect(() => assertMatchesSchema(schema, { price: 0 })).toThrow('price must be > 0');
});

test('quoted numbers and booleans are coerced to the declared type', () => {
  const fields = {
    page: { type: 'integer', enum: ['1', '2'], default: '1', minimum: '1' },
    all: { type: 'boolean', enum: ['true', 'False'] },
    code: { type: 'string', default: '1', maxLength: '4' },
  };
  expect(convertBodySchema(createObjectSchema(fields)).properties).toEqual({
    page: { type: 'integer', enum: [1, 2], default: 1, minimum: 1 },
    all: { type: 'boolean', enum: [true, false] },
    code: { type: 'string', default: '1', maxLength: 4 },
  });
});

test('for any generated document, an operation is rejected or has a valid schema', async () => {
  const KEYS =
    'type format enum const default minimum exclusiveMinimum multipleOf minLength maxItems pattern required nullable readOnly description $ref properties items prefixItems additionalProperties allOf anyOf oneOf a b in name schema content style explode application/json'.split(
      ' ',
    );
  const LEAF_VALUES = [
    'string',
    'array',
    'object',
    'file',
    'query',
    'path',
    'header',
    'body',
    'formData',
    '(',
    'a',
    '#/x',
    '#/x/a',
    '__proto__',
    -1,
    0,
    1.5,
    true,
    false,
    null,
  ];
  const { node } = fc.letrec((tie) => ({
    node: fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { maxKeys: 8, minKeys: 2 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...LEAF_VALUES),
      tie('node'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  const ajv = new Ajv2020({ strict: false });
  let convertedCount = 0;
  const property = fc.property(node, node, node, fc.boolean(), (x, schema, extra: any, isSwagger) => {
    const operation = {
      parameters: [{ in: 'query', name: 'q', ...extra }],
      requestBody: createJsonBody(schema as object),
    };
    try {
      const [tool] = convertTools({
        ...(isSwagger ? { swagger: '2.0' } : { openapi: '3.1.0' }),
        x,
        paths: { '/{a}': { post: operation } },
      });
      expect(ajv.validateSchema(tool!.inputSchema!) || ajv.errorsText()).toBe(true);
      expect(findSchemaProblem(tool!.inputSchema!)).toBeUndefined();
      convertedCount++;
    } catch (error) {
      if (!(error instanceof UnsupportedOperationError || error instanceof ApiError)) throw error;
    }
  });
  await fc.assert(property, { seed: 3, numRuns: getRunCount(600) });
  expect(convertedCount).toBeGreaterThan(getRunCount(300));
});

test.each([
  [{ enum: [1, 2], 'x-enum-varnames': ['Low', 'High'] }, { 'x-enum-titles': ['Low', 'High'] }],
  [
    { enum: [1, 1, 2], 'x-enum-descriptions': ['Low', 'Low', 'High'] },
    { enum: [1, 2], 'x-enum-titles': ['Low', 'High'] },
  ],
  [{ enum: ['a', 'b'], 'x-enumDescriptions': { b: 'Blocked' } }, { 'x-enum-titles': ['', 'Blocked'] }],
  [
    { allOf: [{ enum: [1, 2], 'x-enum-varnames': ['Low', 'High'] }, { enum: [2] }] },
    { enum: [2], 'x-enum-titles': ['High'] },
  ],
  [{ type: 'array', enum: [1], 'x-enum-varnames': ['Low'] }, { items: { 'x-enum-titles': ['Low'] } }],
  [
    { oneOf: [{ const: 1, title: 'Low' }, { const: 2 }] },
    { anyOf: [{ 'x-enum-titles': ['Low'] }, { enum: [2] }] },
  ],
  [{ type: 'string', contentEncoding: 'base64' }, { contentEncoding: 'base64' }],
])('keeps what a dialog displays of %j, and the model is not sent it', (field, expected) => {
  const schema = convertBodySchema(createObjectSchema({ field }));
  expect(schema.properties.field).toMatchObject(expected);
  expect(JSON.stringify(toPortableSchema(schema, false).schema)).not.toMatch(/x-enum|High|Blocked|base64/);
});

test.each([
  { enum: [1, 2, 3], 'x-enum-varnames': ['Low', 'High'] },
  { enum: ['active'], 'x-enum-varnames': ['StatusActive'] },
])('takes no titles from %j', (field) => {
  expect(convertBodySchema(createObjectSchema({ field })).properties.field).toEqual({ enum: field.enum });
});

test('keeps `format: byte` in Swagger 2', () => {
  const parameters = [{ in: 'formData', name: 'content', type: 'string', format: 'byte' }];
  const [tool] = convertTools({ swagger: '2.0', paths: { '/files': { post: { parameters } } } });
  expect(tool?.inputSchema?.properties).toEqual({ content: { type: 'string', format: 'byte' } });
});
