import { toArray } from '../../../protocol/display/schema.ts';
import { MAX_SCHEMA_LENGTH } from '../../../protocol/limits.ts';
import { HttpTool, HTTP_METHODS } from '../../../protocol/tools/http.ts';
import { MAX_TAG_LENGTH, MAX_TAGS } from '../../../protocol/tools/remote.ts';
import { parseInput } from '../../platform/errors.ts';
import { convertBody } from './body.ts';
import {
  getEntries,
  getKeywords,
  toTrimmedText,
  UnsupportedOperationError,
  type ApiDocument,
} from './document.ts';
import { createArgumentCollector } from './argument-collector.ts';
import { matchesPlainJson, isJsonType } from './media-types.ts';
import { describeOperation } from './operation-text.ts';
import type { Operation, OperationFields } from './operations.ts';
import { convertParameters } from './parameters.ts';
import { createSchemaConverter, SchemaTooLargeError, type SchemaLimits } from './schema-converter.ts';
import { getBaseUrl, type SourceUrls } from './servers.ts';

/** Tried in order until the input schema is within the size limit. */
const SCHEMA_LIMIT_LEVELS: SchemaLimits[] = [
  { maxDepth: 12, maxDescriptionDepth: 12 },
  ...[8, 6, 4, 3].map((maxDepth) => ({ maxDepth, maxDescriptionDepth: 3 })),
  { maxDepth: 2, maxDescriptionDepth: 1 },
  { maxDepth: 1, maxDescriptionDepth: 1 },
  { maxDepth: 1, maxDescriptionDepth: -1 },
];

/** Undefined unless the API would reject a tool's default `Accept` header, which requests JSON. */
function getAcceptHeader({ responses }: OperationFields): string | undefined {
  const types = getEntries(responses)
    .filter(([status]) => status.startsWith('2'))
    .flatMap(([, response]) => getEntries(getKeywords(response).content).map(([type]) => type));
  return types.some(matchesPlainJson) ? undefined : (types.find(isJsonType) ?? types[0]);
}

function buildRequest(
  document: ApiDocument,
  { method, path }: Operation,
  fields: OperationFields,
  limits: SchemaLimits,
) {
  const context = {
    document,
    convertSchema: createSchemaConverter(document, limits),
    argumentCollector: createArgumentCollector(),
  };
  const { query, headers, ...parameters } = convertParameters(context, path, fields.parameters);
  const {
    body,
    contentType,
    additionalProperties,
    styles: fieldStyles = [],
  } = convertBody(context, method, fields.requestbody);
  const accept = getAcceptHeader(fields);
  if (accept) headers.set('Accept', accept);
  if (contentType) headers.set('Content-Type', contentType);
  const styles = [...parameters.styles, ...fieldStyles].filter(([, style]) => style);
  const inputSchema = context.argumentCollector.buildSchema(additionalProperties);
  if (JSON.stringify(inputSchema).length > MAX_SCHEMA_LENGTH) throw new SchemaTooLargeError();
  const request = {
    method,
    url: parameters.path,
    headers: Object.fromEntries(headers),
    query: Object.fromEntries(query),
    body,
    ...(styles.length > 0 && { styles: Object.fromEntries(styles) }),
  };
  return { inputSchema, request };
}

function buildRequestWithinSizeLimit(document: ApiDocument, operation: Operation, fields: OperationFields) {
  for (const limits of SCHEMA_LIMIT_LEVELS)
    try {
      return buildRequest(document, operation, fields, limits);
    } catch (error) {
      if (!(error instanceof SchemaTooLargeError)) throw error;
    }
  throw new UnsupportedOperationError(
    `Its parameters don’t fit in a schema of ${MAX_SCHEMA_LENGTH} characters.`,
  );
}

/** Converts `operation` to a tool with default governance and access settings. May throw `UnsupportedOperationError`. */
export function convertOperation(document: ApiDocument, operation: Operation, urls: SourceUrls): HttpTool {
  const fields = operation.readFields();
  const { method } = operation;
  if (!HTTP_METHODS.some((supportedMethod) => supportedMethod === method))
    throw new UnsupportedOperationError(`A tool can’t use the method ${method}.`);
  const { inputSchema, request } = buildRequestWithinSizeLimit(document, operation, fields);
  const tags = toArray(fields.tags)
    .map((tag) => toTrimmedText(tag).slice(0, MAX_TAG_LENGTH))
    .filter(Boolean)
    .slice(0, MAX_TAGS);
  return parseInput(HttpTool, {
    kind: 'http',
    ...describeOperation(operation, fields),
    permission: method === 'GET' ? 'read' : method === 'DELETE' ? 'delete' : 'write',
    ...(tags.length > 0 && { tags }),
    inputSchema,
    request: { ...request, url: getBaseUrl(document, urls, fields.servers) + request.url },
  });
}
