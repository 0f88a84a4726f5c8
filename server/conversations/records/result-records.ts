// Lists the records in a tool's result, each with its kind.
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { ENVELOPE_KEY, flattenAttributes, MAX_FIELDS } from './record-data.ts';
import type { KindIndex } from './record-kinds.ts';
import { getCollectionKind, toId, type Reference } from './references.ts';
import { describeResource, toNoun, type ToolInvocation } from './resource.ts';
import { getPathScope, type Scope } from './scope.ts';

export interface ResultRecord {
  kind: string;
  fields: JsonObject;
  /** The parents in the path that returned it. */
  scope: Scope;
  /** Whether it is the field of another record. */
  isNested: boolean;
}

const LIST_KEY = /^(items|results|records|entries|values|rows|hits|edges|nodes|list|content)$/i;
const MAX_DEPTH = 8;

/** Lists the records in `data`, the result of `call`, that one of `references` may mean, by its kind and any field. */
export function listResultRecords(
  call: ToolInvocation,
  data: unknown,
  references: Reference[],
  kinds: KindIndex,
): ResultRecord[] {
  const { noun, isList, collections } = describeResource(call.tool);
  const parentScope = getPathScope(collections.slice(0, -1), call);
  const fullScope = getPathScope(collections, call);
  const idsByKind = new Map<string, Set<string | undefined>>();
  for (const { kind, id } of references) idsByKind.getOrInsertComputed(kind, () => new Set()).add(id);
  const records: ResultRecord[] = [];

  function visitValue(value: unknown, kind: string, isNested: boolean, depth: number): void {
    if (depth > MAX_DEPTH) return;
    // A list from a tool that reads one record, such as the lines of a cart, is of another kind.
    if (Array.isArray(value) && (isList || isNested))
      for (const item of value) visitValue(item, kind, isNested, depth + 1);
    if (!isObject(value)) return;
    const fields = flattenAttributes(value);
    const ids = idsByKind.get(kind);
    if (ids && Object.values(fields).some((field) => ids.has(toId(field))))
      records.push({ kind, fields, isNested, scope: isNested ? fullScope : parentScope });
    const isEnvelope = !('id' in fields);
    for (const [key, child] of Object.entries(fields).slice(0, MAX_FIELDS)) {
      if (typeof child !== 'object' || !child) continue;
      const wrapsRecords = ENVELOPE_KEY.test(key) || (isList && LIST_KEY.test(key)) || toNoun(key) === noun;
      if (isEnvelope && wrapsRecords) visitValue(child, kind, isNested, depth + 1);
      else visitValue(child, kinds.resolveKind(toNoun(key), kind), true, depth + 1);
    }
  }

  visitValue(data, collections.length ? getCollectionKind(collections, kinds) : noun, false, 0);
  return records;
}
