// Prepares a record's values for display: bounded, and without secrets.
import { truncateText } from '../../../protocol/display/truncate.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { MAX_PREVIEW_VALUE_LENGTH } from '../../../protocol/limits.ts';
import { isCredential } from '../../../tool-runtime/credentials/detect.ts';
import { findNameField, isScalar, normalizeKey } from './record-data.ts';

const MAX_LIST_ITEMS = 20;
const MAX_ITEM_LENGTH = 100;
const MAX_OBJECT_FIELDS = 6;
const MAX_DEPTH = 8;
export const MASKED_VALUE = '••••••';

/** Sensitive fields that are not credentials of a request, by normalized key. */
const SENSITIVE_KEY =
  /secret|passw|^(ssn|pin|otp|totp|cvv|cvc|salt|iban|pan)$|(card|account|socialsecurity)number$|(recovery|backup|security)codes?$|(tokens|apikeys)$/;

export function isSecretField(key: string, value: unknown): boolean {
  if (typeof value === 'boolean' || value === null) return false;
  if (SENSITIVE_KEY.test(normalizeKey(key))) return true;
  return isCredential(key, isScalar(value) ? String(value).slice(0, MAX_PREVIEW_VALUE_LENGTH) : 'object');
}

/** A record such as `{ name: 'DB_PASSWORD', value: … }` has a secret under a neutral key. */
export function isSecretOfRecord(record: JsonObject, key: string): boolean {
  const name = record.key ?? record.name;
  if (/^(values?|data)$/i.test(key) && typeof name === 'string' && isSecretField(name, record[key]))
    return true;
  return isSecretField(key, record[key]);
}

/** Represents a nested record by its name, or else by its first scalar fields. */
function summarizeValue(value: unknown): unknown {
  if (Array.isArray(value)) return '…';
  if (!isObject(value)) return typeof value === 'string' ? truncateText(value, MAX_ITEM_LENGTH) : value;
  const nameField = findNameField(value);
  if (nameField && !isSecretField(...nameField)) return summarizeValue(nameField[1]);
  const fields = Object.entries(value)
    .values()
    .filter(
      ([key, field]) => key.length <= MAX_ITEM_LENGTH && isScalar(field) && !isSecretOfRecord(value, key),
    )
    .take(MAX_OBJECT_FIELDS);
  return Object.fromEntries(fields.map(([key, field]) => [key, summarizeValue(field)]));
}

/** Reduces a list or a nested record to what one row can show. An ellipsis marks omitted items. */
export function toDisplayValue(value: unknown): unknown {
  if (typeof value === 'string') return value;
  if (!Array.isArray(value)) return summarizeValue(value);
  const items = value
    .slice(0, MAX_LIST_ITEMS)
    .map((item) => (isSecretField('', item) ? '…' : summarizeValue(item)));
  return value.length > MAX_LIST_ITEMS ? [...items, '…'] : items;
}

/** Returns the whole of `value`, the field `key`, with each secret in it masked. */
export function maskSecrets(key: string, value: unknown): unknown {
  let nodeCount = 0;

  function maskNode(node: unknown, depth: number): unknown {
    if (typeof node !== 'object' || !node) return node;
    if (depth >= MAX_DEPTH) return '…';
    // A value with more nodes is too long to display, and is then marked as truncated.
    const entries = Iterator.from(Object.entries(node))
      .filter(() => nodeCount++ < MAX_PREVIEW_VALUE_LENGTH)
      .map(([childKey, child]): [string, unknown] => [
        childKey,
        isSecretOfRecord(node as JsonObject, childKey) ? MASKED_VALUE : maskNode(child, depth + 1),
      ])
      .toArray();
    return Array.isArray(node) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  return isSecretField(key, value) ? MASKED_VALUE : maskNode(value, 0);
}
