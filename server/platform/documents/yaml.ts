import { isNumber, isSafeNumber } from 'lossless-json';
import {
  visit,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Document,
  type ParseOptions,
} from 'yaml';
import { createInvalidRequestError } from '../errors.ts';

/** One parsed YAML or JSON document. */
export interface YamlDocument {
  data: unknown;
  /** The line of the deepest segment of `path` that exists in the document. */
  getLineNumber(path: readonly PropertyKey[]): number;
  /** Throws if the document has a key or a value that JSON can't represent as it is written. */
  assertExactValues(): void;
}

/** Removes byte-order marks, and converts line endings to LF. */
export const normalizeText = (text: string): string => text.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');

/** Artifacts of copying a document from a web page, for which the parser's own messages are misleading. */
const PASTE_ARTIFACTS: [pattern: RegExp, advice: string][] = [
  [/^\s*```/, 'Remove the ``` lines around it.'],
  [/^\s*\/[/*]/, 'Remove this comment, or start it with #.'],
  [/(^\s*|:)\u00a0/, 'Replace the no-break spaces with plain ones.'],
];

/** Whether `value` preserves `source`. A leading zero, as in a postcode, counts as lost. */
const isWrittenAs = (value: number, source: string) =>
  String(value) === source ||
  (Number.isFinite(value) && !/^0\d/.test(source) && (!isNumber(source) || isSafeNumber(source)));

interface YamlOptions extends ParseOptions {
  /** Edits the syntax tree before it is converted to data. */
  transform?: (document: Document) => void;
}

/** Throws a 400 that names the line, unless `text` is exactly one valid YAML or JSON document. */
export function parseYaml(text: string, { transform, ...options }: YamlOptions = {}): YamlDocument {
  if (text.includes('\0'))
    throw createInvalidRequestError('The document is not UTF-8 text. Save it as UTF-8.');
  const lineCounter = new LineCounter();
  const createLineError = (offset: number, message: string) =>
    createInvalidRequestError(`Line ${lineCounter.linePos(offset).line}: ${message}`);
  const [document, secondDocument] = parseAllDocuments(normalizeText(text), {
    lineCounter,
    // The pretty form quotes the text, which may contain a secret.
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
    ...options,
  }).filter(({ contents, errors }) => errors.length || !isScalar(contents) || contents.value !== null);
  if (!document) throw createInvalidRequestError('The document is empty.');
  const [error] = document.errors;
  if (error) {
    const line = normalizeText(text).split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
    const [, cause = error.message.slice(0, 200)] =
      PASTE_ARTIFACTS.find(([pattern]) => pattern.test(line)) ?? [];
    throw createLineError(error.pos[0], `Not valid YAML or JSON. ${cause}`);
  }
  if (secondDocument)
    throw createLineError(secondDocument.range[0], 'A second document starts here. Give one at a time.');
  transform?.(document);

  function getLineNumber(path: readonly PropertyKey[]) {
    let node: unknown = document?.contents;
    let offset = document?.contents?.range[0] ?? 0;
    for (const segment of path) {
      const pairs = isMap(node) ? node.items : [];
      const pair =
        pairs.find(({ key }) => String(key) === String(segment)) ??
        pairs.find(({ key }) => String(key).toLowerCase() === String(segment).toLowerCase());
      node = isSeq(node) ? node.items[Number(segment)] : pair?.value;
      const marker = pair?.key ?? node;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    }
    return lineCounter.linePos(offset).line;
  }

  const assertExactValues = () =>
    visit(document, {
      Collection(key, { range }) {
        if (key === 'key')
          throw createLineError(range?.[0] ?? 0, 'Put a value that starts with {{ in quotes.');
      },
      Scalar(key, { value, source = '', range }) {
        const isRounded = typeof value === 'number' && !isWrittenAs(value, source);
        const isRenamed = key === 'key' && typeof value !== 'symbol' && String(value) !== source;
        if (isRounded || isRenamed || (typeof value === 'object' && value))
          throw createLineError(
            range?.[0] ?? 0,
            'This value can’t be kept exactly. Put it in quotes, as text.',
          );
      },
    });

  try {
    return { assertExactValues, data: document.toJS({ maxAliasCount: 10_000 }) as unknown, getLineNumber };
  } catch (cause) {
    throw createInvalidRequestError(`Not valid YAML or JSON. ${(cause as Error).message.slice(0, 200)}`);
  }
}
