// Reference resolution and `allOf` merging. Schemas come from pages and third-party servers, so no keyword is assumed
// to have its specified type. Nothing here recurses: each caller bounds its own traversal.
import { getOwnProperty, isObject, type JsonObject } from './json.ts';

/** Returns the target of a local reference such as `#/$defs/item`, or undefined for any other reference. */
export function resolveReference(reference: string, root: JsonObject): unknown {
  if (!reference.startsWith('#')) return undefined;
  let target: unknown = root;
  for (const segment of reference.split('/').slice(1))
    target = getOwnProperty(Object(target), segment.replaceAll('~1', '/').replaceAll('~0', '~'));
  return target;
}

/** Returns the schemas that `schema` extends: the result of `resolve` for its `$ref`, then its `allOf` members. */
export function listBaseSchemas(
  { $ref, allOf }: JsonObject,
  resolve: (reference: string) => unknown,
): JsonObject[] {
  const target = typeof $ref === 'string' ? resolve($ref) : undefined;
  return [target, ...(Array.isArray(allOf) ? allOf : [])].filter(isObject);
}

/**
 * Merges the members of an `allOf`, in linear time. `properties` and `required` are united; for any other keyword the
 * last member wins. `mergeProperty` combines two definitions of one property, and by default keeps the later one.
 */
export function mergeSchemas<Schema extends JsonObject>(
  schemas: Schema[],
  mergeProperty: (earlier: Schema, later: Schema) => Schema = (_earlier, later) => later,
): Schema {
  const merged: JsonObject = Object.fromEntries(schemas.flatMap(Object.entries));
  if (schemas.some((schema) => schema.properties)) {
    const properties = new Map<string, Schema>();
    for (const schema of schemas) {
      if (!isObject(schema.properties)) continue;
      for (const [name, property] of Object.entries(schema.properties as Record<string, Schema>)) {
        const earlier = properties.get(name);
        properties.set(name, earlier ? mergeProperty(earlier, property) : property);
      }
    }
    merged.properties = Object.fromEntries(properties);
  }
  if (schemas.some((schema) => schema.required))
    merged.required = [
      ...new Set(schemas.flatMap(({ required }) => (Array.isArray(required) ? required : []))),
    ];
  return merged as Schema;
}
