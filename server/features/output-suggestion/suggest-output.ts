// Derives an output mapping from the JSON Schema of a response.
import { flattenSchema, listVariants, toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { MAX_SUGGESTED_PATHS } from '../../../protocol/tools/remote.ts';
import { OUTPUT_PATH } from '../../../tool-runtime/replies/mapping.ts';
import { getFieldRole, type FieldRole } from './field-roles.ts';

/**
 * Where an object is in the response.
 * - `top`: the response itself, or a field of an envelope, which is a `top` object with no identifier.
 * - `item`: an element of a list at the top.
 * - `nested`: inside one of those records.
 */
type Position = 'top' | 'item' | 'nested';

interface Field {
  name: string;
  schema: JsonObject;
  role: FieldRole;
}

const MAX_DEPTH = 6;
const MAX_PATH_LENGTH = 200;
/** Bounds the work on a schema from a third party. */
const MAX_VISITED_NODES = 5_000;
/** A list of records with more fields omits their settings, which the read of one record has. */
const MAX_FIELDS_WITH_SETTINGS = 20;

/** The editor holds a mapping as trimmed lines, and splits a line at its commas. */
const isMappablePath = (path: string): boolean =>
  path.length <= MAX_PATH_LENGTH && OUTPUT_PATH.test(path) && !/[\n\r,]|^\s|\s$/.test(path);

const hasRole = (fields: Field[], expected: FieldRole): boolean =>
  fields.some(({ role }) => role === expected);

/** Returns the fields of one object that the model needs. */
function selectFields(fields: Field[], position: Position): Field[] {
  const isRecord = hasRole(fields, 'identifier');
  // Of a record that another one refers to, the model needs only enough to name it and to fetch it.
  if (isRecord && position === 'nested')
    return fields.filter(({ role }) => role === 'identifier' || role === 'summary' || role === 'paging');
  const omittedRoles = new Set<FieldRole>(['secret']);
  // An envelope's addresses lead to other pages, and one in an item with no name may be the whole result.
  if (isRecord || position === 'nested' || (position === 'item' && hasRole(fields, 'summary')))
    omittedRoles.add('noise');
  if (hasRole(fields, 'page_link') || position === 'nested') omittedRoles.add('self_link');
  if (position === 'item' && fields.length > MAX_FIELDS_WITH_SETTINGS) omittedRoles.add('setting');
  return fields.filter(({ role }) => !omittedRoles.has(role));
}

/**
 * Returns undefined if `responseSchema` describes no field to omit, or is too large.
 * @param root The document in which `$ref` is resolved.
 */
export function suggestOutput(
  responseSchema: unknown,
  root = toObject(responseSchema),
): string[] | undefined {
  let visitedCount = 0;
  let hasOmission = false;

  function flattenNode(node: unknown): JsonObject {
    const schema = visitedCount > MAX_VISITED_NODES ? {} : flattenSchema(node, root);
    visitedCount += 1 + Object.keys(toObject(schema.properties)).length;
    return schema;
  }

  function listFields(schemas: JsonObject[]): Field[] {
    const entries = schemas
      .flatMap(({ properties }) => Object.entries(toObject(properties)))
      .slice(0, MAX_VISITED_NODES);
    const names = entries.map(([name]) => name);
    return entries.map(([name, node]) => {
      const schema = flattenNode(node);
      return { name, schema, role: getFieldRole(name, schema, names) };
    });
  }

  function listPaths(schema: JsonObject, path: string, position: Position, depth: number): string[] {
    if (depth > MAX_DEPTH || visitedCount > MAX_VISITED_NODES) {
      hasOmission = true;
      return [];
    }
    const variants = [schema, ...listVariants(schema).map(flattenNode)];
    const itemPosition = position === 'top' ? 'item' : 'nested';
    const itemPaths = variants.flatMap(({ items }) =>
      items ? listPaths(flattenNode(items), `${path}[]`, itemPosition, depth + 1) : [],
    );
    const fields = listFields(variants);
    if (!fields.length)
      return variants.some(({ items }) => items) ? itemPaths : [path.replace(/(\[])+$/, '')];

    const selectedFields = selectFields(fields, position);
    hasOmission ||= selectedFields.length < fields.length;
    const isEnvelope = position === 'top' && !hasRole(fields, 'identifier');
    return itemPaths.concat(
      selectedFields.flatMap(({ name, schema: fieldSchema, role }) =>
        listPaths(
          fieldSchema,
          path ? `${path}.${name}` : name,
          isEnvelope || role === 'paging' ? 'top' : 'nested',
          depth + 1,
        ),
      ),
    );
  }

  const paths = [...new Set(listPaths(flattenNode(responseSchema), '', 'top', 0))].filter(isMappablePath);
  // A mapping that was cut short would hide fields at random.
  const isComplete = visitedCount <= MAX_VISITED_NODES && paths.length <= MAX_SUGGESTED_PATHS;
  return hasOmission && isComplete && paths.length ? paths : undefined;
}
