// Reads an untrusted JSON Schema for display: field labels, defaults and form controls.
import { listBaseSchemas, mergeSchemas, resolveReference } from '../json-schema.ts';
import { getOwnProperty, isObject, type JsonObject } from '../json.ts';

const MAX_FLATTEN_DEPTH = 4;
/** The depth limit alone would let an `allOf` of n self-references cost n² visits. */
const MAX_FLATTEN_NODES = 1_000;

export const toObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const toText = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Returns the members of `anyOf` or `oneOf`, except `{ type: 'null' }`. */
export const listVariants = (schema: JsonObject): unknown[] =>
  toArray(schema.anyOf ?? schema.oneOf).filter((variant) => toObject(variant).type !== 'null');

/** Returns `source` merged with its `$ref` target, its `allOf` members and its only non-null variant. */
export function flattenSchema(source: unknown, root: JsonObject): JsonObject {
  let nodeCount = 0;

  function flattenNode(node: unknown, depth: number): JsonObject {
    const { $ref, allOf, ...schema } = toObject(node);
    nodeCount++;
    if (depth >= MAX_FLATTEN_DEPTH || nodeCount > MAX_FLATTEN_NODES) return schema;
    const variants = listVariants(schema);
    const bases = [
      ...toArray(allOf),
      ...(variants.length === 1 ? variants : []),
      ...listBaseSchemas({ $ref }, (reference) => resolveReference(reference, root)),
    ];
    if (!bases.length) return schema;
    const members = [schema, ...bases.map((base) => flattenNode(base, depth + 1))];
    // Fields are displayed in the order of `members`, but for a keyword such as `title` the first member wins.
    const { properties = {}, required = [] } = mergeSchemas(members);
    return { ...mergeSchemas(members.toReversed()), properties, required };
  }

  return flattenNode(source, 0);
}

export const getPropertySchema = (schema: JsonObject, key: string): unknown =>
  getOwnProperty(toObject(schema.properties), key) ?? schema.additionalProperties;

/** The defaults of the properties that `value` omits. */
export const getOmittedDefaults = (value: JsonObject, schema: JsonObject, root: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(toObject(schema.properties))
      .filter(([key]) => !Object.hasOwn(value, key))
      .map(([key, property]) => [key, flattenSchema(property, root).default])
      .filter(([, defaultValue]) => defaultValue != null),
  );

export const getItemSchema = (schema: JsonObject, index: number): unknown =>
  toArray(schema.prefixItems ?? schema.items)[index] ?? schema.items;

/** Unlike `formatLabel`, it keeps acronyms, dots and hyphens, because a key can be data that the visitor confirms. */
const formatFieldLabel = (key: string) =>
  key
    .replace(/([a-z\d])([A-Z])(?=[a-z])/g, (_, previous, capital) => `${previous} ${capital.toLowerCase()}`)
    .replace(/_+/g, ' ')
    .replace(/\b(id|url|html|sku)\b/g, (acronym) => acronym.toUpperCase())
    .trim()
    .replace(/^./, (initial) => initial.toUpperCase());

function replaceAmbiguousLabels(labels: string[], keys: string[]): string[] {
  const counts = new Map<string, number>();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return labels.map((label, index) => (label && counts.get(label) === 1 ? label : keys[index]!));
}

/** Returns a label for each of `keys`. Keys whose labels collide are returned verbatim, so none can spoof another. */
export function getFieldLabels(keys: string[], schema: JsonObject, root: JsonObject): string[] {
  const properties = toObject(schema.properties);
  const labels = keys.map(
    (key) => toText(flattenSchema(getOwnProperty(properties, key), root).title) || formatFieldLabel(key),
  );
  return replaceAmbiguousLabels(labels, keys);
}

/** Returns a label for each of a preview's `paths`, such as "Customer name" for `customer.name`. */
export function getPathLabels(paths: string[]): string[] {
  const labels = paths.map((path) => formatFieldLabel(path.replace(/[.[\]*]+/g, '_')));
  return replaceAmbiguousLabels(labels, paths);
}

/** Returns the title of `value`, from `x-enum-titles` or a `oneOf` or `anyOf` member, or else an empty string. */
export function getChoiceTitle(value: unknown, schema: JsonObject): string {
  const enumTitle = toArray(schema['x-enum-titles'])[toArray(schema.enum).indexOf(value)];
  if (enumTitle) return toText(enumTitle);
  const choice = listVariants(schema)
    .map(toObject)
    .find((variant) => {
      const values = 'const' in variant ? [variant.const] : toArray(variant.enum);
      return values.length === 1 && values[0] === value;
    });
  return toText(choice?.title ?? toArray(choice?.['x-enum-titles'])[0]);
}
