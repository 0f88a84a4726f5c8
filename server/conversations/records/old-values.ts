// Matches the arguments of an update to the values that they replace.
import { isDeepStrictEqual } from 'node:util';
import { getOwnProperty, isObject, type JsonObject } from '../../../protocol/json.ts';
import { isSinglePlaceholder, splitTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import { isSecretField, isSecretOfRecord } from './field-values.ts';
import {
  ATTRIBUTES_KEY,
  ENVELOPE_KEY,
  findNameField,
  indexFields,
  isScalar,
  normalizeKey,
} from './record-data.ts';
import { describeResource, getRequestPath, toNoun, type ToolInvocation } from './resource.ts';

export interface OldValue {
  /** The keys of the field in the record, joined by dots. */
  path: string;
  value: unknown;
  newValue: unknown;
  /** The keys of the argument, joined by dots. */
  argumentPath: string;
}

/** A value that the request writes, with its position in the body and in the arguments. */
interface Assignment {
  bodyKeys: string[];
  argumentKeys: string[];
  value: unknown;
}

const MAX_ASSIGNMENTS = 100;
const MAX_DEPTH = 6;

/** Returns a test of whether `write` replaces a field of the record that `read` returns. */
function createFieldFilter(write: ToolInvocation, read: ToolInvocation): (key: string) => boolean {
  const [resource, readResource] = [describeResource(write.tool), describeResource(read.tool)];
  const isUpdate = resource.operation === 'update';
  if (!resource.collections.length || !readResource.collections.length)
    return () => isUpdate && !!resource.noun && resource.noun === readResource.noun;
  const [path, readPath] = [getRequestPath(write), getRequestPath(read)];
  if (path === readPath) return () => isUpdate;
  // `PUT /orders/1/status` replaces only the status.
  const isFieldPath = path.slice(0, path.lastIndexOf('/')) === readPath;
  return (key) => isUpdate && isFieldPath && toNoun(key) === resource.noun;
}

function* listLeaves(assignment: Assignment): Generator<Assignment> {
  const { bodyKeys, argumentKeys, value } = assignment;
  if (!isObject(value)) yield assignment;
  else if (argumentKeys.length < MAX_DEPTH)
    for (const [key, child] of Object.entries(value))
      yield* listLeaves({ bodyKeys: [...bodyKeys, key], argumentKeys: [...argumentKeys, key], value: child });
}

function* listAssignments(template: unknown, args: JsonObject, bodyKeys: string[]): Generator<Assignment> {
  if (isObject(template))
    for (const [key, child] of Object.entries(template))
      yield* listAssignments(child, args, [...bodyKeys, key]);
  const parts = typeof template === 'string' ? splitTemplate(template) : [];
  const value = isSinglePlaceholder(parts) ? getOwnProperty(args, parts[1]!) : undefined;
  if (value !== undefined) yield* listLeaves({ bodyKeys, argumentKeys: [parts[1]!], value });
}

/** Whether `oldValue` is in the form of `newValue`, or is the nested record that `newValue` refers to. */
function isComparable(oldValue: unknown, newValue: unknown): boolean {
  if (oldValue === null || newValue === null) return true;
  if (Array.isArray(oldValue) || Array.isArray(newValue))
    return Array.isArray(oldValue) && Array.isArray(newValue);
  if (isObject(oldValue)) return typeof newValue !== 'boolean' && ('id' in oldValue || 'value' in oldValue);
  // A decimal or a large number may be text on one side only.
  return (
    typeof oldValue === typeof newValue ||
    [oldValue, newValue].every((value) => /^-?\d[\d.]*$/.test(String(value)))
  );
}

/** A nested record equals its ID and its name. */
function isSameValue(oldValue: unknown, newValue: unknown): boolean {
  if (Array.isArray(oldValue) && Array.isArray(newValue))
    return (
      oldValue.length === newValue.length &&
      oldValue.every((item, index) => isSameValue(item, newValue[index]))
    );
  if (isObject(oldValue) && isScalar(newValue))
    return oldValue.id === newValue || findNameField(oldValue)?.[1] === newValue;
  return isDeepStrictEqual(oldValue, newValue);
}

function findOldField(record: JsonObject, [key = '', ...rest]: string[]): [string, unknown] | undefined {
  const fields = indexFields(record);
  const name = normalizeKey(key);
  // `new_name` replaces `name`, and `milestone_id` replaces `milestone`.
  const field =
    fields.get(name) ?? fields.get(normalizeKey(key.replace(/^new(_|(?=[A-Z]))|(_id|Id)s?$/g, '')));
  if (!field || isSecretOfRecord(record, field[0])) return undefined;
  if (!rest.length) return field;
  const nestedField = isObject(field[1]) ? findOldField(field[1], rest) : undefined;
  return nestedField && [`${field[0]}.${nestedField[0]}`, nestedField[1]];
}

/** Lists the fields of `record`, which `read` returned, that `write` changes. */
export function listOldValues(record: JsonObject, write: ToolInvocation, read: ToolInvocation): OldValue[] {
  const isReplaced = createFieldFilter(write, read);
  const { noun, collections } = describeResource(write.tool);
  const pathParameters = new Set(collections.flatMap(({ parameters }) => parameters));
  const isWrapper = (key: string) =>
    !Object.hasOwn(record, key) &&
    (ENVELOPE_KEY.test(key) || ATTRIBUTES_KEY.test(key) || toNoun(key) === noun);
  const assignments =
    write.tool.bodyTemplate == null
      ? listLeaves({ bodyKeys: [], argumentKeys: [], value: write.args }).filter(
          ({ argumentKeys }) => !pathParameters.has(argumentKeys[0]!),
        )
      : listAssignments(write.tool.bodyTemplate, write.args, []);

  return assignments
    .take(MAX_ASSIGNMENTS)
    .flatMap(({ bodyKeys, argumentKeys, value: newValue }): OldValue[] => {
      const keys = bodyKeys.slice(
        bodyKeys.findIndex((key, index) => index === bodyKeys.length - 1 || !isWrapper(key)),
      );
      if (!keys.length || !isReplaced(keys[0]!) || argumentKeys.some((key) => key.includes('.'))) return [];
      // An argument that the read also takes selects the record.
      if (getOwnProperty(read.args, argumentKeys[0]!) === newValue) return [];
      const [path, field] = findOldField(record, keys) ?? [];
      if (!path || !isComparable(field, newValue) || isSecretField(keys.at(-1)!, newValue)) return [];
      // A choice such as `{ value: 'active', label: 'Active' }` is written by its value.
      const value = isObject(field) && !('id' in field) && isScalar(field.value) ? field.value : field;
      return isSameValue(value, newValue)
        ? []
        : [{ path, value, newValue, argumentPath: argumentKeys.join('.') }];
    })
    .toArray();
}
