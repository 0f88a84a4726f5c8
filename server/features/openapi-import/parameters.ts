import { HEADER_NAME, isReservedHeader } from '../../../protocol/http-headers.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { SerializationStyle } from '../../../protocol/tools/http.ts';
import { getSchemaTypes, type Schema, withDescription } from './schema-operations.ts';
import {
  getEntries,
  isTrue,
  getKeywords,
  toTrimmedText,
  UnsupportedOperationError,
  toLowerCaseText,
  type ApiDocument,
} from './document.ts';
import type { ArgumentCollector } from './argument-collector.ts';
import { hasCredentialName } from './credential-parameters.ts';
import { stripMediaTypeParameters, FORM_TYPE, isJsonType } from './media-types.ts';
import type { SchemaConverter } from './schema-converter.ts';
import { getSerializationStyle } from './serialization-style.ts';

export interface ConversionContext {
  document: ApiDocument;
  convertSchema: SchemaConverter;
  argumentCollector: ArgumentCollector;
}

/** Credentials belong in a connection. If one were an argument, the model would ask the visitor for it. */
function isCredential({ root }: ApiDocument, location: string, name: string): boolean {
  if (location === 'header' && /^(authorization|cookie)$/i.test(name)) return true;
  return getEntries(getKeywords(root.components).securityschemes ?? root.securitydefinitions)
    .map(([, scheme]) => getKeywords(scheme))
    .some(
      (scheme) =>
        toLowerCaseText(scheme.in) === location && toLowerCaseText(scheme.name) === name.toLowerCase(),
    );
}

const isManagedHeader = (name: string) => isReservedHeader(name) || /^(accept|content-type)$/i.test(name);

/** A parameter has either a `schema`, or a `content` map with one media type. */
function convertParameterSchema({ document, convertSchema }: ConversionContext, parameter: JsonObject) {
  const [type, media] = getEntries(parameter.content)[0] ?? ['', undefined];
  const schema = convertSchema(
    type ? document.dereference(media).schema : (parameter.schema ?? { type: parameter.type }),
  );
  return { type, schema: withDescription(schema, toTrimmedText(parameter.description)) };
}

function buildPathTemplate(context: ConversionContext, path: string, parameters: JsonObject[]): string {
  const placeholders = new Map<string, string>();
  return path.replace(/^\/?/, '/').replace(/\{([^{}]+)\}/g, (_, wireName: string) => {
    const pathParameters = parameters.filter((parameter) => toLowerCaseText(parameter.in) === 'path');
    const parameter = pathParameters.find(({ name }) => toTrimmedText(name) === wireName) ??
      pathParameters.find(({ name }) => toLowerCaseText(name) === toLowerCaseText(wireName)) ?? {
        type: 'string',
      };
    const { schema } = convertParameterSchema(context, parameter);
    const style = toLowerCaseText(parameter.style);
    const prefix = style === 'label' ? '.' : style === 'matrix' ? `;${wireName}=` : '';
    if (
      getSchemaTypes(schema).includes('object') ||
      (prefix && isTrue(parameter.explode) && getSchemaTypes(schema).includes('array'))
    )
      throw new UnsupportedOperationError(
        `The path parameter "${wireName}" has a structure that can’t be written in a path.`,
      );
    if (!placeholders.has(wireName))
      placeholders.set(wireName, context.argumentCollector.addArgument('path', wireName, schema, true));
    return `${prefix}{${placeholders.get(wireName)}}`;
  });
}

interface ParameterTemplates {
  path: string;
  query: Map<string, string>;
  headers: Map<string, string>;
  styles: Map<string, SerializationStyle | undefined>;
}

/** Adds `parameters` to `context.argumentCollector`, and returns the templates that put them in the request. */
export function convertParameters(
  context: ConversionContext,
  path: string,
  parameters: JsonObject[],
): ParameterTemplates {
  const pathTemplate = buildPathTemplate(context, path, parameters);
  const query = new Map<string, string>();
  const headers = new Map<string, string>();
  const styles = new Map<string, SerializationStyle | undefined>();
  const addPlaceholder = (location: string, wireName: string, schema: Schema, isRequired: boolean) =>
    `{{${context.argumentCollector.addArgument(location, wireName, schema, isRequired)}}}`;

  for (const parameter of parameters) {
    const location = toLowerCaseText(parameter.in);
    const wireName = toTrimmedText(parameter.name);
    const required = isTrue(parameter.required);
    if (location === 'path' || isCredential(context.document, location, wireName)) continue;
    if (location === 'header' && isManagedHeader(wireName)) continue;
    if (location === 'cookie') {
      if (required && !hasCredentialName(wireName))
        throw new UnsupportedOperationError(`It needs the cookie "${wireName}", which a tool can’t set.`);
      continue;
    }
    const { type, schema } = convertParameterSchema(context, parameter);
    if (location === 'header' && HEADER_NAME.test(wireName)) {
      headers.set(wireName, addPlaceholder(location, wireName, schema, required));
    } else if (location === 'query' && wireName) {
      query.set(wireName, addPlaceholder(location, wireName, schema, required));
      styles.set(wireName, isJsonType(type) ? 'json' : getSerializationStyle(parameter, schema));
    } else if (
      location === 'querystring' &&
      stripMediaTypeParameters(type) === FORM_TYPE &&
      schema.properties
    ) {
      for (const [name, field] of Object.entries(schema.properties))
        query.set(name, addPlaceholder('query', name, field, !!schema.required?.includes(name)));
    } else {
      throw new UnsupportedOperationError(`The parameter "${wireName}" in "${location}" can’t be sent.`);
    }
  }
  return { path: pathTemplate, query, headers, styles };
}
