import { isMap, type Document } from 'yaml';
import { z } from 'zod';
import { formatPath, parsePath } from '../../../protocol/errors.ts';
import { isDeeperThan, isObject } from '../../../protocol/json.ts';
import { normalizeText, parseYaml } from '../../platform/documents/yaml.ts';
import { createInvalidRequestError, parseInput, ApiError } from '../../platform/errors.ts';
import { CatalogFile, FORMAT_VERSION, LITERAL_FORMAT_VERSION, SECTIONS } from './format.ts';
import { normalizeKeywordCase, type Path } from './keyword-case.ts';
import { markReferences, type Variables } from './variables.ts';

/** Runs `step`, and records an `ApiError` that it throws against `path` in the file. */
export type RunAtPath = (path: Path, step: () => void) => void;

export interface ParsedCatalogFile {
  /** The file's data, with keywords in canonical case. Only its top level is validated. */
  content: { connections?: string[] | null } & Partial<Record<string, Record<string, unknown> | null>>;
  /** Warnings for the operator. */
  notes: string[];
  /** Calls `runSteps`, then throws one 400 `ApiError` that lists the errors of all its steps with their lines. */
  collectErrors<Result>(runSteps: (runAtPath: RunAtPath) => Result): Result;
}

const MAX_DEPTH = 128;
const MAX_LISTED_ERRORS = 20;

export const RecordFields = z.custom<Record<string, unknown>>(
  isObject,
  'Expected fields, each as "name: value"',
);

const TopLevel = z.strictObject({
  syncanix: z
    .literal(
      [LITERAL_FORMAT_VERSION, FORMAT_VERSION],
      `This Syncanix reads only formats ${LITERAL_FORMAT_VERSION} and ${FORMAT_VERSION}`,
    )
    .optional(),
  connections: z.array(z.string()).nullish(),
  ...Object.fromEntries(['settings', ...SECTIONS].map((key) => [key, RecordFields.nullish()])),
});

/** Splits `error` into the path of its first issue, and its message without that prefix. */
function splitFirstIssuePath({ message, issues }: ApiError): { path: Path; message: string } {
  const path = issues?.[0]?.path;
  return path ? { path: parsePath(path), message: message.slice(`${path}: `.length) } : { path: [], message };
}

/** Throws one 400 `ApiError` that lists `errorLines`, if there are any. */
function assertNoErrors(errorLines: string[]): void {
  if (!errorLines.length) return;
  const overflowLines =
    errorLines.length > MAX_LISTED_ERRORS ? [`And ${errorLines.length - MAX_LISTED_ERRORS} more.`] : [];
  throw createInvalidRequestError([...errorLines.slice(0, MAX_LISTED_ERRORS), ...overflowLines].join('\n'));
}

function hasLiteralFormat({ contents }: Document): boolean {
  const pairs = isMap(contents) ? contents.items : [];
  return pairs.some(
    ({ key, value }) => /^syncanix$/i.test(String(key)) && String(value) === String(LITERAL_FORMAT_VERSION),
  );
}

/**
 * Parses YAML or JSON `text`, with each `${NAME}` taken from `variables`. Throws a 400 `ApiError` with a line number if
 * it is not a catalog file.
 */
export function parseCatalogFile(text: string, variables: Variables = {}): ParsedCatalogFile {
  const marked = markReferences(normalizeText(text), variables);
  let notes: string[] = [];
  const { data, getLineNumber, assertExactValues } = parseYaml(marked.text, {
    transform(document) {
      if (hasLiteralFormat(document)) notes = marked.keepLiteral(document);
      else assertNoErrors(marked.substitute(document));
    },
  });
  assertExactValues();
  if (isDeeperThan(data, MAX_DEPTH))
    throw createInvalidRequestError(`The file is nested more than ${MAX_DEPTH} deep.`);
  if (!isObject(data))
    throw createInvalidRequestError('Line 1: Expected a catalog, with keys such as "settings" and "tools".');

  function collectErrors<Result>(runSteps: (runAtPath: RunAtPath) => Result): Result {
    const errorLines = new Set<string>();
    const result = runSteps((path, step) => {
      try {
        step();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        const { path: issuePath, message } = splitFirstIssuePath(error);
        const fullPath = [...path, ...issuePath];
        errorLines.add(`Line ${getLineNumber(fullPath)}, ${formatPath(fullPath)}: ${message}`);
      }
    });
    assertNoErrors([...errorLines]);
    return result;
  }

  const content = collectErrors((runAtPath) => {
    const rejectDuplicateKey = () => parseInput(z.never('It is there twice'), null);
    const normalized = normalizeKeywordCase(CatalogFile, data, (path) => runAtPath(path, rejectDuplicateKey));
    runAtPath([], () => parseInput(TopLevel, normalized));
    return normalized as ParsedCatalogFile['content'];
  });

  return { content, notes, collectErrors };
}
