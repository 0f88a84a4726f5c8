import { listBaseSchemas, resolveReference } from '../../../protocol/json-schema.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';

export interface DeclaredArguments {
  names: Set<string>;
  /** The schema explicitly allows other names, by `additionalProperties` or `patternProperties`. */
  isOpen: boolean;
}

/** Returns the tool's `inputSchema`, or the equivalent of its `parameters`. */
export function getInputSchema({ inputSchema, parameters }: HttpTool): JsonObject {
  if (inputSchema) return inputSchema;
  const properties = parameters.map(({ name, type, description, enum: choices }) => [
    name,
    { type, ...(description && { description }), ...(choices && { enum: choices }) },
  ]);
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required: parameters.flatMap(({ name, required }) => (required ? name : [])),
    additionalProperties: false,
  };
}

/** Lists `start` and the schemas that it includes through `$ref`, `allOf`, `anyOf` and `oneOf`. */
export function listMemberSchemas(start: JsonObject, root: JsonObject): JsonObject[] {
  // Iterating a Set also visits the entries that are added meanwhile, once each, so a cycle ends in linear time.
  const schemas = new Set([start]);
  for (const schema of schemas) {
    const bases = listBaseSchemas(schema, (reference) => resolveReference(reference, root));
    for (const member of [bases, schema.anyOf, schema.oneOf].flat())
      if (isObject(member)) schemas.add(member);
  }
  return [...schemas];
}

/** Collects the top-level property names of `root` and its member schemas. */
export function getDeclaredArguments(root: JsonObject): DeclaredArguments {
  const schemas = listMemberSchemas(root, root);
  return {
    names: new Set(
      schemas.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : [])),
    ),
    isOpen: schemas.some((schema) => schema.additionalProperties || schema.patternProperties),
  };
}
