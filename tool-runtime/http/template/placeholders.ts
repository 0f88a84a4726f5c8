import type { ErrorIssue } from '../../../protocol/errors.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';

export const USER_ID_PLACEHOLDER = 'user.id';
export const CLAIM_PLACEHOLDER_PREFIX = 'user.claims.';

export const isClaimPlaceholder = (name: string): boolean => name.startsWith(CLAIM_PLACEHOLDER_PREFIX);

export const isUserPlaceholder = (name: string): boolean =>
  name === USER_ID_PLACEHOLDER || isClaimPlaceholder(name);

/** Returns the value for a placeholder, or undefined. */
export type ValueLookup = (name: string) => unknown;

/** An invalid tool definition, or an argument that is invalid at its position in the template. */
export class TemplateError extends Error {
  /** The invalid field of the definition. Absent for an invalid argument. */
  readonly issue?: ErrorIssue;

  constructor(message: string, issue?: ErrorIssue) {
    super(message);
    this.issue = issue;
  }
}

/** Reports that the field at `path` of a tool's definition is invalid. */
export function throwFieldError(path: string, message: string): never {
  throw new TemplateError(`${path}: ${message}`, { path, message });
}

export function throwTemplateError(message: string): never {
  throw new TemplateError(message);
}

/** Rethrows any other error of `operation`. */
export function catchTemplateError<Result>(operation: () => Result): {
  result?: Result;
  error?: TemplateError;
} {
  try {
    return { result: operation() };
  } catch (error) {
    if (error instanceof TemplateError) return { error };
    throw error;
  }
}

/** Literal text at even indexes and placeholder names at odd ones. Splitting first means that no value is scanned. */
export type TemplateParts = string[];

const trimNames = (parts: TemplateParts) => parts.map((part, index) => (index % 2 ? part.trim() : part));

export const splitTemplate = (text: string): TemplateParts => trimNames(text.split(/\{\{([^{}]*)\}\}/));
/** A URL accepts `{name}` as well as `{{name}}`. */
export const splitUrlTemplate = (text: string): TemplateParts =>
  trimNames(text.replace(/\{(\{[^{}]*\})\}/g, '$1').split(/\{([^{}]*)\}/));

/** The inverse of `splitTemplate`. */
export const joinTemplate = (parts: TemplateParts): string =>
  parts.map((part, index) => (index % 2 ? `{{${part}}}` : part)).join('');

export type FieldTemplate = [name: string, value: TemplateParts];

export const splitFieldTemplates = (fields: Record<string, string>): FieldTemplate[] =>
  Object.entries(fields).map(([name, text]) => [name, splitTemplate(text)]);

export const listPlaceholders = (parts: TemplateParts): string[] => parts.filter((_, index) => index % 2);

export const formatText = (value: unknown): string =>
  typeof value === 'string' ? value : stringifyExact(value);

/** Formats `value` for a path or a header, where an array is a comma-separated list. */
export const formatCommaList = (value: unknown): string =>
  Array.isArray(value) ? value.map(formatText).join(',') : formatText(value);

/**
 * Returns undefined if a placeholder has no value, so that the enclosing field is omitted. A field that holds the
 * user's ID or a claim throws a `TemplateError` instead, since leaving out an argument must not remove that restriction.
 */
export function fillText(
  parts: TemplateParts,
  getValue: ValueLookup,
  formatValue: (value: unknown, name: string, partIndex: number) => string = formatText,
): string | undefined {
  const names = listPlaceholders(parts);
  const missingName = names.find((name) => getValue(name) == null);
  if (missingName !== undefined)
    return names.some(isUserPlaceholder) ? throwTemplateError(`"${missingName}" needs a value.`) : undefined;
  return parts.map((part, index) => (index % 2 ? formatValue(getValue(part), part, index) : part)).join('');
}

export const isSinglePlaceholder = (parts: TemplateParts): boolean =>
  parts.length === 3 && !parts[0] && !parts[2];

/** Like `fillText`, but a template that is a single placeholder keeps the type of its value. */
export const fillValue = (parts: TemplateParts, getValue: ValueLookup): unknown =>
  isSinglePlaceholder(parts) ? getValue(parts[1] ?? '') : fillText(parts, getValue);

export const encodeComponent = (text: string): string =>
  /\p{Cs}/u.test(text)
    ? throwTemplateError('A value holds half of a Unicode character.')
    : encodeURIComponent(text);
