// The reductions that keep every item of a result: they remove only what is empty or was already shown.
import {
  createContainer,
  getEntryOverhead,
  isContainer,
  mapChildren,
  MAX_RECORD_FIELDS,
  stringifyJsonTree,
  type JsonContainer,
  type JsonNode,
} from './json-tree.ts';
import type { ItemCompactor } from './shrink.ts';

/** A record is identified by its first key and its first name. Each pattern is tried in turn. */
const KEY_PATTERNS = [/^"_?(id|uuid|guid|pk)"$/i, /^"(key|sku|code|number|value)"$/i];
const NAME_PATTERNS = [/^"(name|login|user_?name|title|label)"$/i, /(name|display|slug|email)"$/i];
const MAX_IDENTIFIER_LENGTH = 120;
/** A record that would not get this much shorter stays whole. */
const MIN_SAVED_LENGTH = 30;

export const isEmptyValue = (node: JsonNode): boolean =>
  isContainer(node)
    ? !node.children.length && !node.omittedCount && !node.isSelectedEntry
    : node === 'null' || node === '""';

/** Removes each field that is null, `""`, `[]` or `{}`. Array items stay, since their positions have meaning. */
export function removeEmptyFields(node: JsonNode): JsonNode {
  if (!isContainer(node) || !node.children.some((child) => isContainer(child) || isEmptyValue(child)))
    return node;
  return mapChildren(node, (child) =>
    node.keys && isEmptyValue(child) ? undefined : removeEmptyFields(child),
  );
}

function isSameNode(a: JsonNode, b: JsonNode): boolean {
  if (!isContainer(a) || !isContainer(b)) return a === b;
  return (
    a.length === b.length &&
    a.children.length === b.children.length &&
    a.children.every(
      (child, index) => a.keys?.[index] === b.keys?.[index] && isSameNode(child, b.children[index]!),
    )
  );
}

/** Returns `record` with only its identifying fields, or with its first two scalars if it has none of the usual ones. */
function abbreviateRecord(record: JsonContainer, keys: string[]): JsonContainer | undefined {
  if (record.length <= MIN_SAVED_LENGTH || keys.length > MAX_RECORD_FIELDS) return undefined;
  const scalarIndexes = record.children.flatMap((child, index) =>
    !isContainer(child) && child.length <= MAX_IDENTIFIER_LENGTH ? index : [],
  );
  const findField = (patterns: RegExp[]) =>
    patterns
      .flatMap((pattern) => scalarIndexes.find((index) => pattern.test(keys[index]!)) ?? [])
      .slice(0, 1);
  const identifyingIndexes = [...findField(KEY_PATTERNS), ...findField(NAME_PATTERNS)];
  const keptIndexes = identifyingIndexes.length ? identifyingIndexes : scalarIndexes.slice(0, 2);
  const abbreviation = mapChildren(record, (child, index) =>
    keptIndexes.includes(index) ? child : undefined,
  );
  return keptIndexes.length && abbreviation.length + MIN_SAVED_LENGTH <= record.length
    ? abbreviation
    : undefined;
}

/**
 * Creates a compactor that abbreviates each nested record which equals an earlier one. An abbreviation stands for the
 * first record with its fields. If an API gives that record in another form under some key, such as a user without
 * their email as `assignee`, then under that key it stands for the first of that form.
 * @param onAbbreviated Called for each returned item that contains an abbreviation.
 */
export function createRepeatCompactor(onAbbreviated: () => void): ItemCompactor {
  const firstRecords = new Map<string, JsonContainer>();

  function findAbbreviation(record: JsonContainer, parentKey: string): JsonContainer | undefined {
    const abbreviation = record.keys && abbreviateRecord(record, record.keys);
    if (!abbreviation) return undefined;
    const identity = stringifyJsonTree(abbreviation);
    const firstRecord = firstRecords.get(parentKey + identity) ?? firstRecords.get(identity);
    if (firstRecord && isSameNode(firstRecord, record)) return abbreviation;
    for (const key of [identity, parentKey + identity])
      if (!firstRecords.has(key)) firstRecords.set(key, record);
    return undefined;
  }

  /** Stops at `maxLength`, so that the work is bounded by the output. `parentKey` is absent outside any record. */
  function compactNode(node: JsonNode, maxLength: number, parentKey?: string): JsonNode | undefined {
    const shortForm = (parentKey && isContainer(node) && findAbbreviation(node, parentKey)) || node;
    if (shortForm !== node || !isContainer(node) || !node.children.length)
      return shortForm.length <= maxLength ? shortForm : undefined;
    const children: JsonNode[] = [];
    let remainingLength = maxLength - 1;
    for (const [index, child] of node.children.entries()) {
      const key = node.keys?.[index];
      remainingLength -= getEntryOverhead(key);
      const compactChild = remainingLength > 0 && compactNode(child, remainingLength, key ?? parentKey);
      if (!compactChild) return undefined;
      children.push(compactChild);
      remainingLength -= compactChild.length;
    }
    return createContainer(children, node.keys, node.omittedCount);
  }

  return (item, maxLength) => {
    const compactItem = compactNode(item, maxLength);
    if (compactItem && compactItem.length < item.length) onAbbreviated();
    return compactItem;
  };
}
