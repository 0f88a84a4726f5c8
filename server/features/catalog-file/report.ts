import { isDeepStrictEqual } from 'node:util';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import { isObject, type JsonObject, getOwnProperty } from '../../../protocol/json.ts';
import type { RecordChange } from '../../catalog/draft.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { countCallsCancelledBy } from '../../conversations/ledger/impact.ts';
import { getSettingSecretName } from '../../catalog/secrets/setting-secrets.ts';
import type { Store } from '../../platform/database/store.ts';
import type { ToolResolver } from '../../tools/resolver.ts';

/** A longer `before -> after` pair is reported by its field name alone. */
const MAX_VALUE_PAIR_LENGTH = 60;

const MAX_LISTED_NAMES = 10;

/** Joins the first of `names`, and counts the others. */
export function formatNames(names: string[]): string {
  const remainder = names.length > MAX_LISTED_NAMES ? ` and ${names.length - MAX_LISTED_NAMES} more` : '';
  return names.slice(0, MAX_LISTED_NAMES).join(', ') + remainder;
}

/** `maskedRecords` are `before` and `after` with credentials masked. The comparison uses the unmasked values. */
function describeDifferences(
  before: JsonObject,
  after: JsonObject,
  maskedRecords: JsonObject[],
  prefix = '',
): string[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
    const oldValue = getOwnProperty(before, key);
    const newValue = getOwnProperty(after, key);
    if (isDeepStrictEqual(oldValue, newValue)) return [];
    const maskedValues = maskedRecords.map((record) => getOwnProperty(record, key) ?? null);
    if (!prefix && key !== 'rule' && isObject(oldValue) && isObject(newValue))
      return describeDifferences(oldValue, newValue, maskedValues.filter(isObject), `${key}.`);
    const valuePair = maskedValues.map((value) => JSON.stringify(value)).join(' -> ');
    return valuePair.length > MAX_VALUE_PAIR_LENGTH || isDeepStrictEqual(maskedValues[0], maskedValues[1])
      ? prefix + key
      : `${prefix}${key}: ${valuePair}`;
  });
}

const REMOVED_KEY_LINES = new Map([
  [getSettingSecretName('modelKey'), '- the stored model key, since the model’s address changes'],
  [
    getSettingSecretName('fallbackModelKey'),
    '- the stored fallback model key, since that model’s address changes',
  ],
]);

/** One line per change. No line contains a sealed value or an inline credential. */
export const describeChanges = (changes: RecordChange[]): string[] =>
  changes.flatMap(({ collection, name, before, after }) => {
    if (collection === 'secrets') return REMOVED_KEY_LINES.get(name) ?? [];
    const recordPath = collection === 'settings' ? collection : `${collection}.${name}`;
    if (!isObject(before) || !isObject(after)) return `${after ? '+' : '-'} ${recordPath}`;
    const maskedRecords = [before, after].map((record) => maskRecord(collection, record));
    return `~ ${recordPath} (${describeDifferences(before, after, maskedRecords).slice(0, 20).join(', ')})`;
  });

/** A line with the number of waiting calls that saving `snapshot` cancels, or no line if there are none. */
export async function describeCancelledCalls(
  { store, toolResolver }: { store: Store; toolResolver: ToolResolver },
  snapshot: Snapshot,
): Promise<string[]> {
  const callCount = await countCallsCancelledBy({ db: store.db, toolResolver }, snapshot);
  return callCount ? [`This cancels ${callCount} waiting ${callCount === 1 ? 'call' : 'calls'}.`] : [];
}
