// Converts the parameters, bodies and servers of Swagger 2 to their OpenAPI 3 form.
import { toArray } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { isTrue, toTrimmedText, toLowerCaseText } from './document.ts';
import { FORM_TYPE, MULTIPART_TYPE } from './media-types.ts';

const STYLES_BY_COLLECTION_FORMAT = new Map([
  ['ssv', 'spacedelimited'],
  ['pipes', 'pipedelimited'],
  ['tsv', 'tabdelimited'],
]);

function convertCollectionFormat({ type, collectionformat }: JsonObject) {
  const format = toLowerCaseText(collectionformat);
  return toLowerCaseText(type) === 'array'
    ? { style: STYLES_BY_COLLECTION_FORMAT.get(format), explode: format === 'multi' }
    : {};
}

/** In Swagger 2, a parameter outside the body carries the schema keywords itself. */
const getParameterSchema = ({ required: _required, ...parameter }: JsonObject) =>
  parameter.schema ?? parameter;

const buildContent = (types: string[], media: JsonObject) =>
  Object.fromEntries(types.map((type) => [type, media]));

function buildFormBody(fields: JsonObject[], consumes: string[]) {
  const mapFieldsByName = (getValue: (field: JsonObject) => unknown) =>
    Object.fromEntries(fields.map((field) => [toTrimmedText(field.name), getValue(field)]));
  const required = fields.filter((field) => isTrue(field.required)).map(({ name }) => toTrimmedText(name));
  const types = consumes.filter((type) => type.startsWith(FORM_TYPE) || type.startsWith(MULTIPART_TYPE));
  const media = {
    schema: { type: 'object', properties: mapFieldsByName(getParameterSchema), required },
    encoding: mapFieldsByName(convertCollectionFormat),
  };
  return { content: buildContent(types.length ? types : [FORM_TYPE], media) };
}

export function convertSwaggerOperation(
  root: JsonObject,
  operation: JsonObject & { parameters: JsonObject[] },
): JsonObject & { parameters: JsonObject[] } {
  const getMediaTypes = (key: string) => [operation[key] ?? root[key] ?? []].flat().map(toLowerCaseText);
  const getParametersIn = (location: string) =>
    operation.parameters.filter((parameter) => toLowerCaseText(parameter.in) === location);
  const consumes = getMediaTypes('consumes');
  const fields = getParametersIn('formdata');
  const body = getParametersIn('body').at(-1);
  const requestbody = body
    ? {
        ...body,
        content: buildContent(consumes.length ? consumes : ['application/json'], { schema: body.schema }),
      }
    : fields.length
      ? buildFormBody(fields, consumes)
      : undefined;
  return {
    ...operation,
    requestbody,
    responses: { 200: { content: buildContent(getMediaTypes('produces'), {}) } },
    swaggerResponses: operation.responses,
    parameters: operation.parameters
      .filter((parameter) => !['body', 'formdata'].includes(toLowerCaseText(parameter.in)))
      .map((parameter) => ({
        ...parameter,
        ...convertCollectionFormat(parameter),
        schema: getParameterSchema(parameter),
      })),
  };
}

export function getSwaggerServers({ host, basepath, schemes }: JsonObject): { url: string }[] {
  const path = toTrimmedText(basepath).replace(/^\/*/, '/');
  if (!toTrimmedText(host)) return [{ url: path }];
  const declaredSchemes = toArray(schemes).map(toLowerCaseText);
  const scheme = ['https', 'http'].find((candidate) => declaredSchemes.includes(candidate));
  return [{ url: `${scheme ? `${scheme}:` : ''}//${toTrimmedText(host)}${path}` }];
}
