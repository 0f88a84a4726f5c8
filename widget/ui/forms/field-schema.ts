import { toArray, toObject, toText, flattenSchema, listVariants } from '../../../protocol/display/schema.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';

/** Ends the recursion of `createInitialValue` in a schema that requires itself. */
const MAX_INITIAL_VALUE_DEPTH = 6;

function getValueType(value: unknown): string | undefined {
  if (value == null) return undefined;
  return Array.isArray(value) ? 'array' : typeof value;
}

/** Returns the JSON Schema type to render. If `schema` allows several types or declares none, `value` decides. */
export function getFieldType(schema: JsonObject, value?: unknown): string {
  const types = [schema.type]
    .flat()
    .filter((type) => typeof type === 'string' && type !== 'null') as string[];
  const valueType = getValueType(value);
  if (valueType && (!types.length || types.includes(valueType))) return valueType;
  if (types[0] !== undefined) return types[0];
  if (Object.keys(toObject(schema.properties)).length) return 'object';
  return schema.items ? 'array' : 'string';
}

export interface Choice {
  value: unknown;
  title?: string;
}

/** Returns the allowed values, or undefined if `schema` does not enumerate them. */
export function getChoices(schema: JsonObject): Choice[] | undefined {
  if ('const' in schema) return [{ value: schema.const }];
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => ({ value }));
  if (getFieldType(schema) === 'boolean') return [{ value: true }, { value: false }];
  const variants = listVariants(schema).map(toObject);
  if (variants.length && variants.every((variant) => 'const' in variant))
    return variants.map((variant) => ({ value: variant.const, title: toText(variant.title) }));
}

/** Whether `value` belongs to the union variant `schema`, by its type and its required properties. */
export function matchesVariant(schema: JsonObject, value: unknown): boolean {
  const choices = getChoices(schema);
  if (choices) return choices.some((choice) => choice.value === value);
  if (getFieldType(schema, value).replace('integer', 'number') !== getValueType(value)) return false;
  const properties = toObject(schema.properties);
  return (
    !isObject(value) ||
    toArray(schema.required).every((key) => {
      const property = toObject(properties[key as string]);
      return (
        Object.hasOwn(value, key as string) &&
        (!getChoices(property) || matchesVariant(property, value[key as string]))
      );
    })
  );
}

/** Returns `providedValue`, or else the `default` or `const`, filled in with required and defaulted properties. */
export function createInitialValue(
  rawSchema: unknown,
  rootSchema: JsonObject,
  providedValue?: unknown,
  depth = 0,
): unknown {
  const schema = flattenSchema(rawSchema, rootSchema);
  const type = getFieldType(schema, providedValue);
  const baseValue = providedValue ?? schema.default ?? schema.const;
  if (depth > MAX_INITIAL_VALUE_DEPTH) return baseValue;
  if (type === 'array')
    return (
      baseValue ??
      (schema.minItems ? [createInitialValue(schema.items, rootSchema, undefined, depth + 1)] : [])
    );
  if (type !== 'object') return baseValue;
  const entries = Object.entries(toObject(schema.properties))
    .filter(
      ([key, propertySchema]) =>
        toArray(schema.required).includes(key) || 'default' in toObject(propertySchema),
    )
    .map(([key, propertySchema]) => [
      key,
      createInitialValue(propertySchema, rootSchema, undefined, depth + 1),
    ]);
  return { ...Object.fromEntries(entries), ...toObject(baseValue) };
}

/** Up to this many fields fit in the panel, and keep their author's order. */
const MAX_UNSORTED_FIELD_COUNT = 6;

/** In a long form, puts the required `keys` first: a generated schema is often in alphabetical order. */
export function sortFieldKeys(keys: string[], schema: JsonObject): string[] {
  if (keys.length <= MAX_UNSORTED_FIELD_COUNT) return keys;
  const requiredKeys = new Set(toArray(schema.required));
  return keys.toSorted((a, b) => Number(requiredKeys.has(b)) - Number(requiredKeys.has(a)));
}
