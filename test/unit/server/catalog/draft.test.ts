import { expect, test } from 'vitest';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { copySnapshot, getRecordVersion } from '../../../../server/catalog/snapshot.ts';

const setupDraft = createDraft({ ...copySnapshot(), version: 4 });
setupDraft.put('secrets', 'a', 'first');
/** Has the secret `a` at version 5. */
const base = setupDraft.current;

test('an edit changes the draft and not its base', () => {
  const draft = createDraft(base);
  draft.remove('secrets', 'a');
  expect(draft.listChanges()).toEqual([{ collection: 'secrets', name: 'a', before: 'first', after: null }]);
  expect([base.secrets.has('a'), draft.current.secrets.has('a')]).toEqual([true, false]);
});

test('a reverted edit is no change, and keeps the record’s version', () => {
  const draft = createDraft(base);
  draft.put('secrets', 'a', 'second');
  draft.put('secrets', 'a', 'first');
  expect([draft.listChanges(), getRecordVersion(draft.current, 'secrets', 'a')]).toEqual([[], 5]);
});

test('tryMerge copies edits only from a draft with the same base', () => {
  const prepared = createDraft(base);
  prepared.put('secrets', 'b', 'new');
  const sameBaseDraft = createDraft(base);
  const laterDraft = createDraft(createDraft(base).current);
  expect([sameBaseDraft.tryMerge(prepared), laterDraft.tryMerge(prepared)]).toEqual([true, false]);
  expect([sameBaseDraft.listChanges(), laterDraft.listChanges()]).toEqual([prepared.listChanges(), []]);
});

test('expectVersion accepts the current version, and 0 only for a new record', () => {
  const draft = createDraft(base);
  expect(() => draft.expectVersion('secrets', 'a', 5)).not.toThrow();
  expect(() => draft.expectVersion('secrets', 'b', 0)).not.toThrow();
  expect(() => draft.expectVersion('secrets', 'a', 0)).toThrow('exists already');
  expect(() => draft.expectVersion('secrets', 'a', 4)).toThrow(
    expect.objectContaining({ reason: 'stale_version' }),
  );
});
