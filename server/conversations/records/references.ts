// Lists the arguments of a call that may be the ID of a record.
import { getOwnProperty, isObject } from '../../../protocol/json.ts';
import type { RecordName } from '../../../protocol/wire/call-details.ts';
import { splitWords } from '../../platform/text-search/terms.ts';
import { ATTRIBUTES_KEY, ENVELOPE_KEY } from './record-data.ts';
import type { KindIndex } from './record-kinds.ts';
import {
  describeResource,
  getRequestPath,
  isPlural,
  toNoun,
  type Collection,
  type ToolInvocation,
} from './resource.ts';
import { getPathScope, type Scope } from './scope.ts';

export interface Reference {
  path: RecordName['path'];
  id: string;
  kind: string;
  /** The record's field that `id` is compared with. Undefined if the argument's name, such as `label`, doesn't say. */
  idKey?: string;
  /** The parents in the path. */
  scope: Scope;
  /** For a path parameter, the end of the record's own URL: `/repos/alice/billing/issues/3`. */
  urlSuffix?: string;
}

const MAX_REFERENCES = 50;
const MAX_ID_LENGTH = 100;
const MAX_DEPTH = 6;
const ID_KEYS = new Map([
  ...['id', 'uuid', 'number', 'iid', 'sku', 'slug', 'key', 'code'].map((key) => [key, key] as const),
  ['ids', 'id'],
  ['pk', 'id'],
  ['numbers', 'number'],
  ['index', 'number'],
  ['skus', 'sku'],
]);

export const toId = (value: unknown): string | undefined =>
  (typeof value === 'string' && value && value.length <= MAX_ID_LENGTH) || Number.isInteger(value)
    ? String(value)
    : undefined;

/** Splits a name such as `label_ids` into the noun "label" and the key `id`. */
export function parseIdName(name: string): { noun: string; idKey?: string } {
  const words = splitWords(name.slice(0, MAX_ID_LENGTH));
  const idKey = ID_KEYS.get(words.at(-1) ?? '');
  return { noun: toNoun(words.slice(0, idKey ? -1 : undefined).join(' ')), idKey };
}

/** Returns the kind of the records in the last of `collections`. */
export function getCollectionKind(collections: Collection[], kinds: KindIndex): string {
  const parent = collections.slice(0, -1).findLast(({ parameters }) => parameters.length);
  return kinds.resolveKind(collections.at(-1)?.noun ?? '', parent?.noun ?? '');
}

function listPathReferences(call: ToolInvocation, kinds: KindIndex): Reference[] {
  const { collections } = describeResource(call.tool);
  return collections.flatMap(({ noun: collectionNoun, parameters: [name, ...otherNames] }, index) => {
    const id = name && toId(getOwnProperty(call.args, name));
    if (!id || otherNames.length) return [];
    const { noun, idKey } = parseIdName(name);
    // In `/members/{user_id}`, the parameter names another kind than the collection.
    const isOwnId = collectionNoun.startsWith(noun) || collectionNoun.endsWith(` ${noun}`);
    return {
      path: [name],
      id,
      idKey,
      kind: isOwnId ? getCollectionKind(collections.slice(0, index + 1), kinds) : noun,
      scope: getPathScope(collections.slice(0, index), call),
      urlSuffix: getRequestPath(call, name),
    };
  });
}

export function listReferences(call: ToolInvocation, kinds: KindIndex): Reference[] {
  const { noun: toolNoun, operation, isList, collections } = describeResource(call.tool);
  const pathParameters = collections.flatMap(({ parameters }) => parameters);
  const scope = getPathScope(collections, call);
  // The bare `id` of `add_comment` or of `POST /orders/1/refund` may be that of any record.
  const hasOwnId = collections.length
    ? isList && (operation === 'update' || operation === 'delete')
    : operation !== 'create';

  /** `ownerKind` is the kind of the object that has the field `name`. */
  function* visitValue(
    value: unknown,
    path: Reference['path'],
    name: string,
    ownerKind: string,
  ): Generator<Reference> {
    if (path.length > MAX_DEPTH) return;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) yield* visitValue(item, [...path, index], name, ownerKind);
      return;
    }
    const id = toId(value);
    if (!id && !isObject(value)) return;
    const { noun, idKey } = parseIdName(name);
    if (isObject(value)) {
      const isWrapper = !name || ENVELOPE_KEY.test(name) || ATTRIBUTES_KEY.test(name);
      const kind = isWrapper ? ownerKind : kinds.resolveKind(noun, ownerKind);
      for (const [key, child] of Object.entries(value))
        if (path.length || !pathParameters.includes(key)) yield* visitValue(child, [...path, key], key, kind);
      return;
    }
    // `seats: 2` is a count.
    if (!id || (!idKey && isPlural(name) && typeof path.at(-1) !== 'number')) return;
    if (noun) yield { path, id, idKey, scope, kind: kinds.resolveKind(noun, ownerKind) };
    else if (idKey === 'sku') yield { path, id, idKey, scope, kind: 'product' };
    else if (ownerKind && (hasOwnId || ownerKind !== toolNoun))
      yield { path, id, idKey, scope, kind: ownerKind };
  }

  return [
    ...listPathReferences(call, kinds),
    ...visitValue(call.args, [], '', toolNoun).take(MAX_REFERENCES),
  ];
}
