// Chooses the few fields by which a person recognizes a record.
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { isSecretOfRecord } from './field-values.ts';
import { findNameField, indexFields, isScalar, TEXT_KEYS } from './record-data.ts';

const MAX_FIELDS = 6;
/** A record with fewer recognized fields is filled up with its first other ones. */
const MIN_FIELDS = 3;
const MAX_OTHER_VALUE_LENGTH = 80;

/** Each row gives at most one field: the first of its normalized keys that has a value. */
const KEY_GROUPS = [
  'number reference sku code tagname path address prefix',
  'total grandtotal totalamount amount amountdue price balance',
  'currency currencycode',
  'head sourcebranch from',
  'base targetbranch to',
  'customer customername author user owner creator createdby sender',
  'status state',
  'email',
  TEXT_KEYS.join(' '),
  'date startsat starttime start createdat created creationdate',
].map((keys) => keys.split(' '));

/** IDs, links and digests say nothing to a person. */
const TECHNICAL_KEY = /^_|(id|ids|url|uri|href|sha|sha1|hash|etag|typename)$|^(object|self|encoding)$/;
const OPAQUE_TEXT = /^[\w+/=\r\n-]{40,}$/;

function isReadable(record: JsonObject, key: string): boolean {
  const value = record[key];
  if (isSecretOfRecord(record, key)) return false;
  if (typeof value !== 'string') return isScalar(value) || (isObject(value) && !!findNameField(value));
  const isEncoded = record.encoding === 'base64' && key === 'content';
  return /\S/.test(value) && !isEncoded && !OPAQUE_TEXT.test(value);
}

/** Returns keys of `record`, the most telling first. */
export function selectIdentifyingKeys(record: JsonObject): string[] {
  const fields = indexFields(record);
  const findKey = (group: string[]) =>
    group.flatMap((key) => fields.get(key)?.[0] ?? []).find((key) => isReadable(record, key));
  const nameKey = findNameField(record)?.[0];
  const nameKeys = nameKey ? [nameKey] : [findKey(['firstname']), findKey(['lastname'])];
  // A record with no name, such as a comment, is recognized by its text.
  const leadingKeys = nameKeys.some(Boolean) ? nameKeys : [findKey(KEY_GROUPS[0]!) ?? findKey(TEXT_KEYS)];
  const keys = new Set(
    [...leadingKeys, ...KEY_GROUPS.map(findKey)].filter(
      (key): key is string => !!key && isReadable(record, key),
    ),
  );
  for (const [normalizedKey, [key, value]] of fields) {
    if (keys.size >= MIN_FIELDS) break;
    const isShort =
      key.length <= MAX_OTHER_VALUE_LENGTH &&
      (typeof value !== 'string' || value.length <= MAX_OTHER_VALUE_LENGTH);
    if (isShort && !TECHNICAL_KEY.test(normalizedKey) && isReadable(record, key)) keys.add(key);
  }
  // `path` often repeats `name`.
  const distinctKeys = Map.groupBy(keys, (key) => (typeof record[key] === 'string' ? record[key] : key));
  return [...distinctKeys.values()].map(([key]) => key!).slice(0, MAX_FIELDS);
}
