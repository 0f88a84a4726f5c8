import { expect, test } from 'vitest';
import {
  applyEdits,
  listConflictingFields,
  markSecretEdits,
  omitAppliedEdits,
  rebaseEdits,
  recordEdits,
} from '../../../../console/forms/field-edits.ts';

const SAVED_VALUES = { title: 'Old', tags: ['a'], rule: null };

test('edits serialize in the stored format, with isSecret only on secret fields', () => {
  const edits = markSecretEdits(recordEdits({}, SAVED_VALUES, { title: 'New', tags: [] }), ['tags']);
  expect(JSON.stringify(edits)).toBe(
    '{"title":{"from":"Old","to":"New"},"tags":{"from":["a"],"to":[],"isSecret":true}}',
  );
  expect(markSecretEdits(edits, []).tags).toEqual({ from: ['a'], to: [] });
});

test('an edit back to the saved value is removed', () => {
  const edits = recordEdits({}, SAVED_VALUES, { tags: ['b'] });
  expect(recordEdits(edits, SAVED_VALUES, { tags: ['a'] })).toEqual({});
});

test('a concurrent change applies to unedited fields, and conflicts only with edited ones', () => {
  const edits = recordEdits({}, SAVED_VALUES, { title: 'Mine' });
  const retagged = { ...SAVED_VALUES, tags: ['b'] };
  expect(applyEdits(edits, retagged)).toEqual({ title: 'Mine', tags: ['b'], rule: null });
  expect(listConflictingFields(edits, retagged)).toEqual([]);
  expect(listConflictingFields(edits, { ...SAVED_VALUES, title: 'Theirs' })).toEqual(['title']);
});

test('a conflict survives further edits, even from a null base, until the edits are rebased', () => {
  const changedValues = { ...SAVED_VALUES, rule: 'theirs' };
  const edits = recordEdits(recordEdits({}, SAVED_VALUES, { rule: 'first' }), changedValues, {
    rule: 'second',
  });
  expect(listConflictingFields(edits, changedValues)).toEqual(['rule']);
  expect(rebaseEdits(edits, changedValues)).toEqual({ rule: { from: 'theirs', to: 'second' } });
});

test('omitAppliedEdits keeps what was typed during a save', () => {
  const submittedValues = { ...SAVED_VALUES, title: 'Sent', tags: ['b'] };
  const edits = recordEdits({}, SAVED_VALUES, { title: 'Sent, then extended', tags: ['b'] });
  expect(Object.keys(omitAppliedEdits(edits, submittedValues))).toEqual(['title']);
});
