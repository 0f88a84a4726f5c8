import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../protocol/admin/settings.ts';
import { generateId } from '../platform/digest.ts';
import { createConflictError, createStaleVersionError } from '../platform/errors.ts';
import { copySnapshot, isSameHead, getRecordKey, setRecord, SETTINGS, getRecordVersion } from './snapshot.ts';
import type { Collection, Collections, Snapshot } from './snapshot.ts';

/** One changed record. `before` or `after` is null if the record is created or deleted. */
export interface RecordChange {
  collection: Collection | 'settings';
  name: string;
  before: unknown;
  after: unknown;
}

/** Edits on top of a snapshot. A draft writes nothing itself, so it also serves for a dry run. */
export interface Draft {
  readonly base: Snapshot;
  /** `base` with the edits so far. */
  readonly current: Snapshot;
  /** Lists the records that differ from `base`. */
  listChanges(): RecordChange[];
  put<Name extends Collection>(collection: Name, name: string, value: Collections[Name]): void;
  remove(collection: Collection, name: string): void;
  putSettings(settings: Settings): void;
  /** Copies the edits of `other` if both drafts have the same base, and returns whether it did. */
  tryMerge(other: Draft): boolean;
  /**
   * Throws a conflict unless the record's version in `base` is `expected`. 0 means that the record must not exist,
   * and undefined skips the check.
   */
  expectVersion(collection: RecordChange['collection'], name: string, expected: unknown): void;
}

export function createDraft(base: Snapshot): Draft {
  const current = copySnapshot(base);
  current.version++;
  current.changeId = generateId();
  const changes = new Map<string, RecordChange>();

  function applyEdit(collection: RecordChange['collection'], name: string, after: unknown): void {
    const key = getRecordKey(collection, name);
    const before = collection === 'settings' ? base.settings : (base[collection].get(name) ?? null);
    const isUnchanged = isDeepStrictEqual(before, after);
    setRecord(current, collection, name, isUnchanged ? before : after);
    current.versions.set(key, isUnchanged ? getRecordVersion(base, collection, name) : current.version);
    if (isUnchanged) changes.delete(key);
    else changes.set(key, { collection, name, before, after });
  }

  return {
    base,
    current,
    listChanges: () => [...changes.values()],
    put: applyEdit,
    remove: (collection, name) => applyEdit(collection, name, null),
    putSettings: (settings) => applyEdit(SETTINGS.collection, SETTINGS.name, settings),

    tryMerge(other) {
      if (!isSameHead(other.base, base)) return false;
      for (const { collection, name, after } of other.listChanges()) applyEdit(collection, name, after);
      return true;
    },

    expectVersion(collection, name, expected) {
      const exists = collection === 'settings' || base[collection].has(name);
      const actual = exists ? getRecordVersion(base, collection, name) : 0;
      if (expected === undefined || expected === actual) return;
      if (expected === 0 && collection !== 'settings') throw createConflictError(`"${name}" exists already.`);
      throw createStaleVersionError(name);
    },
  };
}
