import { signal } from '@preact/signals';
import { useEffect, useMemo } from 'preact/hooks';
import { getCurrentMemberId, getEdits, storeEdits } from './draft-storage.ts';
import {
  applyEdits,
  listConflictingFields,
  markSecretEdits,
  omitAppliedEdits,
  rebaseEdits,
  recordEdits,
  type FieldEdits,
} from './field-edits.ts';

type FieldName<Values> = keyof Values & string;

/** The props that connect a control to one field. */
export interface FieldBinding<Value> {
  name: string;
  value: Value;
  onChange: (value: Value) => void;
}

/** Binds the property `key` of an object that is itself one field's value. */
export const bindProperty = <Value, Key extends keyof Value & string>(
  { name, value, onChange }: FieldBinding<Value>,
  key: Key,
): FieldBinding<Value[Key]> => ({
  name: `${name}.${key}`,
  value: value[key],
  onChange: (propertyValue) => onChange({ ...value, [key]: propertyValue }),
});

/** A form's unsaved edits over a record that others may change concurrently. */
export interface Draft<Values extends object> {
  /** `savedValues` with the edits applied. */
  values: Values;
  savedValues: Values;
  isDirty: boolean;
  changedFields: FieldName<Values>[];
  /** The edited fields whose saved value has changed since the edit began. */
  conflictingFields: FieldName<Values>[];
  setValues: (patch: Partial<Values>) => void;
  bindField: <Name extends FieldName<Values>>(name: Name) => FieldBinding<Values[Name]>;
  /** Removes every edit. */
  discard: () => void;
  /** Removes the edits that this render showed, and keeps those made while they were being saved. */
  markSaved: (storedValues: Values) => void;
  /** Resolves each conflict by keeping the edit. */
  keepMine: () => void;
  /** Resolves each conflict by removing the edit. */
  takeTheirs: () => void;
}

interface DraftOptions<Values> {
  /** Keeps the draft through navigation and reloads, for the signed-in member alone. */
  storageKey?: string;
  /** The fields of `values` that must stay in memory, and out of storage. */
  listSecretFields?: (values: Values) => readonly string[];
  /** For input that is never saved, whose loss needs no warning when the tab closes. */
  skipUnloadWarning?: boolean;
}

export const hasDraft = (storageKey: string): boolean => Object.keys(getEdits(storageKey).value).length > 0;

export const deleteDraft = (storageKey: string): void => storeEdits(storageKey, {});

/**
 * Applies a change that this member saved by another control to the draft of the same `field`, so that it is not
 * reported as a conflict. Does nothing if the field has no edit.
 */
export function rebaseDraft<Value>(
  storageKey: string,
  field: string,
  applyChange: (value: Value) => Value,
): void {
  const edits = getEdits(storageKey).peek();
  const edit = edits[field];
  if (!edit) return;
  storeEdits(storageKey, {
    ...edits,
    [field]: { from: applyChange(edit.from as Value), to: applyChange(edit.to as Value) },
  });
}

function useUnloadWarning(isEnabled: boolean): void {
  useEffect(() => {
    if (!isEnabled) return;
    const requestUnloadPrompt = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', requestUnloadPrompt);
    return () => removeEventListener('beforeunload', requestUnloadPrompt);
  }, [isEnabled]);
}

/** With a `storageKey`, the keys and value shapes of `savedValues` are a stored format, and must not change. */
export function useDraft<Values extends object>(
  savedValues: Values,
  { storageKey, listSecretFields, skipUnloadWarning }: DraftOptions<Values> = {},
): Draft<Values> {
  // Fixed at mount: a save that completes after a change of member must not write to the next member's drafts.
  const memberId = useMemo(getCurrentMemberId, []);
  const edits = useMemo(
    () => (storageKey ? getEdits(storageKey, memberId) : signal<FieldEdits>({})),
    [storageKey],
  );
  const pendingEdits = omitAppliedEdits(edits.value, savedValues);
  const values = applyEdits(pendingEdits, savedValues);
  const changedFields = Object.keys(pendingEdits) as FieldName<Values>[];
  const conflictingFields = listConflictingFields(pendingEdits, savedValues);
  const isDirty = changedFields.length > 0;

  // A stored draft survives navigation and reloads, but not the closing of its tab.
  useUnloadWarning(!!storageKey && isDirty && !skipUnloadWarning);

  function replaceEdits(nextEdits: FieldEdits): void {
    const markedEdits = markSecretEdits(
      nextEdits,
      listSecretFields?.(applyEdits(nextEdits, savedValues)) ?? [],
    );
    if (storageKey) storeEdits(storageKey, markedEdits, memberId);
    else edits.value = markedEdits;
  }

  const setValues = (patch: object): void => replaceEdits(recordEdits(edits.peek(), savedValues, patch));

  return {
    values,
    savedValues,
    isDirty,
    changedFields,
    conflictingFields: conflictingFields as FieldName<Values>[],
    setValues,
    bindField: (name) => ({ name, value: values[name], onChange: (value) => setValues({ [name]: value }) }),
    discard: () => replaceEdits({}),
    markSaved: (storedValues) =>
      replaceEdits(rebaseEdits(omitAppliedEdits(edits.peek(), values), storedValues)),
    keepMine: () => replaceEdits(rebaseEdits(pendingEdits, savedValues)),
    takeTheirs: () =>
      replaceEdits(
        Object.fromEntries(
          Object.entries(pendingEdits).filter(([field]) => !conflictingFields.includes(field)),
        ),
      ),
  };
}
