// Paths into a result, such as `items[2].user.login`. An unusual key can be quoted, as in `rates["1.5"]`.
import {
  decodeString,
  isCollection,
  isContainer,
  mapChildren,
  type JsonContainer,
  type JsonNode,
} from '../../../protocol/results/json-tree.ts';

const MAX_LISTED_KEYS = 60;
const MAX_LISTED_KEY_LENGTH = 60;
const SAMPLED_ITEM_COUNT = 20;

/** An index, `[]`, a quoted key, or a plain key. */
const SEGMENT = /\[(\d*|\*)\]|\[("(?:[^"\\]|\\.)*")\]|[^.[\]]+/g;

/** Returns the keys and indexes of `path`. `[]` adds none, since a path may leave out the arrays that it crosses. */
export function splitPath(path: string): string[] {
  return [...path.replace(/^\$(?=$|[.[])/, '').matchAll(SEGMENT)].flatMap(([segment, index, quotedKey]) => {
    if (index !== undefined) return /\d/.test(index) ? index : [];
    if (!quotedKey) return segment;
    try {
      return decodeString(quotedKey);
    } catch {
      return quotedKey;
    }
  });
}

/** Returns the index of the child of `node` that `segment` names, or -1. */
export function findChildIndex(node: JsonContainer, segment: string): number {
  if (node.keys) return node.keys.findLastIndex((key) => decodeString(key) === segment);
  return /^\d+$/.test(segment) && Number(segment) < node.children.length ? Number(segment) : -1;
}

/** Paths as a tree of their segments. An empty map selects the whole value. */
export type FieldTree = Map<string, FieldTree>;

export function buildFieldTree(paths: string[][]): FieldTree {
  if (paths.some((path) => !path.length)) return new Map();
  const groups = Map.groupBy(paths, ([segment]) => segment!);
  return new Map(
    [...groups].map(([key, group]) => [key, buildFieldTree(group.map((path) => path.slice(1)))]),
  );
}

/** Keeps only `fields` of a record, or of each record in an array. `onMatch` gets the tree of each field that exists. */
export function pickFields(node: JsonNode, fields: FieldTree, onMatch: (field: FieldTree) => void): JsonNode {
  if (!fields.size) onMatch(fields);
  if (!fields.size || !isContainer(node)) return node;
  return mapChildren(node, (child, index) => {
    const childFields = node.keys ? fields.get(decodeString(node.keys[index]!)) : fields;
    return childFields && pickFields(child, childFields, onMatch);
  });
}

/** Says what can be selected in `node`, for an error message. */
export function describeChoices(node: JsonNode): string {
  if (!isContainer(node)) return 'It has no fields.';
  const isList = isCollection(node);
  const records = isList ? node.children.slice(0, SAMPLED_ITEM_COUNT) : [node];
  const keys = new Set(records.flatMap((record) => (isContainer(record) && record.keys) || []));
  const names = [...keys].filter((key) => key.length <= MAX_LISTED_KEY_LENGTH).slice(0, MAX_LISTED_KEYS);
  const fields = names.length ? `the fields ${names.join(', ')}` : 'no fields';
  return isList ? `It has ${node.children.length} items, with ${fields}.` : `It has ${fields}.`;
}
