// The three-way merge of a request's fields.
import { isDeepStrictEqual } from 'node:util';
import { isUserPlaceholder } from '../../../../tool-runtime/http/template/placeholders.ts';
import type { BaseMatcher } from './digests.ts';
import {
  getFieldKey,
  listFieldPlaceholders,
  listUsedArguments,
  type RequestField,
  type RequestFields,
} from './request-fields.ts';

export interface FieldVersions {
  current: RequestFields;
  imported: RequestFields;
  matchesBase: BaseMatcher;
}

export interface MergedFields {
  fields: RequestFields;
  /** The owner and the document changed the same field, and the owner's version was kept. */
  hasConflict: boolean;
  /** The document no longer has a field that the owner filled with the visitor's ID or a claim. */
  hasLostUserField: boolean;
}

const BODY_KEY = getFieldKey('body');

const isBodyField = (field?: RequestField) => field?.kind === 'body' || field?.kind === 'bodyField';

/** Gives each placeholder of `fields` its argument, and removes the arguments that nothing sends any more. */
function reconcileArguments(fields: RequestFields, { current, imported }: FieldVersions): void {
  const usedNames = listUsedArguments(fields);
  for (const name of usedNames) {
    const key = getFieldKey('argument', name);
    const argument = fields.get(key) ?? imported.get(key) ?? current.get(key);
    if (argument) fields.set(key, argument);
  }
  // Without a body template, an argument that no placeholder names is sent under its own name.
  const hasBodyTemplate = fields.get(BODY_KEY)?.value !== null;
  const [currentNames, importedNames] = [listUsedArguments(current), listUsedArguments(imported)];
  for (const [key, { kind, name }] of fields) {
    if (kind !== 'argument' || usedNames.has(name)) continue;
    if (current.has(key) && !currentNames.has(name)) continue;
    if (hasBodyTemplate || !imported.has(key) || importedNames.has(name)) fields.delete(key);
  }
}

/** Takes each field from the document, unless the owner has changed, added or removed it. */
export function mergeFields(versions: FieldVersions): MergedFields {
  const { current, imported, matchesBase } = versions;
  const keys = [...new Set([...imported.keys(), ...current.keys()])];
  const bodyKeys = new Set(keys.filter((key) => isBodyField(current.get(key) ?? imported.get(key))));
  const isEdited = (key: string) => !matchesBase(key, current.get(key));
  const isEqual = (key: string) => isDeepStrictEqual(current.get(key)?.value, imported.get(key)?.value);
  // The fields of an object can't be merged with a body of another form.
  const keepsWholeBody = !isEqual(BODY_KEY) && bodyKeys.values().some(isEdited);

  const merged: MergedFields = { fields: new Map(), hasConflict: false, hasLostUserField: false };
  for (const key of keys) {
    const isKept = !isEqual(key) && (isEdited(key) || (keepsWholeBody && bodyKeys.has(key)));
    const field = (isKept ? current : imported).get(key);
    if (field) merged.fields.set(key, field);
    if (!isKept || matchesBase(key, imported.get(key))) continue;
    merged.hasConflict = true;
    if (field && !imported.has(key) && listFieldPlaceholders(field).some(isUserPlaceholder))
      merged.hasLostUserField = true;
  }
  reconcileArguments(merged.fields, versions);
  return merged;
}
