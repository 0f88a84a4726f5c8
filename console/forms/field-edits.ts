// A draft holds only the edited fields, each with the saved value that the edit started from. The other fields follow
// the server, and a concurrent change to an edited field is detected as a conflict.
import { isSameJson } from '../ui/json.ts';

/** Stored as JSON in sessionStorage, so these keys must not change. */
interface FieldEdit {
  /** The saved value when the field was first edited. */
  from: unknown;
  /** The edited value. */
  to: unknown;
  /** Keeps the edit out of storage. */
  isSecret?: boolean;
}

/** Keyed by field name. */
export type FieldEdits = Record<string, FieldEdit>;

const getFieldValue = (values: object, field: string): unknown => (values as Record<string, unknown>)[field];

/** Removes the edits whose value `values` already has. */
export const omitAppliedEdits = (edits: FieldEdits, values: object): FieldEdits =>
  Object.fromEntries(
    Object.entries(edits).filter(([field, { to }]) => !isSameJson(to, getFieldValue(values, field))),
  );

export const applyEdits = <Values extends object>(edits: FieldEdits, savedValues: Values): Values => ({
  ...savedValues,
  ...Object.fromEntries(Object.entries(edits).map(([field, { to }]) => [field, to])),
});

/** Adds `patch` to `edits`. A field that is edited again keeps its `from`, so that a conflict stays visible. */
export function recordEdits(edits: FieldEdits, savedValues: object, patch: object): FieldEdits {
  const nextEdits = omitAppliedEdits(edits, savedValues);
  for (const [field, to] of Object.entries(patch)) {
    const earlierEdit = nextEdits[field];
    nextEdits[field] = { from: earlierEdit ? earlierEdit.from : getFieldValue(savedValues, field), to };
  }
  return omitAppliedEdits(nextEdits, savedValues);
}

/** The edited fields whose saved value has changed since the edit began. */
export const listConflictingFields = (edits: FieldEdits, savedValues: object): string[] =>
  Object.entries(edits)
    .filter(([field, { from }]) => !isSameJson(from, getFieldValue(savedValues, field)))
    .map(([field]) => field);

/** Makes `savedValues` the base of every edit, which resolves each conflict in favour of the edit. */
export const rebaseEdits = (edits: FieldEdits, savedValues: object): FieldEdits =>
  Object.fromEntries(
    Object.entries(edits).map(([field, { to }]) => [field, { from: getFieldValue(savedValues, field), to }]),
  );

/** Sets `isSecret` on the edits of `secretFields`, and clears it on the others. */
export const markSecretEdits = (edits: FieldEdits, secretFields: readonly string[]): FieldEdits =>
  Object.fromEntries(
    Object.entries(edits).map(([field, { from, to }]) => [
      field,
      secretFields.includes(field) ? { from, to, isSecret: true } : { from, to },
    ]),
  );
