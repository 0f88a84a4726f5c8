// Converts the keywords of a schema that contain no subschema to their JSON Schema 2020-12 form.
import { toArray } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { isTrue, toTrimmedText, toLowerCaseText } from './document.ts';

const JSON_SCHEMA_TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const COUNT_KEYWORDS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'];

const isNumber = (value: unknown): value is number => Number.isFinite(value);
const isCount = (value: unknown) => Number.isSafeInteger(value) && Number(value) >= 0;
const isScalar = (value: unknown) =>
  value === null || isNumber(value) || /^(string|boolean)$/.test(typeof value);
const isScalarOrScalarArray = (value: unknown) =>
  isScalar(value) || (Array.isArray(value) && value.every(isScalar));

/** Documents often have unquoted strings and quoted numbers, so no argument would match their `enum`. */
function coerceToType(type: unknown, value: unknown): unknown {
  if (type === 'string') return value !== null && isScalar(value) ? String(value) : value;
  if (typeof value !== 'string') return value;
  if (type === 'boolean') return /^(true|false)$/i.test(value) ? isTrue(value) : value;
  return (type === 'number' || type === 'integer') && /^-?\d{1,15}(\.\d+)?$/.test(value)
    ? Number(value)
    : value;
}

const getNumberKeyword = (node: JsonObject, key: string) => coerceToType('number', node[key.toLowerCase()]);

/** False for a pattern in another regular expression dialect, which is left for the API to validate. */
function isSupportedPattern(pattern: unknown): boolean {
  if (typeof pattern !== 'string' || /(?<!\\)\\[AZzQh]|\[\[:\w+:\]/.test(pattern)) return false;
  try {
    return !!new RegExp(pattern, /\\p\{/i.test(pattern) ? 'u' : '');
  } catch {
    return false;
  }
}

/** Before OpenAPI 3.1, `exclusiveMinimum` was a boolean that made `minimum` exclusive; likewise for the maximum. */
function convertBound(node: JsonObject, inclusiveKey: string, exclusiveKey: string): JsonObject {
  const [inclusiveValue, exclusiveValue] = [inclusiveKey, exclusiveKey].map((key) =>
    getNumberKeyword(node, key),
  );
  return {
    ...(isNumber(inclusiveValue) && {
      [isTrue(exclusiveValue) ? exclusiveKey : inclusiveKey]: inclusiveValue,
    }),
    ...(isNumber(exclusiveValue) && { [exclusiveKey]: exclusiveValue }),
  };
}

export function convertConstraints(node: JsonObject): JsonObject {
  const declaredTypes = [node.type ?? []]
    .flat()
    .map((type) => (type === null ? 'null' : toLowerCaseText(type)));
  const types = [...new Set(declaredTypes.filter((type) => JSON_SCHEMA_TYPES.includes(type)))];
  const schema: JsonObject = {};
  if (types.length) schema.type = types.length === 1 ? types[0] : types;
  if (declaredTypes.includes('file')) Object.assign(schema, { type: 'string', format: 'binary' });
  else if (toTrimmedText(node.format)) schema.format = toLowerCaseText(node.format);
  if (
    node.contentmediatype &&
    !node.contentencoding &&
    !/^text\/|json/.test(toLowerCaseText(node.contentmediatype))
  )
    schema.format = 'binary';
  if (toTrimmedText(node.contentencoding)) schema.contentEncoding = toLowerCaseText(node.contentencoding);

  const values = 'const' in node ? [node.const] : toArray(node.enum);
  const coercedValues = values.map((value) => coerceToType(schema.type, value));
  if (coercedValues.length && coercedValues.every(isScalarOrScalarArray))
    schema.enum = [...new Set(coercedValues)];
  if (node.default !== undefined && isScalarOrScalarArray(node.default))
    schema.default = coerceToType(schema.type, node.default);

  Object.assign(
    schema,
    convertBound(node, 'minimum', 'exclusiveMinimum'),
    convertBound(node, 'maximum', 'exclusiveMaximum'),
  );
  const multipleOf = getNumberKeyword(node, 'multipleOf');
  if (isNumber(multipleOf) && multipleOf > 0) schema.multipleOf = multipleOf;
  for (const key of COUNT_KEYWORDS)
    if (isCount(getNumberKeyword(node, key))) schema[key] = getNumberKeyword(node, key);
  if (isSupportedPattern(node.pattern)) schema.pattern = node.pattern;
  if (isTrue(node.uniqueitems)) schema.uniqueItems = true;
  if (isTrue(node.readonly)) schema.readOnly = true;
  return schema;
}
