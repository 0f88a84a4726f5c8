// Turns a call's arguments and its preview into labelled, readable values.
import { LosslessNumber } from 'lossless-json';
import { isObject, type JsonObject } from '../json.ts';
import { mergeBoundArguments } from '../merge-bound-arguments.ts';
import type { CallPreview, PreviewField, RecordName } from '../wire/call-details.ts';
import type { ReaderLocale } from './dates.ts';
import { createScalarDescriber } from './describe-scalar.ts';
import type { DisplayField, DisplayValue } from './display-value.ts';
import {
  flattenSchema,
  getFieldLabels,
  getItemSchema,
  getOmittedDefaults,
  getPathLabels,
  getPropertySchema,
} from './schema.ts';

/** Both `CallItem` and `CallView` have these fields. */
export interface DescribedCall {
  args: JsonObject;
  boundArgs?: JsonObject;
  inputSchema?: JsonObject | null;
  preview?: CallPreview | null;
  recordNames?: RecordName[];
}

export interface CallDescription {
  /** The preview's fields, except those that are an argument's `oldValue`. */
  recordFields: DisplayField[];
  /** Every argument, then the defaults of those that the call omits. */
  argumentFields: DisplayField[];
}

/** A value's position in the arguments. It is undefined for a default and for a preview's value. */
type ArgumentPath = (string | number)[] | undefined;

/** Defaults are listed for this many objects, so that a long list can't multiply the schema's size. */
const MAX_OBJECTS_WITH_DEFAULTS = 200;

/** Compares by segment: a joined path would copy a long key once for each value below it. */
const isSamePath = (first: ArgumentPath, second: ArgumentPath) =>
  !!first && first.length === second?.length && first.every((segment, index) => segment === second[index]);

export function describeCall(call: DescribedCall, reader: ReaderLocale = {}): CallDescription {
  const root = call.inputSchema ?? {};
  const describeScalar = createScalarDescriber(reader);
  const previewFields = call.preview?.fields ?? [];
  const replacedPaths = previewFields.map(({ replacedBy }) => replacedBy?.split('.'));
  const replacedFields = new Set<PreviewField>();
  let objectCount = 0;

  function describeNode(value: unknown, rawSchema?: unknown, path?: ArgumentPath): DisplayValue {
    if (value == null) return { kind: 'none' };
    if (value === '') return { kind: 'empty' };
    if (typeof value === 'boolean') return { kind: 'boolean', value };
    const schema = flattenSchema(rawSchema, root);
    if (Array.isArray(value)) {
      const items = value.map((item, index) =>
        describeNode(item, getItemSchema(schema, index), path && [...path, index]),
      );
      return items.length ? { kind: 'list', items } : { kind: 'empty' };
    }
    // Not `isLosslessNumber`, which is also true of an argument with a property of that name.
    if (isObject(value) && Object.getPrototypeOf(value) !== LosslessNumber.prototype) {
      const fields = describeProperties(value, schema, path);
      return fields.length ? { kind: 'object', fields } : { kind: 'empty' };
    }
    const scalar = typeof value === 'number' ? value : String(value);
    const recordName = call.recordNames?.find((candidate) => isSamePath(candidate.path, path));
    return describeScalar(scalar, schema, recordName?.name);
  }

  function describeProperties(object: JsonObject, schema: JsonObject, path: ArgumentPath): DisplayField[] {
    const hasDefaults = path && objectCount++ < MAX_OBJECTS_WITH_DEFAULTS;
    const defaults = hasDefaults ? getOmittedDefaults(object, schema, root) : {};
    const keys = [...Object.keys(object), ...Object.keys(defaults)];
    const labels = getFieldLabels(keys, schema, root);
    return keys.map((key, index) => {
      const field = { key, label: labels[index]! };
      const propertySchema = getPropertySchema(schema, key);
      if (Object.hasOwn(defaults, key))
        return { ...field, value: describeNode(defaults[key], propertySchema), isDefault: true };
      const propertyPath = path && [...path, key];
      const value = describeNode(object[key], propertySchema, propertyPath);
      const change = takeOldValue(propertyPath, value, propertySchema);
      return { ...field, value, ...change };
    });
  }

  /** Returns the preview's value that the argument at `path` changes. An unchanged one stays among the record's. */
  function takeOldValue(path: ArgumentPath, newValue: DisplayValue, schema: unknown) {
    const field = previewFields.find((_, index) => isSamePath(replacedPaths[index], path));
    if (!field) return undefined;
    const oldValue = describeNode(field.value, schema);
    if (serializeRawValue(oldValue) === serializeRawValue(newValue)) return undefined;
    replacedFields.add(field);
    return { oldValue, isTruncated: field.isTruncated };
  }

  const argumentFields = describeProperties(
    mergeBoundArguments(call.args, call.boundArgs),
    flattenSchema(root, root),
    [],
  );
  const keys = previewFields.map(({ path, label }) => path ?? label ?? '');
  const labels = getPathLabels(keys);
  const recordFields = previewFields.flatMap((field, index) => {
    if (replacedFields.has(field)) return [];
    const { label = labels[index]!, value, isTruncated } = field;
    return { key: keys[index]!, label, value: describeNode(value), isTruncated };
  });
  return { recordFields, argumentFields };
}

/** A form of `value` for comparison, in which a record's name or a choice's title makes no difference. */
const serializeRawValue = (value: DisplayValue) =>
  JSON.stringify(value, (_key, node) => node?.raw ?? node?.text ?? node);

/** Describes a value that has no schema, such as a result. */
export const describeValue = (value: unknown, reader?: ReaderLocale): DisplayValue =>
  describeCall({ args: { value } }, reader).argumentFields[0]!.value;
