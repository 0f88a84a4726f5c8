// A provider rejects a whole request if one tool schema uses a construct that it does not support. So the model is sent
// a rebuilt schema in the subset that all providers accept: no references, no top-level union, typed array items and
// restricted property names.
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { listBaseSchemas, mergeSchemas, resolveReference } from '../../../protocol/json-schema.ts';
import { hasLossyAlias, toAlias } from '../../tools/aliases.ts';

export interface PortableSchema {
  schema: JsonObject & { type: 'object'; properties: JsonObject; required?: string[] };
  /** The number of schema nodes visited, as a measure of the CPU cost. */
  nodeCount: number;
}

export interface NodePosition {
  /** The name of the property that the node describes, if it describes one. */
  name?: string;
  /** 0 for the root. */
  depth: number;
}

interface ConversionOptions {
  /** Rewrites each node before it is converted, once its references and `allOf` are merged into it. */
  simplifyNode?(node: JsonObject, position: NodePosition): JsonObject;
  /** A node at this depth keeps only its own keywords. */
  maxDepth?: number;
}

const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const FALLBACK_ITEM_TYPES = ['string', 'number', 'boolean', 'object'];
const BOUND_KEYWORDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];
const MAX_NODES = 1_500;
const MAX_DEPTH = 10;
/** Inlined references may add this multiple of the schema's length, up to MAX_INLINE_LENGTH characters. */
const MAX_INLINE_FACTOR = 16;
const MAX_INLINE_LENGTH = 128_000;

const filterObjects = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);
const filterStrings = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
const getProperties = ({ properties }: JsonObject): JsonObject => (isObject(properties) ? properties : {});
const isScalar = (value: unknown): boolean => value === null || typeof value !== 'object';

function listEnumValues(schema: JsonObject): unknown[] {
  if ('const' in schema) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : [];
}

function inferType(schema: JsonObject): string | undefined {
  if (schema.properties) return 'object';
  if (schema.items) return 'array';
  const values = listEnumValues(schema);
  return values.length && values.every((value) => typeof value === 'string') ? 'string' : undefined;
}

function listTypes(schema: JsonObject): unknown[] {
  const types = new Set([schema.type ?? inferType(schema)].flat());
  if (schema.nullable === true && schema.type) types.add('null');
  return [...types].filter((type) => JSON_TYPES.includes(type as string));
}

/** Appends `keywords` to the schema's description, as in `The size. (minimum: 1, default: 2)`. */
function buildDescription(schema: JsonObject, keywords: JsonObject): string {
  const notes = Object.entries(keywords).flatMap(([keyword, value]) =>
    value === undefined ? [] : `${keyword}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  const parts = [schema.description ?? schema.title, notes.length ? `(${notes.join(', ')})` : ''];
  return parts.filter((part) => part && typeof part === 'string').join(' ');
}

/** Converts the keywords of `schema` that contain no subschema. */
function convertScalarKeywords(
  schema: JsonObject,
  types: unknown[],
  isForGemini: boolean,
  name = '',
): JsonObject {
  const converted: JsonObject = {};
  if (types.length) converted.type = types.length === 1 ? types[0] : types;

  const constraints: JsonObject = Object.fromEntries(
    BOUND_KEYWORDS.flatMap((keyword) =>
      typeof schema[keyword] === 'number' ? [[keyword, schema[keyword]]] : [],
    ),
  );
  const values = listEnumValues(schema);
  if (values.length && values.every(isScalar)) {
    const isStringEnum =
      converted.type === 'string' && values.every((value) => typeof value === 'string' && value);
    const uniqueValues = [...new Set(values)];
    if (isForGemini && !isStringEnum) constraints.enum = uniqueValues;
    else converted.enum = uniqueValues;
  }
  if (isScalar(schema.default) && schema.default !== undefined) constraints.default = schema.default;

  // Each provider has its own regex dialect and list of formats, so those two always go in the description.
  const { format, pattern } = schema;
  const description = buildDescription(schema, {
    name: hasLossyAlias(name) ? name : undefined,
    format,
    pattern,
    ...(isForGemini && constraints),
  });
  if (description) converted.description = description;
  return isForGemini ? converted : { ...converted, ...constraints };
}

/** Combines the properties of a union's branches. A property that several branches define becomes an `anyOf`. */
function mergeBranchProperties(branches: JsonObject[]): JsonObject {
  const entries = branches.flatMap((branch) => Object.entries(getProperties(branch)));
  return Object.fromEntries(
    [...Map.groupBy(entries, ([name]) => name)].map(([name, group]) => {
      const variants = group.map(([, variant]) => variant);
      return [name, variants.length > 1 ? { anyOf: variants } : variants[0]];
    }),
  );
}

/**
 * Rebuilds `root` in the portable subset. With `isForGemini`, bounds, defaults and non-string enums move to the
 * description, and property names lose their hyphens.
 */
export function toPortableSchema(
  root: JsonObject,
  isForGemini: boolean,
  { simplifyNode = (node) => node, maxDepth = MAX_DEPTH }: ConversionOptions = {},
): PortableSchema {
  let nodeCount = 0;
  let inlineBudget: number | undefined;

  function tryInline(target: JsonObject): boolean {
    inlineBudget ??= Math.min(MAX_INLINE_FACTOR * JSON.stringify(root).length, MAX_INLINE_LENGTH);
    if (inlineBudget > 0) inlineBudget -= JSON.stringify(target).length;
    return inlineBudget > 0;
  }

  /** Returns the target of `reference`, or only its type if it is cyclic or over the inline budget. */
  function inlineReference(reference: string, ancestorRefs: Set<string>): JsonObject {
    const resolved = resolveReference(reference, root);
    const target = isObject(resolved) ? resolved : {};
    const canInline = !ancestorRefs.has(reference) && tryInline(target);
    ancestorRefs.add(reference);
    return canInline ? target : { type: JSON_TYPES.find((type) => type === target.type) };
  }

  /** Inlines `$ref` and merges `allOf`. `ancestorRefs` has the references on the path to `node`, and gains those followed. */
  function flattenNode(node: unknown, ancestorRefs: Set<string>): JsonObject {
    if (!isObject(node)) return {};
    nodeCount++;
    if (nodeCount > 4 * MAX_NODES || ancestorRefs.size > 4 * MAX_DEPTH) return {};
    const { $ref: _reference, allOf: _members, ...ownKeywords } = node;
    const bases = listBaseSchemas(node, (reference) => inlineReference(reference, ancestorRefs));
    if (!bases.length) return ownKeywords;
    return mergeSchemas([...bases.map((base) => flattenNode(base, ancestorRefs)), ownKeywords]);
  }

  function convertProperties(
    schema: JsonObject,
    ancestorRefs: Set<string>,
    depth: number,
  ): { properties: JsonObject } {
    const getAlias = (name: string): string => toAlias(name, isForGemini);
    const properties = getProperties(schema);
    const entries = Object.entries(properties).filter(([, property]) => property !== false);
    const required = [...new Set(filterStrings(schema.required))].filter((name) =>
      Object.hasOwn(properties, name),
    );
    return {
      properties: Object.fromEntries(
        entries.map(([name, property]) => [
          getAlias(name),
          convertNode(property, ancestorRefs, depth + 1, name),
        ]),
      ),
      ...(required.length > 0 && { required: required.map(getAlias) }),
      ...(schema.additionalProperties === false && { additionalProperties: false }),
    };
  }

  function convertNode(node: unknown, parentRefs: Set<string>, depth: number, name?: string): JsonObject {
    const ancestorRefs = new Set(parentRefs);
    const schema = simplifyNode(flattenNode(node, ancestorRefs), { name, depth });
    const canDescend = depth < maxDepth && nodeCount < MAX_NODES;
    const convertChild = (child: unknown): JsonObject => convertNode(child, ancestorRefs, depth + 1);
    const types = listTypes(schema);
    const converted = convertScalarKeywords(schema, types, isForGemini, name);

    const branches = canDescend ? filterObjects(schema.anyOf ?? schema.oneOf).map(convertChild) : [];
    const alternatives = branches.flatMap((branch) =>
      branch.anyOf ? filterObjects(branch.anyOf) : [branch],
    );
    if (alternatives.length && alternatives.every(({ type }) => type)) converted.anyOf = alternatives;
    if (types.includes('object') && schema.properties && canDescend)
      Object.assign(converted, convertProperties(schema, ancestorRefs, depth));
    if (types.includes('array')) {
      const tupleItems = filterObjects(schema.prefixItems ?? schema.items);
      const items = canDescend ? convertChild(tupleItems.length ? { anyOf: tupleItems } : schema.items) : {};
      converted.items =
        items.type || items.anyOf
          ? items
          : { ...items, anyOf: FALLBACK_ITEM_TYPES.map((type) => ({ type })) };
    }
    return converted;
  }

  const rootRefs = new Set(['#']);
  const flatRoot = flattenNode(root, rootRefs);
  const branches = filterObjects(flatRoot.anyOf ?? flatRoot.oneOf).map((branch) =>
    flattenNode(branch, new Set(rootRefs)),
  );
  const properties = { ...mergeBranchProperties(branches), ...getProperties(flatRoot) };
  const objectKeywords = convertProperties(
    simplifyNode({ ...flatRoot, properties }, { depth: 0 }),
    rootRefs,
    0,
  );
  return { schema: { type: 'object', ...objectKeywords }, nodeCount };
}
