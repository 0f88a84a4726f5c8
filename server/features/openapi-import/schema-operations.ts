// Operations on converted schemas, which contain no `$ref`.
import { mergeSchemas } from '../../../protocol/json-schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';

export interface Schema extends JsonObject {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  /** Parallel to `enum`. */
  'x-enum-titles'?: string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  prefixItems?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}

export const getSchemaTypes = ({ type }: Schema): string[] => [type ?? []].flat();

/** A longer description is an explanation, and not a title. */
export const MAX_TITLE_LENGTH = 60;

/** Returns `schema` with a title for each of its `enum` values, if `getTitle` has any. */
export function withChoiceTitles(schema: Schema, getTitle: (value: unknown) => string | undefined): Schema {
  const { 'x-enum-titles': _previousTitles, ...untitledSchema } = schema;
  const titles = (schema.enum ?? [])
    .map((value) => getTitle(value) ?? '')
    .map((title) => (title.length > MAX_TITLE_LENGTH ? '' : title));
  return titles.some(Boolean) ? { ...untitledSchema, 'x-enum-titles': titles } : untitledSchema;
}

/** Maps each `enum` value of the converted `schema` to its title. */
const getChoiceTitles = (schema: Schema): Map<unknown, string> =>
  new Map(schema['x-enum-titles']?.flatMap((title, index) => (title ? [[schema.enum?.[index], title]] : [])));

/** Merges two `allOf` branches as document authors intend: the properties of both, and the stricter bounds. */
export function intersectSchemas(a: Schema, b: Schema): Schema {
  const merged = mergeSchemas([a, b], intersectSchemas);
  for (const key of ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'])
    if (key in a && key in b) merged[key] = Math.max(Number(a[key]), Number(b[key]));
  for (const key of ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'])
    if (key in a && key in b) merged[key] = Math.min(Number(a[key]), Number(b[key]));
  if (a.items && b.items) merged.items = intersectSchemas(a.items, b.items);
  if (a.anyOf && b.anyOf) merged.allOf = [...(a.allOf ?? []), ...(b.allOf ?? []), { anyOf: a.anyOf }];
  if (!merged['x-enum-titles']) return merged;
  const titles = new Map([...getChoiceTitles(a), ...getChoiceTitles(b)]);
  return withChoiceTitles(merged, (value) => titles.get(value));
}

export function makeNullable(schema: Schema): Schema {
  const { type, enum: values, anyOf } = schema;
  return {
    ...schema,
    ...(type && { type: [...new Set([...getSchemaTypes(schema), 'null'])] }),
    ...(values && { enum: [...new Set([...values, null])] }),
    ...(anyOf && { anyOf: [...anyOf, { type: 'null' }] }),
  };
}

/** Removes `readOnly` properties. Call it after merging: one `allOf` branch may require what another marks `readOnly`. */
export function omitReadOnlyProperties({ readOnly: _readOnly, ...schema }: Schema): Schema {
  const fields = Object.entries(schema.properties ?? {});
  const readOnlyNames = new Set(fields.flatMap(([name, field]) => (field.readOnly ? name : [])));
  if (schema.properties)
    schema.properties = Object.fromEntries(
      fields.flatMap(([name, field]) =>
        readOnlyNames.has(name) ? [] : [[name, omitReadOnlyProperties(field)]],
      ),
    );
  schema.required &&= schema.required.filter((name) => !readOnlyNames.has(name));
  if (!schema.required?.length) delete schema.required;
  if (schema.items) schema.items = omitReadOnlyProperties(schema.items);
  if (typeof schema.additionalProperties === 'object')
    schema.additionalProperties = omitReadOnlyProperties(schema.additionalProperties);
  for (const key of ['anyOf', 'allOf', 'prefixItems'] as const)
    if (schema[key]) schema[key] = schema[key].map(omitReadOnlyProperties);
  return schema;
}

export const MAX_SCHEMA_DESCRIPTION_LENGTH = 1_000;

export const withDescription = (schema: Schema, description: string): Schema =>
  description ? { ...schema, description: description.slice(0, MAX_SCHEMA_DESCRIPTION_LENGTH) } : schema;
