// Derives what name matching compares, once for each earlier call and each of its records.
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { isWriteTool } from '../../tools/resolved-tool.ts';
import { findNameField, findTextField, isScalar, normalizeKey, TEXT_KEYS } from './record-data.ts';
import { parseIdName, toId } from './references.ts';
import { describeResource, type Resource, type ToolInvocation } from './resource.ts';
import type { ResultRecord } from './result-records.ts';
import { getArgumentScope, getFieldScope, type Scope } from './scope.ts';

export interface EarlierCall extends ToolInvocation {
  /** The parsed result. Undefined if it may not be used. */
  data?: unknown;
  isFromBrowser?: boolean;
}

export interface CallFacts extends Resource {
  system: string | undefined;
  isFromBrowser: boolean;
  isWrite: boolean;
  isRename: boolean;
  argumentScope: Scope;
  /** The text of each scalar in the arguments. */
  argumentValues: Set<string>;
  /** The same, by the normalized key of the field that each would set. */
  argumentsByKey: Map<string, string>;
}

export interface Candidate extends ResultRecord {
  source: CallFacts;
  /** The record's own identifiers, by ID key such as `id` or `number`. */
  ids: Map<string, string>;
  fieldScope: Scope;
  nameField: [key: string, name: string] | undefined;
}

/** A record has its identifiers among its first fields. */
const MAX_ID_FIELDS = 100;

function* listScalars(value: unknown, key: string): Generator<[key: string, text: string]> {
  if (isScalar(value)) yield [key, String(value)];
  else if (Array.isArray(value)) for (const item of value) yield* listScalars(item, key);
  else if (isObject(value))
    for (const [childKey, child] of Object.entries(value)) yield* listScalars(child, childKey);
}

export function describeCall(call: EarlierCall): CallFacts {
  const scalars = [...listScalars(call.args, '')];
  return {
    ...describeResource(call.tool),
    system: call.tool.system,
    isFromBrowser: !!call.isFromBrowser,
    isWrite: isWriteTool(call.tool),
    isRename: /rename/i.test(call.tool.name),
    argumentScope: getArgumentScope(call),
    argumentValues: new Set(scalars.map(([, text]) => text)),
    argumentsByKey: new Map(
      scalars.map(([key, text]) => [normalizeKey(key).replace(/^(new|body)(?=.)/, ''), text]),
    ),
  };
}

/** Reads fields such as `id`, `_id` and, for an order, `order_id`. An `index` is usually a position. */
function listRecordIds({ fields, kind }: ResultRecord): Map<string, string> {
  const ids = new Map<string, string>();
  for (const [key, value] of Object.entries(fields).slice(0, MAX_ID_FIELDS)) {
    const id = toId(value);
    if (!id || /index$/i.test(key)) continue;
    const { noun, idKey } = parseIdName(key);
    if (idKey && (key === idKey || (!ids.has(idKey) && (!noun || noun === kind)))) ids.set(idKey, id);
  }
  return ids;
}

function findDisplayName(fields: JsonObject): Candidate['nameField'] {
  const [firstName, lastName] = ['firstname', 'lastname'].map((key) => findTextField(fields, [key]));
  if (firstName && lastName) return [lastName[0], `${firstName[1]} ${lastName[1]}`];
  return findNameField(fields) ?? findTextField(fields, ['number', 'reference', ...TEXT_KEYS]);
}

export const toCandidate = (record: ResultRecord, source: CallFacts): Candidate => ({
  ...record,
  source,
  ids: listRecordIds(record),
  fieldScope: getFieldScope(record.fields),
  nameField: findDisplayName(record.fields),
});
