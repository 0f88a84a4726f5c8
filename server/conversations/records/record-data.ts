// Finds a record, its fields and its name in a tool's result, whose shape is unknown.
import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';
import { splitPath } from '../../tools/results/paths.ts';

/** The keys under which APIs wrap a record or a list of records. */
export const ENVELOPE_KEY = /^(data|body|payload|response|result|record|resource|node|value|item)$/i;
/** The keys under which a record keeps its fields apart from its ID, as in JSON:API. */
export const ATTRIBUTES_KEY = /^(attributes|fields|properties)$/;
const METADATA_KEY = /^_?(meta|metadata|links?|pagination|paging|usage|errors?|included)$/i;
const MAX_ENVELOPE_DEPTH = 4;
const MAX_KEY_LENGTH = 80;
/** An object with more keys is a map, and not a record. */
export const MAX_FIELDS = 500;

/** Normalized keys, in order of preference. */
const NAME_KEYS = 'title name subject displayname display label summary login username fullname email'.split(
  ' ',
);
export const TEXT_KEYS = 'body text message comment content note description'.split(' ');

/** Makes `due_date` equal to `dueDate`. */
export const normalizeKey = (key: string): string =>
  key
    .slice(0, MAX_KEY_LENGTH)
    .toLowerCase()
    .replace(/[_\s-]/g, '');

export const isScalar = (value: unknown): value is string | number | boolean =>
  ['string', 'number', 'boolean'].includes(typeof value);

type FieldIndex = ReadonlyMap<string, [key: string, value: unknown]>;

const fieldIndexCache = new WeakMap<JsonObject, FieldIndex>();

/** Returns the first MAX_FIELDS entries of `record`, by normalized key. */
export const indexFields = (record: JsonObject): FieldIndex =>
  fieldIndexCache.getOrInsertComputed(record, () => {
    const keys = Object.keys(record).slice(0, MAX_FIELDS);
    return new Map(keys.map((key) => [normalizeKey(key), [key, record[key]]]));
  });

/** Moves the fields under a key such as `attributes` up into `record`. */
export function flattenAttributes(record: JsonObject): JsonObject {
  const key = Object.keys(record).find((candidate) => ATTRIBUTES_KEY.test(candidate));
  if (!key || !isObject(record[key]) || findNameField(record)) return record;
  const { [key]: attributes, ...ownFields } = record;
  return { ...(attributes as JsonObject), ...ownFields };
}

function findWrappedValue(data: unknown): unknown {
  if (Array.isArray(data)) return data.length === 1 ? data[0] : undefined;
  if (!isObject(data) || 'id' in data || findNameField(data)) return undefined;
  const keys = Object.keys(data).filter((key) => !METADATA_KEY.test(key));
  const key = keys.length === 1 ? keys[0] : keys.find((candidate) => ENVELOPE_KEY.test(candidate));
  if (key === undefined) return undefined;
  const value = data[key];
  // `{ topics: ['a', 'b'] }` is a record with one field.
  if (Array.isArray(value) && !ENVELOPE_KEY.test(key) && value.every(isScalar)) return undefined;
  return typeof value === 'object' ? value : undefined;
}

/** Returns the one record in `data`, without envelopes such as `{ data: … }`. Undefined for a list of several. */
export function unwrapRecord(data: unknown): JsonObject | undefined {
  let record = data;
  for (let depth = 0; depth < MAX_ENVELOPE_DEPTH; depth++) record = findWrappedValue(record) ?? record;
  return isObject(record) ? flattenAttributes(record) : undefined;
}

function getValueAt(value: unknown, [segment, ...rest]: string[]): unknown {
  if (segment === undefined) return value;
  if (isObject(value)) return getValueAt(getOwnProperty(value, segment), rest);
  if (!Array.isArray(value)) return undefined;
  if (/^\d+$/.test(segment)) return getValueAt(value[Number(segment)], rest);
  return value.filter(isObject).flatMap((item) => getValueAt(item, [segment, ...rest]) ?? []);
}

/** Returns the value at a path such as `customer.name` or `items[].name`, in `data` or in the record that it wraps. */
export function getRecordValue(data: unknown, path: string): unknown {
  const segments = splitPath(path);
  const value = getValueAt(data, segments);
  return value === undefined ? getValueAt(unwrapRecord(data), segments) : value;
}

/** Returns the first of the normalized `keys` for which `record` has text. */
export function findTextField(record: JsonObject, keys: string[]): [key: string, text: string] | undefined {
  const fields = indexFields(record);
  return keys
    .map((key) => fields.get(key))
    .find((field): field is [string, string] => typeof field?.[1] === 'string' && /\S/.test(field[1]));
}

export const findNameField = (record: JsonObject): [key: string, name: string] | undefined =>
  findTextField(record, NAME_KEYS);
