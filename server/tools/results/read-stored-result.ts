// Selects a part of a stored result for a model: a path, fields, or what follows an offset.
import { z } from 'zod';
import type { ResultFacts } from '../../../protocol/calls.ts';
import { isEmptyValue, removeEmptyFields } from '../../../protocol/results/compact.ts';
import { fitText, fitTree, type FittedResult } from '../../../protocol/results/fit-result.ts';
import {
  appendToPath,
  createContainer,
  decodeString,
  findMainCollection,
  isCollection,
  isContainer,
  isStringNode,
  mapChildren,
  type JsonContainer,
  type JsonNode,
} from '../../../protocol/results/json-tree.ts';
import {
  describeReduction,
  joinModelText,
  type PagedOmission,
  type ResultReader,
} from '../../../protocol/results/model-text.ts';
import { parseJsonTree } from '../../../protocol/results/parse-json-tree.ts';
import { createInvalidRequestError } from '../../platform/errors.ts';
import {
  buildFieldTree,
  describeChoices,
  findChildIndex,
  pickFields,
  splitPath,
  type FieldTree,
} from './paths.ts';

export interface StoredResult {
  /** Mapped and masked. */
  data: string;
  facts: ResultFacts;
  reader: ResultReader;
  /** The characters that one read may return. */
  budget: number;
}

const Path = z.string().max(500);

/** Small models write null for an absent argument, a number as a string, and a list as one string. */
export const ResultSelection = z.object({
  path: Path.nullish(),
  fields: z.preprocess(
    (fields) => (typeof fields === 'string' ? fields.split(/\s*,\s*/) : fields),
    z.array(Path).max(50).nullish(),
  ),
  offset: z.coerce.number().int().min(0).optional(),
});
export type ResultSelection = z.infer<typeof ResultSelection>;

export const SELECTION_PROPERTIES = {
  path: { type: 'string', description: 'Such as items[2].body' },
  fields: { type: 'array', items: { type: 'string' }, description: 'Only these of each item' },
  offset: { type: 'integer', description: 'Items or characters to skip' },
};

interface Target {
  node: JsonNode;
  path: string;
}

/** The selected part, with paths and totals that refer to the stored data. */
type Excerpt = FittedResult & { omissions: PagedOmission[] };

const nameTarget = (path: string) => (path ? JSON.stringify(path) : 'The result');

function resolvePath(root: JsonNode, segments: string[]): Target {
  let target: Target = { node: root, path: '' };
  for (const segment of segments) {
    const { node, path } = target;
    const index = isContainer(node) ? findChildIndex(node, segment) : -1;
    if (!isContainer(node) || index < 0)
      throw createInvalidRequestError(
        `${nameTarget(path)} has no ${JSON.stringify(segment)}. ${describeChoices(node)}`,
      );
    target = { node: node.children[index]!, path: appendToPath(path, node, index) };
  }
  return target;
}

function assertOffset(offset: number, count: number, unit: string, path: string): void {
  if (offset && offset >= count)
    throw createInvalidRequestError(
      `${nameTarget(path)} has only ${count} stored ${unit}, so "offset" is too large.`,
    );
}

function readText(text: string, path: string, offset: number, budget: number): Excerpt {
  assertOffset(offset, text.length, 'characters', path);
  const start = offset && /[\udc00-\udfff]/.test(text[offset]!) ? offset - 1 : offset;
  const excerpt = fitText(text.slice(start), budget).text;
  const counts = { keptCount: excerpt.length, totalCount: text.length, offset: start };
  return {
    text: excerpt,
    omissions: excerpt.length < text.length ? [{ path, unit: 'characters', ...counts }] : [],
  };
}

/** Returns the selection, and a note that names the `fields` which match nothing. Throws if none matches. */
function selectFields({ node, path }: Target, fields: string[]): { node: JsonNode; note?: string } {
  const paths = fields.map(splitPath);
  const tree = buildFieldTree(paths);
  const matches = new Set<FieldTree>();
  const pickFromRecord = (record: JsonNode) => pickFields(record, tree, (field) => matches.add(field));
  const isMap = isContainer(node) && isCollection(node) && !hasAnyField(node, fields);
  const pickFromEntry = (entry: JsonNode) => {
    const picked = pickFromRecord(entry);
    return isContainer(picked) && !isEmptyValue(entry) ? { ...picked, isSelectedEntry: true } : picked;
  };
  const selection = isMap ? mapChildren(node, pickFromEntry) : pickFromRecord(node);
  const isMatched = (segments: string[]) =>
    matches.has(segments.reduce((field, segment) => field.get(segment) ?? field, tree));
  const missingFields = fields.filter((_, index) => !isMatched(paths[index]!));
  if (missingFields.length === fields.length)
    throw createInvalidRequestError(`${nameTarget(path)} has none of these fields. ${describeChoices(node)}`);
  const note = `No such field: ${JSON.stringify(missingFields).slice(0, 200)}.`;
  return { node: selection, note: missingFields.length ? note : undefined };
}

function hasAnyField(node: JsonNode, fields: string[]): boolean {
  if (!isContainer(node) || !node.keys) return false;
  return fields.some((field) => findChildIndex(node, splitPath(field)[0] ?? '') >= 0);
}

/** A map's empty entries don't count, because a reduced result leaves them out. */
function skipItems(collection: JsonContainer, offset: number, path: string): JsonContainer {
  const { children, keys, omittedCount } = collection.keys
    ? mapChildren(collection, (child) => (isEmptyValue(child) ? undefined : child))
    : collection;
  assertOffset(offset, children.length, 'items', path);
  return { ...createContainer(children.slice(offset), keys?.slice(offset), omittedCount), isPaged: true };
}

/** Marks a map as one. Fitting recognizes a map once its empty fields are gone, and the offsets in its notes refer to that. */
function markMap({ node, path }: Target): Target {
  if (!isContainer(node) || !node.keys) return { node, path };
  const isMap = isCollection(node) || isCollection(removeEmptyFields(node) as JsonContainer);
  return { node: isMap ? { ...node, isPaged: true } : node, path };
}

function readTree({ node, path }: Target, offset: number, budget: number): Excerpt {
  const remainder = offset && isContainer(node) ? skipItems(node, offset, path) : node;
  const fitted = fitTree(remainder, budget);
  const omissions: PagedOmission[] = fitted.omissions.map((omission) => {
    if (!omission.path) return { ...omission, path, offset, totalCount: offset + omission.totalCount };
    const subpath = omission.path.replace(/^\[(\d+)\]/, (_, index: string) => `[${Number(index) + offset}]`);
    return { ...omission, path: path && !subpath.startsWith('[') ? `${path}.${subpath}` : path + subpath };
  });
  if (offset && isContainer(remainder) && omissions[0]?.path !== path) {
    const keptCount = remainder.children.length;
    omissions.unshift({ path, unit: 'items', keptCount, totalCount: offset + keptCount, offset });
  }
  return { ...fitted, omissions };
}

/** Returns the text for a model. Throws an `ApiError` that says what can be selected if `selection` matches nothing. */
export function readStoredResult(
  { data, facts, reader, budget }: StoredResult,
  selection: ResultSelection,
): string {
  const offset = selection.offset ?? 0;
  const fields = selection.fields?.filter(Boolean) ?? [];
  const root = parseJsonTree(data);
  // An offset, or fields that an envelope does not have, refer to the list inside it.
  const enterList = (target: Target): Target => findMainCollection(target.node, target.path) ?? target;
  const resolvedTarget = resolvePath(root ?? 'null', splitPath(selection.path ?? ''));
  const pathTarget = offset ? markMap(resolvedTarget) : resolvedTarget;
  const fieldTarget =
    fields.length && !hasAnyField(pathTarget.node, fields) ? markMap(enterList(pathTarget)) : pathTarget;
  const { note, ...target } = { ...fieldTarget, ...(fields.length ? selectFields(fieldTarget, fields) : {}) };
  const { node, path } = offset ? enterList(target) : target;

  const text = root ? (isStringNode(node) ? decodeString(node) : undefined) : data;
  const excerpt = text ? readText(text, path, offset, budget) : readTree({ node, path }, offset, budget);
  const notes = [
    note,
    facts.isTruncated && 'The reply was too large, and its end was not kept.',
    ...describeReduction(
      excerpt,
      facts.omissions?.filter((omission) => omission.path.startsWith(path)) ?? [],
      reader,
      fields.length ? { path: target.path, fields } : undefined,
    ),
  ];
  return joinModelText(notes.filter(Boolean).join('\n'), excerpt.text) ?? '';
}
