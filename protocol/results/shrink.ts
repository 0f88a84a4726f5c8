// Removes whole items from data until it fits a length. Only a value that is too large by itself is cut inside.
import type { Omission } from '../calls.ts';
import {
  appendToPath,
  createContainer,
  decodeString,
  getEntryOverhead,
  isCollection,
  isContainer,
  isStringNode,
  mapChildren,
  stringifyJsonTree,
  type JsonContainer,
  type JsonNode,
} from './json-tree.ts';
import { listOmittedChildren, MAX_OMISSIONS } from './omissions.ts';

export interface ShrunkData {
  text: string;
  omissions: Omission[];
}

/** Returns the next item of one collection in its shortest form, or undefined if that exceeds `maxLength`. */
export type ItemCompactor = (item: JsonNode, maxLength: number) => JsonNode | undefined;

/** A field gets this much room while any is left, so that few fields are readable rather than all unreadable. */
const MIN_FIELD_LENGTH = 500;
const MIN_SHORTENED_LENGTH = 40;

const keepItem: ItemCompactor = (item, maxLength) => (item.length <= maxLength ? item : undefined);

/** Returns at most `maxLength` characters of `text`, up to the end of a line or a word if one is near. */
export function takeTextPrefix(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const prefix = text.slice(0, maxLength);
  const boundary = [prefix.lastIndexOf('\n'), prefix.lastIndexOf(' ')].find(
    (index) => index > 0.7 * maxLength,
  );
  return boundary ? prefix.slice(0, boundary + 1) : prefix.replace(/[\ud800-\udbff]$/, '');
}

export function shrinkText(text: string, maxLength: number, path = ''): ShrunkData {
  const prefix = takeTextPrefix(text, maxLength);
  const omission: Omission = { path, unit: 'characters', keptCount: prefix.length, totalCount: text.length };
  return { text: prefix, omissions: prefix.length < text.length ? [omission] : [] };
}

/** Returns `root` as JSON text of at most `maxRootLength` characters. `createCompactor` is called for each list. */
export function shrinkTree(
  root: JsonNode,
  maxRootLength: number,
  createCompactor = (): ItemCompactor => keepItem,
): ShrunkData {
  const shortenedStrings: Omission[] = [];

  function shrinkString(json: string, maxLength: number, path: string): string {
    const text = decodeString(json);
    for (let prefixLength = maxLength - 3; ;) {
      const prefix = shrinkText(text, prefixLength, path);
      const shortened = JSON.stringify(prefix.omissions.length ? `${prefix.text}…` : text);
      if (shortened.length <= maxLength) {
        shortenedStrings.push(...prefix.omissions);
        return shortened;
      }
      // Escapes made it longer.
      prefixLength = Math.floor((prefix.text.length * maxLength) / shortened.length) - 1;
    }
  }

  /** Whether `item` is so large that it can't be expected whole in this or any later read. */
  const isOversized = (item: JsonNode) => item.length > maxRootLength / 2;

  function shrinkCollection(node: JsonContainer, maxLength: number, path: string): JsonNode | undefined {
    const compactItem = createCompactor();
    const items: JsonNode[] = [];
    let remainingLength = maxLength - 1;
    for (const [index, child] of node.children.entries()) {
      remainingLength -= getEntryOverhead(node.keys?.[index]);
      let item = compactItem(child, remainingLength);
      const isCutInside = !item && !index && isOversized(child);
      if (isCutInside) item = shrinkNode(child, remainingLength, appendToPath(path, node, index));
      if (item) items.push(item);
      if (!item || isCutInside) break;
      remainingLength -= item.length;
    }
    if (!items.length) return undefined;
    const omittedCount = node.omittedCount + node.children.length - items.length;
    return { ...createContainer(items, node.keys?.slice(0, items.length), omittedCount), isPaged: true };
  }

  function getMinLength(node: JsonNode): number {
    const firstItem = isContainer(node) && !node.keys && node.children[0];
    return Math.max(MIN_FIELD_LENGTH, firstItem && !isOversized(firstItem) ? firstItem.length + 2 : 0);
  }

  /** Fields get equal shares, and are visited from the smallest, so that the large ones share what is left. */
  function shrinkRecord(node: JsonContainer, maxLength: number, path: string): JsonNode {
    const fields = [...node.children.entries()].sort(([, a], [, b]) => a.length - b.length);
    const keptFields = new Map<number, JsonNode>();
    let remainingLength = maxLength - 1;
    for (const [rank, [index, child]] of fields.entries()) {
      const overhead = getEntryOverhead(node.keys?.[index]);
      const availableLength = remainingLength - overhead;
      const share = Math.max(Math.floor(availableLength / (fields.length - rank)), getMinLength(child));
      const field = shrinkNode(child, Math.min(share, availableLength), appendToPath(path, node, index));
      if (!field) continue;
      keptFields.set(index, field);
      remainingLength -= overhead + field.length;
    }
    const omittedCount = node.omittedCount + fields.length - keptFields.size;
    return mapChildren({ ...node, omittedCount }, (_, index) => keptFields.get(index));
  }

  function shrinkNode(node: JsonNode, maxLength: number, path: string): JsonNode | undefined {
    if (node.length <= maxLength) return node;
    if (maxLength < MIN_SHORTENED_LENGTH) return undefined;
    if (!isContainer(node)) return isStringNode(node) ? shrinkString(node, maxLength, path) : undefined;
    if (isCollection(node)) return shrinkCollection(node, maxLength, path);
    return createCompactor()(node, maxLength) ?? shrinkRecord(node, maxLength, path);
  }

  const shrunkRoot = shrinkNode(root, maxRootLength, '');
  // Such as one number or one key that exceeds the length by itself.
  if (!shrunkRoot) return shrinkText(stringifyJsonTree(root), maxRootLength);
  return {
    text: stringifyJsonTree(shrunkRoot),
    omissions: [...listOmittedChildren(shrunkRoot, ''), ...shortenedStrings].slice(0, MAX_OMISSIONS),
  };
}
