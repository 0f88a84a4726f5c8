import type { JsonObject } from '../../../protocol/json.ts';
import type { SerializationStyle } from '../../../protocol/tools/http.ts';
import { getSchemaTypes, type Schema, withDescription } from './schema-operations.ts';
import { getEntries, isTrue, getKeywords, toTrimmedText, UnsupportedOperationError } from './document.ts';
import {
  matchesPlainJson,
  stripMediaTypeParameters,
  FORM_TYPE,
  isJsonType,
  JSON_TYPE,
  MULTIPART_TYPE,
} from './media-types.ts';
import type { ConversionContext } from './parameters.ts';
import { getSerializationStyle } from './serialization-style.ts';

interface BodyTemplate {
  body: unknown;
  contentType?: string;
  styles?: [string, SerializationStyle | undefined][];
  /** The `additionalProperties` of the body's schema, if it accepts undeclared fields. */
  additionalProperties?: Schema | boolean;
}

const isFormType = (type: string) => stripMediaTypeParameters(type) === FORM_TYPE;
const isMultipartType = (type: string) => stripMediaTypeParameters(type) === MULTIPART_TYPE;
const isTextType = (type: string) =>
  /^text\/[\w.-]+$|[/+](xml|yaml|x-yaml|x-ndjson|graphql|sql)$/.test(stripMediaTypeParameters(type));
const MEDIA_TYPE_PREFERENCE = [matchesPlainJson, isJsonType, isFormType, isMultipartType, isTextType];

const hasBinaryField = (schema: Schema): boolean =>
  schema.format === 'binary' ||
  [schema.items ?? [], schema.anyOf ?? [], Object.values(schema.properties ?? {})]
    .flat()
    .some(hasBinaryField);

/** Picks the first media type of `content` in `MEDIA_TYPE_PREFERENCE` order, and converts its schema. */
function selectMediaType({ document, convertSchema }: ConversionContext, content: [string, unknown][]) {
  const [type = '', node] =
    MEDIA_TYPE_PREFERENCE.flatMap((matches) => content.filter(([mediaType]) => matches(mediaType)))[0] ?? [];
  const media = document.dereference(node);
  const schema = convertSchema(media.schema);
  const createUnsupportedError = (bodyDescription: string) =>
    new UnsupportedOperationError(`Its body is ${bodyDescription}. A tool can send JSON, a form or text.`);
  if (!type) throw createUnsupportedError(content.map(([mediaType]) => mediaType).join(' or '));
  if (schema.format === 'binary' || ((isFormType(type) || isMultipartType(type)) && hasBinaryField(schema)))
    throw createUnsupportedError(`a file upload (${type})`);
  const isJson = matchesPlainJson(type) || isJsonType(type);
  if (!isJson && isTextType(type)) {
    if (getSchemaTypes(schema).some((schemaType) => schemaType !== 'string' && schemaType !== 'null'))
      throw createUnsupportedError(type);
    schema.type = 'string';
  }
  const contentType = matchesPlainJson(type) ? undefined : isJson ? type : stripMediaTypeParameters(type);
  return { schema, contentType, isJson, encoding: new Map(getEntries(media.encoding)) };
}

function getFieldStyle(
  encoding: JsonObject,
  field: Schema,
  contentType = JSON_TYPE,
): SerializationStyle | undefined {
  if (encoding.style != null || encoding.explode != null) return getSerializationStyle(encoding, field);
  const isObjectPart = isMultipartType(contentType) && getSchemaTypes(field).includes('object');
  return isObjectPart || isJsonType(toTrimmedText(encoding.contenttype)) ? 'json' : undefined;
}

/** Maps each property of an object body to an argument. Any other body becomes the single argument `body`. */
export function convertBody(context: ConversionContext, method: string, node: unknown): BodyTemplate {
  const { content, required, description } = context.document.dereference(node);
  if (!getEntries(content).length) return { body: null };
  if (method === 'GET' || method === 'HEAD') {
    if (isTrue(required))
      throw new UnsupportedOperationError(`It needs a body, which a ${method} request can’t carry.`);
    return { body: null };
  }
  const { schema, contentType, isJson, encoding } = selectMediaType(context, getEntries(content));
  const fields = Object.entries(schema.properties ?? {});
  const styles: BodyTemplate['styles'] = isJson
    ? []
    : fields.map(([name, field]) => [
        name,
        getFieldStyle(getKeywords(encoding.get(name)), field, contentType),
      ]);
  const addBodyAsSingleArgument = () => {
    const name = context.argumentCollector.addArgument(
      'request',
      'body',
      withDescription(schema, toTrimmedText(description)),
      required !== false,
    );
    return { body: `{{${name}}}`, contentType, styles };
  };
  const hasUndeclaredRequiredField = schema.required?.some(
    (name) => !Object.hasOwn(schema.properties ?? {}, name),
  );
  if (!fields.length || schema.anyOf || hasUndeclaredRequiredField) return addBodyAsSingleArgument();

  // Only a null body template forwards undeclared fields, and it cannot rename a field.
  const additionalProperties = schema.additionalProperties;
  if (
    additionalProperties &&
    (method === 'DELETE' || !fields.every(([name]) => context.argumentCollector.isNameAvailable(name)))
  )
    return addBodyAsSingleArgument();
  const template = fields.map(([name, field]) => {
    const isRequired = required !== false && !!schema.required?.includes(name);
    return [name, `{{${context.argumentCollector.addArgument('body', name, field, isRequired)}}}`];
  });
  return {
    body: additionalProperties ? null : Object.fromEntries(template),
    contentType,
    styles,
    additionalProperties,
  };
}
