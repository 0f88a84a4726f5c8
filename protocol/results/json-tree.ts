// JSON as a tree of its source text. Unlike parsed values, it keeps number literals, key order and `__proto__`.

/** A scalar is its JSON text, so a string includes its quotes. */
export type JsonNode = string | JsonContainer;

export interface JsonContainer {
  /** The JSON text of each child's key. Undefined for an array. */
  keys?: string[];
  children: JsonNode[];
  /** The number of children that were left out for their size. */
  omittedCount: number;
  /** The container is a part of a collection, though too little may remain to tell. */
  isPaged?: boolean;
  /** The container is what a selection left of a map's entry. It counts as an item even if it is empty. */
  isSelectedEntry?: boolean;
  /** The length of the node as JSON text, as for a scalar. */
  length: number;
}

/** An object with more fields is a lookup table rather than a record. */
export const MAX_RECORD_FIELDS = 100;
const MIN_MAP_ENTRIES = 3;
const MAX_ENVELOPE_DEPTH = 6;

export const isContainer = (node: JsonNode | undefined): node is JsonContainer => typeof node === 'object';

export const isStringNode = (node: JsonNode): node is string => typeof node === 'string' && node[0] === '"';

export const decodeString = (json: string): string =>
  json.includes('\\') ? (JSON.parse(json) as string) : json.slice(1, -1);

/** The length that a child adds to its container besides its value: the key, a colon and a comma. */
export const getEntryOverhead = (key: string | undefined): number => (key ? key.length + 2 : 1);

export function createContainer(children: JsonNode[], keys?: string[], omittedCount = 0): JsonContainer {
  let length = children.length ? 1 : 2;
  for (let index = 0; index < children.length; index++)
    length += children[index]!.length + getEntryOverhead(keys?.[index]);
  return { keys, children, omittedCount, length };
}

/** Replaces each child of `node` with what `mapChild` returns for it, and removes it if that is undefined. */
export function mapChildren(
  node: JsonContainer,
  mapChild: (child: JsonNode, index: number) => JsonNode | undefined,
): JsonContainer {
  const children = node.children.map(mapChild);
  const mapped = createContainer(
    children.filter((child) => child !== undefined),
    node.keys?.filter((_, index) => children[index] !== undefined),
    node.omittedCount,
  );
  return node.isPaged ? { ...mapped, isPaged: true } : mapped;
}

export function stringifyJsonTree(node: JsonNode): string {
  if (!isContainer(node)) return node;
  const { keys, children } = node;
  if (!keys) return `[${children.map(stringifyJsonTree).join(',')}]`;
  return `{${children.map((child, index) => `${keys[index]}:${stringifyJsonTree(child)}`).join(',')}}`;
}

/** Whether most values of `node` are objects with mostly the same keys as the first. */
function isRecordMap({ children }: JsonContainer): boolean {
  const [first] = children;
  if (children.length < MIN_MAP_ENTRIES || !isContainer(first)) return false;
  const firstKeys = new Set(first.keys);
  const similarRecords = children.filter((child) => {
    const keys = (isContainer(child) && child.keys) || [];
    return 2 * keys.filter((key) => firstKeys.has(key)).length > Math.min(keys.length, firstKeys.size);
  });
  return similarRecords.length >= 0.8 * children.length;
}

/** Whether the children of `node` are interchangeable items: it is an array, or an object used as a map. */
export const isCollection = (node: JsonContainer): boolean =>
  !node.keys || !!node.isPaged || node.children.length > MAX_RECORD_FIELDS || isRecordMap(node);

/** Appends the child at `index` of `node` to `path`, as in `items[2].title` or `rates["1.5"]`. */
export function appendToPath(path: string, node: JsonContainer, index: number): string {
  const key = node.keys?.[index];
  if (!key || !/^"[^\s.[\]\\]+"$/.test(key)) return `${path}[${key ?? index}]`;
  return `${path}${path && '.'}${key.slice(1, -1)}`;
}

/** Finds the list that `root` is or wraps, by following the largest container from `root`, whose path is `rootPath`. */
export function findMainCollection(
  root: JsonNode,
  rootPath = '',
): { node: JsonContainer; path: string } | undefined {
  let node: JsonNode | undefined = root;
  let path = rootPath;
  for (let depth = 0; isContainer(node) && depth <= MAX_ENVELOPE_DEPTH; depth++) {
    if (isCollection(node)) return { node, path };
    const lengths: number[] = node.children.map((child) => (isContainer(child) ? child.length : 0));
    const index = lengths.indexOf(Math.max(...lengths));
    path = appendToPath(path, node, index);
    node = node.children[index];
  }
  return undefined;
}
