// Splits a tool's request and arguments into fields that are merged independently, and joins them again.
import { toArray, toObject } from '../../../../protocol/display/schema.ts';
import { getOwnProperty, isObject, type JsonObject } from '../../../../protocol/json.ts';
import type { HttpTool, SerializationStyle } from '../../../../protocol/tools/http.ts';
import { getInputSchema } from '../../../../tool-runtime/http/template/arguments.ts';
import { listBodyPlaceholders } from '../../../../tool-runtime/http/template/body.ts';
import { listPlaceholders, splitUrlTemplate } from '../../../../tool-runtime/http/template/placeholders.ts';

/** `body` is `{}` if the body is an object, whose entries are then `bodyField`s. `options` and `schema` hold the other keys. */
type SingleKind = 'method' | 'baseUrl' | 'path' | 'body' | 'options' | 'schema';
type NamedKind = 'header' | 'query' | 'bodyField' | 'style' | 'argument';

export interface RequestField {
  kind: SingleKind | NamedKind;
  /** Empty for a `SingleKind`. */
  name: string;
  /** A template, or an `ArgumentValue`. */
  value: unknown;
}

interface ArgumentValue {
  schema: unknown;
  isRequired: boolean;
}

/** By `getFieldKey`. */
export type RequestFields = Map<string, RequestField>;

export type RequestDefinition = Pick<HttpTool, 'parameters' | 'inputSchema' | 'request'>;

export const getFieldKey = (kind: RequestField['kind'], name = ''): string =>
  `${kind} ${kind === 'header' ? name.toLowerCase() : name}`;

export const toRequestFields = (fields: RequestField[]): RequestFields =>
  new Map(fields.map((field) => [getFieldKey(field.kind, field.name), field]));

/** @param baseUrl A prefix of the tool's URL. */
export function splitRequest(tool: HttpTool, baseUrl: string): RequestFields {
  const { method, url, headers, query, body, styles = {}, ...options } = tool.request;
  const { properties, required, ...schema } = getInputSchema(tool);
  const requiredNames = new Set(toArray(required));
  const listFields = (kind: NamedKind, values: object) =>
    Object.entries(values).map(([name, value]): RequestField => ({ kind, name, value }));
  return toRequestFields([
    { kind: 'method', name: '', value: method },
    { kind: 'baseUrl', name: '', value: baseUrl },
    { kind: 'path', name: '', value: url.slice(baseUrl.length) },
    { kind: 'body', name: '', value: isObject(body) ? {} : body },
    { kind: 'options', name: '', value: options },
    { kind: 'schema', name: '', value: schema },
    ...listFields('header', headers),
    ...listFields('query', query),
    ...listFields('bodyField', toObject(body)),
    ...listFields('style', styles),
    ...listFields('argument', toObject(properties)).map((field) => ({
      ...field,
      value: { schema: field.value, isRequired: requiredNames.has(field.name) } satisfies ArgumentValue,
    })),
  ]);
}

/** The inverse of `splitRequest`. */
export function joinRequest(fields: RequestFields): RequestDefinition {
  const getValue = (kind: SingleKind) => fields.get(getFieldKey(kind))?.value;
  const listEntries = <Value>(kind: NamedKind) =>
    [...fields.values()].flatMap((field) =>
      field.kind === kind ? [[field.name, field.value as Value] as const] : [],
    );
  const args = listEntries<ArgumentValue>('argument');
  const required = args.flatMap(([name, { isRequired }]) => (isRequired ? name : []));
  const styles = listEntries<SerializationStyle>('style');
  const { type, ...schema } = getValue('schema') as JsonObject;
  return {
    parameters: [],
    // The keys are in the converter's order, because digests and fingerprints depend on it.
    inputSchema: {
      ...(type !== undefined && { type }),
      properties: Object.fromEntries(args.map(([name, value]) => [name, value.schema])),
      ...(required.length > 0 && { required }),
      ...schema,
    },
    request: {
      method: getValue('method') as HttpTool['request']['method'],
      url: `${getValue('baseUrl') as string}${getValue('path') as string}`,
      headers: Object.fromEntries(listEntries<string>('header')),
      query: Object.fromEntries(listEntries<string>('query')),
      body: isObject(getValue('body')) ? Object.fromEntries(listEntries('bodyField')) : getValue('body'),
      ...(styles.length > 0 && { styles: Object.fromEntries(styles) }),
      ...(getValue('options') as JsonObject),
    },
  };
}

/** The placeholders in the template of `field`, in order. */
export function listFieldPlaceholders({ kind, value }: RequestField): string[] {
  if (kind === 'path') return listPlaceholders(splitUrlTemplate(value as string));
  return kind === 'argument' || kind === 'schema' ? [] : listBodyPlaceholders(value);
}

export const listUsedArguments = (fields: RequestFields): Set<string> =>
  new Set(fields.values().flatMap(listFieldPlaceholders));

/** Renames the arguments of `fields`, which the converter made: each template is a string. */
export function renameArguments(fields: RequestFields, newNames: Record<string, string>): RequestFields {
  const getNewName = (name: string) => getOwnProperty(newNames, name) ?? name;
  const renameField = (field: RequestField): RequestField => {
    if (field.kind === 'argument') return { ...field, name: getNewName(field.name) };
    if (typeof field.value !== 'string') return field;
    return { ...field, value: field.value.replace(/(?<=\{)[^{}]+(?=\})/g, getNewName) };
  };
  return toRequestFields([...fields.values()].map(renameField));
}
