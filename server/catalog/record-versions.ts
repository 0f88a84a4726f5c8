import { getRecordVersion, type Collection, type Snapshot } from './snapshot.ts';
import { createStaleVersionError } from '../platform/errors.ts';

export interface RecordWithSecrets {
  collection: Collection | 'settings';
  name: string;
  /** The names of the record's entries in the `secrets` collection. */
  secretNames: readonly string[];
}

/** The catalog version at which the record, or one of its secrets, last changed. */
export const getCombinedVersion = (snapshot: Snapshot, record: RecordWithSecrets): number =>
  Math.max(
    getRecordVersion(snapshot, record.collection, record.name),
    ...record.secretNames.map((name) => getRecordVersion(snapshot, 'secrets', name)),
  );

/** As `draft.expectVersion` for an existing record, but a changed secret is a conflict too. Call it before any edit. */
export function expectCombinedVersion(
  snapshot: Snapshot,
  record: RecordWithSecrets,
  expected: unknown,
): void {
  if (expected === undefined || expected === getCombinedVersion(snapshot, record)) return;
  throw createStaleVersionError(record.name);
}
