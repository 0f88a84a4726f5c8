// Builders for OpenAPI documents. They do no I/O, so unit tests can use them.

export const createOpenApiDocument = (paths: object, overrides: object = {}) => ({
  openapi: '3.0.3',
  info: { title: 'Shop', version: '1' },
  paths,
  ...overrides,
});

export const STRING_SCHEMA = { type: 'string' };
export const createObjectSchema = (properties: object, overrides = {}) => ({
  type: 'object',
  properties,
  ...overrides,
});
export const createJsonBody = (schema: object) => ({
  required: true,
  content: { 'application/json': { schema } },
});
export const createSchemaRef = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const createParameter = (
  location: string,
  name: string,
  schema: object = { type: 'string' },
  overrides: object = {},
) => ({
  in: location,
  name,
  schema,
  ...overrides,
});
