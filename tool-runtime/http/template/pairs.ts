// Serializes values of any shape to the name-value pairs of a query or a form.
import { isExactObject, stringifyExact } from '../../../protocol/exact-json.ts';
import { getOwnProperty } from '../../../protocol/json.ts';
import type { SerializationStyle } from '../../../protocol/tools/http.ts';
import { encodeComponent, throwTemplateError, formatText } from './placeholders.ts';

export type Pair = [name: string, value: string];
export type Field = [name: string, value: unknown];
export type Styles = Record<string, SerializationStyle>;

/** A query pair or a form field. */
export interface VerbatimPair {
  name: string;
  /** Decoded, with each placeholder as `{{name}}`. */
  template: string;
  /** The whole pair as written, if it has no placeholder. */
  literal?: string;
}

const SEPARATORS: Partial<Record<SerializationStyle, string>> = {
  comma: ',',
  space: ' ',
  pipe: '|',
  tab: '\t',
};

function serializeField(name: string, value: unknown, style?: SerializationStyle): Pair[] {
  if (value == null) return [];
  if (style === 'json') return [[name, stringifyExact(value)]];
  if (!Array.isArray(value) && !isExactObject(value)) return [[name, formatText(value)]];

  const separator = style && SEPARATORS[style];
  if (separator) {
    const items = Array.isArray(value) ? value : Object.entries(value).flat();
    return items.length ? [[name, items.map(formatText).join(separator)]] : [];
  }
  const isRepeated = Array.isArray(value) && style !== 'brackets';
  return Object.entries(value).flatMap(([key, item]) => {
    if (isRepeated && !Array.isArray(item) && !isExactObject(item)) return serializeField(name, item);
    if (style === 'flat' && !isRepeated) return serializeField(key, item);
    return serializeField(`${name.replace(/\[\]$/, '')}[${key}]`, item, 'brackets');
  });
}

/** Some frameworks ignore case in names, and PHP reads a dot or a space as an underscore. */
const normalizeFieldName = (name: string) =>
  `${name.trim().toLowerCase().replace(/[. ]/g, '_').replace(/\[\]$/, '')}[`;

/** Whether a server could read the two names as one field, or as a field and its parent. */
export function hasNameConflict(firstName: string, secondName: string): boolean {
  const [a, b] = [normalizeFieldName(firstName), normalizeFieldName(secondName)];
  return a.startsWith(b) || b.startsWith(a);
}

/**
 * Serializes the owner's `templateFields`, then `unboundArguments` under their own names, to one group each. Throws a
 * `TemplateError` if a name derived from a value conflicts with a template field, such as the one that holds the visitor's ID.
 */
export function toPairGroups(templateFields: Field[], unboundArguments: Field[], styles: Styles): Pair[][] {
  return [...templateFields, ...unboundArguments].map(([name, value], index) => {
    const pairs = serializeField(name, value, getOwnProperty(styles, name));
    for (const [pairName] of pairs) {
      if (index < templateFields.length && pairName === name) continue;
      const conflict = templateFields.find(
        ([otherName], otherIndex) => otherIndex !== index && hasNameConflict(pairName, otherName),
      );
      if (conflict)
        throwTemplateError(`The field "${pairName}" would replace the request’s own "${conflict[0]}".`);
    }
    return pairs;
  });
}

export const toPairs = (templateFields: Field[], unboundArguments: Field[], styles: Styles): Pair[] =>
  toPairGroups(templateFields, unboundArguments, styles).flat();

export const encodePairs = (pairs: Pair[]): string[] =>
  pairs.map((pair) => pair.map(encodeComponent).join('='));
