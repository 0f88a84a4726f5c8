// `${NAME}` in a catalog file. Each reference is replaced by a marker before parsing and by its value afterwards, so
// that it can stand unquoted inside `[ ]` or `{ }`, and a value can never change the document's structure.
import { randomUUID } from 'node:crypto';
import { isPair, visit, type Document, type Scalar } from 'yaml';
import { getOwnProperty } from '../../../protocol/json.ts';

export type Variables = Record<string, string | undefined>;

/** Also matches the shell's modifiers, such as `:-default`, so that they are rejected rather than kept as text. */
const REFERENCE = /\$\{([A-Za-z_]\w*)(:?[-?+=][\w .:/@-]*)?\}/g;
const ESCAPABLE_REFERENCE = new RegExp(String.raw`\$?${REFERENCE.source}`, 'g');

/** The keys whose values may have any JSON type, so that no schema can convert their text. */
const UNTYPED_KEYS = /^(value|body)$/i;

interface Reference {
  source: string;
  name: string;
  modifier?: string;
  lineNumber: number;
}

export interface MarkedText {
  text: string;
  /** Replaces the markers in `document` with the variables' values, and returns one message for each failure. */
  substitute(document: Document): string[];
  /** Restores the references as text, and returns a note for each that names a variable that is set. */
  keepLiteral(document: Document): string[];
}

/** Doubles the `$` of each reference in `text`, so that it is read back as text. */
export const escapeReferences = (text: string): string => text.replace(REFERENCE, '$$$&');

/** Returns a number or a boolean if `text` is exactly how JSON writes one, and otherwise `text`. */
function parseScalar(text: string): string | number | boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

/** `originalText` must have LF line endings. */
export function markReferences(originalText: string, variables: Variables): MarkedText {
  const markerPrefix = `ref${randomUUID()}-`;
  const markerPattern = new RegExp(String.raw`${markerPrefix}(\d+)_`, 'g');
  const references: Reference[] = [];
  const markedLines = originalText.split('\n').map((line, lineIndex) =>
    line.replace(ESCAPABLE_REFERENCE, (source, name: string, modifier?: string) => {
      references.push({ source, name, modifier, lineNumber: lineIndex + 1 });
      return `${markerPrefix}${references.length - 1}_`;
    }),
  );

  /** A reference in a comment is in no scalar, and so is never resolved. */
  function replaceMarkers(document: Document, resolve: (reference: Reference, isKey: boolean) => string) {
    const untypedScalars: Scalar<unknown>[] = [];
    if (!references.length) return untypedScalars;
    visit(document, {
      Scalar(key, node, ancestors) {
        if (typeof node.value !== 'string' || !node.value.includes(markerPrefix)) return;
        const isOnlyReference = node.type === 'PLAIN' && !node.value.replace(markerPattern, '');
        node.source = node.value.replace(markerPattern, (_, index: string) =>
          resolve(references[Number(index)]!, key === 'key'),
        );
        node.value = node.source;
        if (isOnlyReference && ancestors.some((pair) => isPair(pair) && UNTYPED_KEYS.test(String(pair.key))))
          untypedScalars.push(node);
      },
    });
    return untypedScalars;
  }

  return {
    text: markedLines.join('\n'),

    substitute(document) {
      const errors: string[] = [];
      const untypedScalars = replaceMarkers(document, ({ source, name, modifier, lineNumber }, isKey) => {
        if (source.startsWith('$$')) return source.slice(1);
        const value = getOwnProperty(variables, name);
        const problem =
          (isKey && 'A variable can’t be part of a key.') ||
          (modifier && `Only \${${name}} is supported, with no default or other modifier.`) ||
          (value === undefined && `The environment variable ${name} is not set.`);
        if (problem)
          errors.push(`Line ${lineNumber}: ${problem} To keep ${source} as text, write $${source}.`);
        return value ?? source;
      });
      for (const node of untypedScalars) node.value = parseScalar(String(node.value));
      return errors;
    },

    keepLiteral(document) {
      const notes: string[] = [];
      replaceMarkers(document, ({ source, name, lineNumber }) => {
        if (Object.hasOwn(variables, name))
          notes.push(
            `Line ${lineNumber}: ${source} is kept as text, because the file says "syncanix: 1". To use the environment variable, write "syncanix: 2".`,
          );
        return source;
      });
      return notes;
    },
  };
}
