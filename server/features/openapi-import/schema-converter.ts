import { toArray } from '../../../protocol/display/schema.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import {
  intersectSchemas,
  makeNullable,
  omitReadOnlyProperties,
  type Schema,
  withChoiceTitles,
  MAX_SCHEMA_DESCRIPTION_LENGTH,
} from './schema-operations.ts';
import { addDeclaredTitles } from './choice-titles.ts';
import { convertConstraints } from './constraints.ts';
import { getEntries, isTrue, getKeywords, toTrimmedText, type ApiDocument } from './document.ts';

/** Limits on the size of a converted schema. */
export interface SchemaLimits {
  /** Values nested deeper are accepted unvalidated, and left for the API to validate. */
  maxDepth: number;
  /** The greatest depth at which descriptions are kept. */
  maxDescriptionDepth: number;
}

export class SchemaTooLargeError extends Error {}

export type SchemaConverter = (node: unknown) => Schema;

const MAX_NODES = 8_000;
const MAX_NESTING = 60;

const isPropertyName = (value: unknown) => typeof value !== 'object';

/** Creates a converter to JSON Schema without `$ref`, for one operation. It throws `SchemaTooLargeError` after `MAX_NODES`. */
export function createSchemaConverter(document: ApiDocument, limits: SchemaLimits): SchemaConverter {
  /** The schemas that enclose the current one. A repeat is a cycle only if it is in this set. */
  const ancestors = new Set<JsonObject>();
  let nodeCount = 0;

  function convertSubschemas(node: JsonObject, depth: number): Schema {
    const convertChild = (child: unknown) => convertNode(child, depth + 1);
    const schema: Schema = {};
    const fields = getEntries(node.properties).filter(([, field]) => field !== false);
    if (fields.length)
      schema.properties = Object.fromEntries(fields.map(([name, field]) => [name, convertChild(field)]));
    const fieldsMarkedRequired = fields.flatMap(([name, field]) =>
      getKeywords(field).required === true ? name : [],
    );
    const required = [
      ...new Set([...toArray(node.required).filter(isPropertyName).map(String), ...fieldsMarkedRequired]),
    ];
    if (required.length) schema.required = required;

    const additionalProperties = node.additionalproperties;
    if (
      !node.patternproperties &&
      (isObject(additionalProperties) || typeof additionalProperties === 'boolean')
    )
      schema.additionalProperties = isObject(additionalProperties)
        ? convertChild(additionalProperties)
        : additionalProperties;
    const tuple = toArray(node.prefixitems ?? node.items);
    if (tuple.length) schema.prefixItems = tuple.map(convertChild);
    if (isObject(node.items)) schema.items = convertChild(node.items);
    return schema;
  }

  function convertKeywords(node: JsonObject, depth: number): Schema {
    const convertBranch = (child: unknown) => convertNode(child, depth);
    const convertChoice = (child: unknown) => {
      const branch = convertBranch(child);
      const title = toTrimmedText(getKeywords(child).title);
      return title && branch.enum?.length === 1 ? withChoiceTitles(branch, () => title) : branch;
    };
    const bases = [
      ...(typeof node.$ref === 'string' ? [document.resolveReference(node.$ref)] : []),
      ...toArray(node.allof),
    ];
    // `oneOf` becomes `anyOf`: branches often overlap, more so once truncated, and a value that matches two is valid.
    const unions = [node.anyof, node.oneof]
      .map((branches) => toArray(branches).map(convertChoice))
      .flatMap((anyOf): Schema[] => (anyOf.length > 1 ? [{ anyOf }] : anyOf));
    const ownSchema: Schema = {
      ...addDeclaredTitles(convertConstraints(node), node),
      ...(depth < limits.maxDepth && convertSubschemas(node, depth)),
    };
    const description = toTrimmedText(node.description ?? node.title).slice(0, MAX_SCHEMA_DESCRIPTION_LENGTH);
    if (description && depth <= limits.maxDescriptionDepth) ownSchema.description = description;

    const schema = [...bases.map(convertBranch), ...unions, ownSchema].reduce(intersectSchemas);
    if (schema.properties && !schema.type) schema.type = 'object';
    // Swagger documents often put the `enum` of the items on the array.
    if (schema.type === 'array' && schema.enum && !schema.enum.some(Array.isArray)) {
      const { enum: values, 'x-enum-titles': titles, ...arraySchema } = schema;
      const choices = { enum: values, ...(titles && { 'x-enum-titles': titles }) };
      return { ...arraySchema, items: intersectSchemas(choices, schema.items ?? {}) };
    }
    return schema;
  }

  function convertNode(source: unknown, depth: number): Schema {
    nodeCount++;
    if (nodeCount > MAX_NODES) throw new SchemaTooLargeError();
    const node = getKeywords(source);
    let schema: Schema;
    if (ancestors.has(node) || ancestors.size > MAX_NESTING) {
      const { type } = convertConstraints(node);
      schema = type ? ({ type } as Schema) : {};
    } else {
      ancestors.add(node);
      schema = convertKeywords(node, depth);
      ancestors.delete(node);
    }
    return isTrue(node.nullable ?? node['x-nullable']) ? makeNullable(schema) : schema;
  }

  return (node) => omitReadOnlyProperties(convertNode(node, 0));
}
