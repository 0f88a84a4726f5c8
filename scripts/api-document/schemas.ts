import { readdir } from 'node:fs/promises';
import { z } from 'zod';
import { isObject, type JsonObject } from '../../protocol/json.ts';

const COMPONENT_PREFIX = '#/components/schemas/';

/** Whether a schema describes a request (`input`) or a reply (`output`). */
type Direction = 'input' | 'output';

/** Converts zod schemas to JSON Schema, and collects the named schemas that they use. */
export interface SchemaRegistry {
  /** The named schemas referenced so far, for `components.schemas`. */
  components: JsonObject;
  /** Converts `contract` in place. Nested named schemas become references. */
  inlineSchema(zodSchema: z.core.$ZodType, io: Direction): JsonObject;
  /** Returns a `$ref` if `contract` is named, and its inline form otherwise. */
  referenceSchema(zodSchema: z.core.$ZodType, io: Direction): JsonObject;
}

/** A schema's export name in protocol/ is its component name in the document. */
async function loadSchemaNames(): Promise<Map<unknown, string>> {
  const names = new Map<unknown, string>();
  for (const directory of ['admin', 'tools']) {
    const base = new URL(`../../protocol/${directory}/`, import.meta.url);
    for (const file of (await readdir(base)).sort())
      for (const [name, value] of Object.entries<unknown>(await import(new URL(file, base).href)))
        if (value instanceof z.ZodObject || value instanceof z.ZodDiscriminatedUnion) names.set(value, name);
  }
  return names;
}

function simplifySchema({ jsonSchema }: { jsonSchema: JsonObject }, io: Direction): void {
  if (jsonSchema.format) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (io === 'input') return;
  delete jsonSchema.default;
  // A later release may add a field to a reply.
  if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
}

export async function createSchemaRegistry(): Promise<SchemaRegistry> {
  const names = await loadSchemaNames();
  const components: JsonObject = {};

  function inlineSchema(zodSchema: z.core.$ZodType, io: Direction): JsonObject {
    const { $schema: _, ...schema } = z.toJSONSchema(zodSchema, {
      io,
      override(node) {
        simplifySchema(node, io);
        if (node.path.length && names.has(node.zodSchema))
          Object.assign(node.jsonSchema, referenceSchema(node.zodSchema, io));
      },
    });
    const dropRefSiblings = (_: string, node: unknown) =>
      isObject(node) && node.$ref ? { $ref: node.$ref } : node;
    return JSON.parse(JSON.stringify(schema, dropRefSiblings)) as JsonObject;
  }

  function referenceSchema(zodSchema: z.core.$ZodType, io: Direction): JsonObject {
    if (!names.has(zodSchema)) return inlineSchema(zodSchema, io);
    const name = `${names.get(zodSchema)}`.replace(/(Input)?$/, io === 'input' ? 'Input' : '$&');
    components[name] ??= inlineSchema(zodSchema, io);
    return { $ref: COMPONENT_PREFIX + name };
  }

  return { components, inlineSchema, referenceSchema };
}
