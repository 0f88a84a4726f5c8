import { z } from 'zod';
import type { JsonObject } from '../../protocol/json.ts';
import type { Route } from '../../server/api/admin/routing/define-route.ts';
import { packageVersion } from '../../server/platform/package-root.ts';
import { createSchemaRegistry, type SchemaRegistry } from './schemas.ts';

/** `code` and `reason` are plain strings here, since a later release may add values. */
const ErrorBody = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    reason: z.string().optional(),
    retryAfterMs: z.number().optional(),
    issues: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
  }),
});
const ROLE_DESCRIPTIONS = {
  owner: 'For owners.',
  approver: 'For owners and approvers.',
  anyone: 'Needs no sign-in.',
};

const toJsonContent = (schema: JsonObject) => ({ 'application/json': { schema } });

/** A field that a PATCH omits is unchanged, so no field has a default. */
const omitDefaults = (schema: JsonObject) =>
  JSON.parse(
    JSON.stringify(schema, (key, value: unknown) => (key === 'default' ? undefined : value)),
  ) as JsonObject;

function describeParameters({ path, query }: Route, { inlineSchema }: SchemaRegistry) {
  const { properties = {}, required = [] } = (
    query ? inlineSchema(query, 'input') : {}
  ) as z.core.JSONSchema.ObjectSchema;
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
  ];
}

function describeOperation(route: Route, schemas: SchemaRegistry) {
  const { method, path, summary, role = 'owner', reply, produces = [] } = route;
  const body = route.documentedBody ?? route.body;
  const bodySchema =
    body &&
    (method === 'PATCH'
      ? omitDefaults(schemas.inlineSchema(body, 'input'))
      : schemas.referenceSchema(body, 'input'));
  const content = {
    ...(reply
      ? toJsonContent(schemas.referenceSchema(reply, 'output'))
      : !produces.length && toJsonContent({ type: 'object' })),
    ...Object.fromEntries(produces.map((type) => [type, { schema: { type: 'string' } }])),
  };
  const pascalCasePath = path
    .replaceAll(':', 'by-')
    .replace(/[/-](\w)/g, (_, initial: string) => initial.toUpperCase());
  return {
    operationId: method.toLowerCase() + pascalCasePath,
    tags: [path.split('/')[1]],
    summary,
    description: ROLE_DESCRIPTIONS[role],
    ...(role === 'anyone' && { security: [] }),
    parameters: describeParameters(route, schemas),
    ...(bodySchema && { requestBody: { required: true, content: toJsonContent(bodySchema) } }),
    responses: { 200: { description: 'Done.', content }, default: { $ref: '#/components/responses/Error' } },
  };
}

/** Generates the admin API's OpenAPI document from the zod schemas of `routes`. */
export async function describeApi(routes: Route[]): Promise<JsonObject> {
  const schemas = await createSchemaRegistry();
  const paths: Record<string, JsonObject> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeOperation(route, schemas) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Syncanix admin API', version: packageVersion },
    servers: [{ url: '{server}/api', variables: { server: { default: 'http://127.0.0.1:8787' } } }],
    security: [{ adminToken: [] }],
    paths,
    components: {
      securitySchemes: {
        adminToken: { type: 'http', scheme: 'bearer', description: 'SYNCANIX_ADMIN_TOKEN' },
      },
      responses: {
        Error: {
          description: 'Refused, or failed.',
          content: toJsonContent(schemas.inlineSchema(ErrorBody, 'output')),
        },
      },
      schemas: schemas.components,
    },
  };
}
