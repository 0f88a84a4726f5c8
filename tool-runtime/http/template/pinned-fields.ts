// Keeps arguments from overriding a pinned field: one that holds the user's ID or a claim.
import { hasNameConflict } from './pairs.ts';
import {
  isClaimPlaceholder,
  isUserPlaceholder,
  listPlaceholders,
  throwFieldError,
  throwTemplateError,
  type FieldTemplate,
} from './placeholders.ts';

/** A header, a query pair or a top-level body field of a template. */
export interface FieldDescription {
  /** The part of the definition that holds it, such as `request.query`. */
  path: string;
  name: string;
  placeholders: string[];
}

export const describeFields = (path: string, templates: FieldTemplate[]): FieldDescription[] =>
  templates.map(([name, parts]) => ({ path, name, placeholders: listPlaceholders(parts) }));

const isPinnedField = ({ placeholders }: FieldDescription): boolean => placeholders.some(isUserPlaceholder);

/** Throws a `TemplateError` if one of `fields` takes an argument, and has the name of another that holds a claim. */
export function assertNoConflictingFields(fields: FieldDescription[], isSameName = hasNameConflict): void {
  for (const pinnedField of fields.filter(({ placeholders }) => placeholders.some(isClaimPlaceholder))) {
    const conflict = fields.find(
      (field) =>
        field !== pinnedField &&
        !field.placeholders.every(isUserPlaceholder) &&
        isSameName(field.name, pinnedField.name),
    );
    if (conflict)
      throwFieldError(
        conflict.path,
        `"${conflict.name}" takes an argument, which could override the claim in "${pinnedField.name}"`,
      );
  }
}

/** Throws a `TemplateError` if one of `names`, which the arguments chose, conflicts with a pinned one of `fields`. */
export function assertNotPinned(names: string[], fields: FieldDescription[]): void {
  for (const pinnedField of fields.filter(isPinnedField)) {
    const conflict = names.find((name) => hasNameConflict(name, pinnedField.name));
    if (conflict !== undefined)
      throwTemplateError(`The field "${conflict}" would replace the request’s own "${pinnedField.name}".`);
  }
}
