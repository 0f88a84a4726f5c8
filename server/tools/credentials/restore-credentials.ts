import { findCredentials, mapRecordSlots, maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { Slot } from '../../../tool-runtime/credentials/slots.ts';
import { MASK } from '../../../tool-runtime/relay/mask.ts';
import { createFieldError } from '../../platform/errors.ts';

/** A client that parses the URL percent-encodes the mask. */
const unescapeMask = (text: string): string => text.replaceAll(encodeURIComponent(MASK), MASK);

/** Includes the origin, so that a stored credential is never restored into a request to another one. */
const getSlotKey = ({ origin, field, in: location, name }: Slot): string =>
  JSON.stringify([origin, field.toLowerCase(), location, unescapeMask(name).toLowerCase()]);

/**
 * Replaces each mask in `record` with the credential that `stored` has at the same origin and field.
 * Throws an ApiError that names the field if there is none, so that the mask itself is never stored or sent.
 */
export function restoreCredentials<Value>(collection: string, record: Value, stored: unknown): Value {
  const storedValues = findCredentials(collection, stored).map(({ value }) => value);
  // Keys come from the masked record, because the key of a path segment contains the segments before it.
  const storedKeys = findCredentials(collection, maskRecord(collection, stored)).map(getSlotKey);
  const unescaped = mapRecordSlots(collection, record, ({ value }) => unescapeMask(value));
  const submittedKeys = findCredentials(collection, unescaped).map(getSlotKey);
  const nextIndexByKey = new Map<string, number>();

  return mapRecordSlots(collection, unescaped, (slot) => {
    const key = getSlotKey(slot);
    const candidates = storedValues.filter((_, storedIndex) => storedKeys[storedIndex] === key);
    const index = nextIndexByKey.get(key) ?? 0;
    if (slot.isCredential || slot.value === MASK) nextIndexByKey.set(key, index + 1);
    // Body text may contain bullets of its own, as in a card number that is shown in part.
    const isMasked =
      slot.in === 'body' && !candidates.length ? slot.value === MASK : slot.value.includes(MASK);
    if (!isMasked) return slot.value;

    // With a repeated field name, the position identifies a credential only while the counts are equal.
    const submittedCount = submittedKeys.filter((submittedKey) => submittedKey === key).length;
    const isUnambiguous = slot.value === MASK && candidates.length === submittedCount;
    const restored = isUnambiguous ? candidates[index] : undefined;
    if (restored !== undefined) return restored;
    throw createFieldError(
      slot.field,
      `The credential is masked (${MASK}), and none is stored for this field at ${slot.origin || 'the site’s origin'}. Enter the credential in full`,
    );
  });
}
