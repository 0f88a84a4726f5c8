import { isObject, getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { normalizeText, parseYaml } from '../../platform/documents/yaml.ts';
import { createInvalidRequestError } from '../../platform/errors.ts';

/** One operation cannot be converted to a tool. The owner sees the message as the reason for skipping it. */
export class UnsupportedOperationError extends Error {}

/** A parsed OpenAPI 3 or Swagger 2 document. */
export interface ApiDocument {
  /** The top-level object, with lower-case keys. */
  root: JsonObject;
  isSwagger: boolean;
  /** Returns the node that a local `$ref` points to. Throws `UnsupportedOperationError` if it is external or dangling. */
  resolveReference(ref: string): unknown;
  /** Follows the `$ref` chain of a path item, parameter or body, and returns its keywords with lower-case keys. */
  dereference(node: unknown): JsonObject;
}

const MAX_REFERENCE_DEPTH = 32;

export const toTrimmedText = (value: unknown): string =>
  typeof value === 'string' ? value.trim() : typeof value === 'number' ? String(value) : '';
export const toLowerCaseText = (value: unknown): string => toTrimmedText(value).toLowerCase();
export const isTrue = (value: unknown): boolean => value === true || toLowerCaseText(value) === 'true';
export const getEntries = (value: unknown): [string, unknown][] =>
  isObject(value) ? Object.entries(value) : [];

const keywordCache = new WeakMap<object, JsonObject>();

/** Returns `node` with lower-case keys. Cached, so that cycle detection can compare results by identity. */
export function getKeywords(node: unknown): JsonObject {
  if (!isObject(node)) return {};
  const keywords =
    keywordCache.get(node) ??
    Object.fromEntries(Object.entries(node).map(([key, value]) => [key.toLowerCase(), value]));
  keywordCache.set(node, keywords);
  return keywords;
}

function parseJsonOrYaml(text: string): unknown {
  try {
    return JSON.parse(normalizeText(text));
  } catch {
    // Published documents contain duplicate keys, and other parsers keep the last value.
    return parseYaml(text, { uniqueKeys: false }).data;
  }
}

/** Resolves one percent-encoded JSON Pointer `token` in `node`. */
function resolvePointerToken(node: unknown, token: string): unknown {
  if (Array.isArray(node)) return node[Number(token)] as unknown;
  const key = new URLSearchParams(`key=${token.replace(/[+&]/g, encodeURIComponent)}`).get('key') ?? '';
  const name = key.replaceAll('~1', '/').replaceAll('~0', '~');
  return isObject(node)
    ? (getOwnProperty(node, name) ?? getOwnProperty(getKeywords(node), name.toLowerCase()))
    : undefined;
}

/** Parses JSON or YAML `text`. Throws a 400 `ApiError` unless it is a document of a supported version. */
export function parseApiDocument(text: string): ApiDocument {
  if (/^\s*<(!doctype|html|\?xml)/i.test(text))
    throw createInvalidRequestError(
      'That is a web page or XML. Give the OpenAPI document itself, in JSON or YAML.',
    );
  const data = parseJsonOrYaml(text);
  const root = getKeywords(data);
  const version = toTrimmedText(root.openapi ?? root.swagger);
  if (!version)
    throw createInvalidRequestError(
      'That is not an OpenAPI document: it has no "openapi" or "swagger" field.',
    );
  if (!/^(2(\.0(\.\d+)?)?|3(\.[012](\.\d+)?)?)(-.+)?$/.test(version))
    throw createInvalidRequestError(
      `Version ${version.slice(0, 20)} can’t be read. Swagger 2 and OpenAPI 3.0 to 3.2 can.`,
    );

  function resolveReference(ref: string): unknown {
    const truncatedRef = ref.slice(0, 200);
    // An external reference could name any file or host, so it is never loaded.
    if (!ref.startsWith('#'))
      throw new UnsupportedOperationError(
        `It refers to another file (${truncatedRef}). Bundle the document into one file.`,
      );
    const target = ref.startsWith('#/')
      ? ref.split('/').slice(1).reduce<unknown>(resolvePointerToken, data)
      : undefined;
    if (target == null)
      throw new UnsupportedOperationError(`It refers to ${truncatedRef}, which is not in the document.`);
    return target;
  }

  function dereference(node: unknown, depth = 0): JsonObject {
    const { $ref, ...rest } = getKeywords(node);
    if (typeof $ref !== 'string') return rest;
    if (depth > MAX_REFERENCE_DEPTH)
      throw new UnsupportedOperationError(`The reference ${$ref.slice(0, 200)} leads back to itself.`);
    return { ...dereference(resolveReference($ref), depth + 1), ...rest };
  }

  return { root, isSwagger: version.startsWith('2'), resolveReference, dereference };
}
