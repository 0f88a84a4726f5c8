// Finds what a tool's input schema says about one argument. Where the schema is unclear, any value is possible.
import { flattenSchema, getItemSchema, listVariants, toObject } from '../../protocol/display/schema.ts';
import { getOwnProperty, type JsonObject } from '../../protocol/json.ts';

const ANY_VALUE: JsonObject = {};
/** A recursive schema with variants would otherwise multiply the alternatives at each step of a path. */
const MAX_ALTERNATIVES = 50;

export function getJsonType(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** Whether a value that matches one of `schemas` can have the JSON type `expected`. */
export function mayHaveType(schemas: JsonObject[], expected: string): boolean {
  return schemas.some(
    ({ type }) => !type || [type].flat().some((name) => (name === 'integer' ? 'number' : name) === expected),
  );
}

/** Returns `source`, or each of its `anyOf` or `oneOf` variants merged with it. */
function listAlternatives(source: unknown, root: JsonObject): JsonObject[] {
  const { anyOf, oneOf, ...schema } = flattenSchema(source, root);
  const variants = listVariants({ anyOf, oneOf });
  if (variants.length > MAX_ALTERNATIVES) return [ANY_VALUE];
  return variants.length > 1
    ? variants.map((variant) => flattenSchema({ ...schema, allOf: [variant] }, root))
    : [schema];
}

/** Returns undefined if `schema` has no child `key`. Undeclared keys count only if the schema asks for them. */
function findChildSchema(schema: JsonObject, key: string): unknown {
  const properties = toObject(schema.properties);
  const declared = getOwnProperty(properties, key);
  if (declared !== undefined) return declared;
  const hasProperties = Object.keys(properties).length > 0;
  if (!hasProperties && mayHaveType([schema], 'array')) {
    if (key === 'length') return schema.type ? { type: 'integer' } : ANY_VALUE;
    if (/^\d+$/.test(key)) return getItemSchema(schema, Number(key)) ?? ANY_VALUE;
  }
  if (!mayHaveType([schema], 'object')) return undefined;
  if (schema.patternProperties || listVariants(schema).length > 1) return ANY_VALUE;
  if (schema.additionalProperties === false) return undefined;
  return schema.additionalProperties ?? (hasProperties ? undefined : ANY_VALUE);
}

function followPath(root: JsonObject, path: string[]): JsonObject[] {
  let schemas = listAlternatives(root, root);
  for (const key of path) {
    schemas = schemas.flatMap((schema) => {
      const child = findChildSchema(schema, key);
      return child === undefined ? [] : listAlternatives(child, root);
    });
    if (schemas.length > MAX_ALTERNATIVES) return [ANY_VALUE];
  }
  return schemas;
}

/**
 * Lists the schemas that the argument `name` may match, as a literal key or a dotted path. The list is empty if the
 * tool has no such argument.
 * @param subpath Further keys inside the argument.
 */
export function findArgumentSchemas(
  inputSchema: JsonObject,
  name: string,
  subpath: string[] = [],
): JsonObject[] {
  const isLiteralKey = Object.hasOwn(toObject(flattenSchema(inputSchema, inputSchema).properties), name);
  return followPath(inputSchema, [...(isLiteralKey ? [name] : name.split('.')), ...subpath]);
}
