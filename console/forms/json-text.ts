import { findNodeAtLocation, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { parseExact, parseForDisplay } from '../../protocol/exact-json.ts';
import { isObject } from '../../protocol/json.ts';
import { toLowercaseWords } from '../../protocol/tools/names.ts';

/** Returns the first problem of a parsed value, if it has one. */
export type JsonValidator = (value: unknown) => { path: (string | number)[]; message: string } | undefined;

export interface JsonTextError {
  message: string;
  /** The offsets of the invalid range in the text. */
  start: number;
  end: number;
}

export const validateObject: JsonValidator = (value) =>
  isObject(value) ? undefined : { path: [], message: 'Expected an object' };

/** Parses text that is blank or passes `validateObject`. Long numbers stay exact and numeric. */
export const parseExactObject = (text: string): object => (text.trim() && parseExact(text)) || {};

interface JsonTextResult {
  /** Null for blank text, and undefined if there is an `error`. */
  value: unknown;
  error?: JsonTextError;
}

/** Parses and validates JSON from a text field, and locates its first error. */
export function parseJsonText(text: string, validate?: JsonValidator): JsonTextResult {
  if (!text.trim()) return { value: null };
  const createErrorResult = (
    { offset, length }: { offset: number; length: number },
    message: string,
  ): JsonTextResult => ({
    value: undefined,
    error: {
      start: offset,
      end: offset + length,
      message: `Line ${text.slice(0, offset).split('\n').length}: ${message}`,
    },
  });

  const parseErrors: ParseError[] = [];
  const tree = parseTree(text, parseErrors, { disallowComments: true })!;
  if (parseErrors[0])
    return createErrorResult(
      parseErrors[0],
      `Not valid JSON (${toLowercaseWords(printParseErrorCode(parseErrors[0].error))})`,
    );

  const value = parseForDisplay(text);
  const issue = value === null ? undefined : validate?.(value);
  if (!issue) return { value };
  const { path, message } = issue;
  // A missing key has no node, so the error is located at its parent.
  const node = findNodeAtLocation(tree, [...path]) ?? findNodeAtLocation(tree, path.slice(0, -1)) ?? tree;
  return createErrorResult(node, path.length ? `${message} (at ${path.join('.')})` : message);
}
