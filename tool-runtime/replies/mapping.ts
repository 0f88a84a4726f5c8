import { isObject } from '../../protocol/json.ts';
import {
  createContainer,
  decodeString,
  isContainer,
  mapChildren,
  stringifyJsonTree,
  type JsonNode,
} from '../../protocol/results/json-tree.ts';
import { parseWholeJsonTree } from '../../protocol/results/parse-json-tree.ts';
import { PathSelector } from './path-selector.ts';

/** Such as `status`, `items[].name`, `items[0].name` or `[].id`. */
export const OUTPUT_PATH = /^(?!\$\.)(\[\d*\]|[^.[\]*]+)(\[\d*\]|\.[^.[\]*]+)*$/;

const splitPathList = (line: string) => line.split(',').flatMap((path) => path.trim() || []);

/** Whether `line` is a path, or several with commas between them. */
export const isValidPathList = (line: string): boolean =>
  line === line.trim() &&
  (OUTPUT_PATH.test(line) ||
    (line.includes(',') && splitPathList(line).every((path) => OUTPUT_PATH.test(path))));

export interface MappingOptions {
  /** A path that has a longer one beside it, as `error` has `error.message`, does not select a whole object. */
  prefersLongerPaths?: boolean;
  /** Keeps a null or an empty object that a path can't continue through. */
  keepsEmptyParents?: boolean;
}

const EMPTY_OBJECT = createContainer([], []);

/** Returns the parts of `node` that `selector` selects, or undefined if it selects nothing. */
function pickPaths(node: JsonNode, selector: PathSelector, options: MappingOptions): JsonNode | undefined {
  const { paths, isTarget } = selector;
  if (!paths.length) return undefined;
  if (isTarget && !options.prefersLongerPaths) return node;
  if (!isContainer(node))
    return isTarget || (options.keepsEmptyParents && node === 'null') ? node : undefined;
  const { keys, children } = node;
  if (!keys) return mapChildren(node, (item, index) => pickItem(item, selector.selectItem(index), options));
  if (options.keepsEmptyParents && !children.length) return node;
  if (isTarget && paths.every((path) => /^($|\[)/.test(path))) return node;
  const fields = keys.flatMap((key, index) => {
    const fieldSelector = selector.selectField(decodeString(key));
    const value = pickPaths(children[index]!, fieldSelector, options);
    return value === undefined ? [] : { key, value, rank: fieldSelector.rank };
  });
  if (!fields.length) return undefined;
  // The order of the paths is that of a result table's columns.
  fields.sort((a, b) => a.rank - b.rank);
  return createContainer(
    fields.map(({ value }) => value),
    fields.map(({ key }) => key),
  );
}

/** Like `pickPaths`, but returns `{}` for an object with no selected field, so that an array keeps its length. */
function pickItem(node: JsonNode, selector: PathSelector, options: MappingOptions): JsonNode | undefined {
  if (!selector.paths.length) return undefined;
  return pickPaths(node, selector, options) ?? (isContainer(node) ? EMPTY_OBJECT : undefined);
}

/** Keeps the fields of `json` that `paths` select, in that order and exactly as written. Undefined if it can't. */
export function mapOutput(json: string, paths: string[], options: MappingOptions = {}): string | undefined {
  const tree = parseWholeJsonTree(json);
  const picked = tree && pickItem(tree, new PathSelector(paths), options);
  return picked && stringifyJsonTree(picked);
}

/** Bounds the recursion over nested arrays, which consume no part of a path. */
const MAX_MATCH_DEPTH = 200;

/** Whether one of `paths` leads to a part of `root`. With `acceptsEmpty`, one that an empty value stops counts too. */
export function hasMatch(root: unknown, paths: string[], acceptsEmpty = false): boolean {
  function isMatch(value: unknown, selector: PathSelector, depth: number): boolean {
    if (!selector.paths.length || depth > MAX_MATCH_DEPTH) return false;
    if (selector.isTarget) return true;
    if (Array.isArray(value))
      return value.length
        ? value.some((item, index) => isMatch(item, selector.selectItem(index), depth + 1))
        : acceptsEmpty;
    if (!isObject(value)) return value === null && acceptsEmpty;
    const keys = Object.keys(value);
    return keys.length
      ? keys.some((key) => isMatch(value[key], selector.selectField(key), depth + 1))
      : acceptsEmpty;
  }
  return isMatch(root, new PathSelector(paths), 0);
}

/** Splits each of `lines`, such as `status, id`, at its commas, unless `value` has a field of exactly that name. */
export const resolvePaths = (value: unknown, lines: string[]): string[] =>
  lines.flatMap((line) => (line.includes(',') && !hasMatch(value, [line]) ? splitPathList(line) : line));

/** Lists the paths that `value` contradicts. An empty list or a null says nothing about the fields below it. */
export const listUnmatchedPaths = (value: unknown, lines: string[]): string[] =>
  resolvePaths(value, lines).filter((path) => !hasMatch(value, [path], true));
