// Finds what an operation returns. Its shape tells whether a GET can be the preview of a write.
import { toArray } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getEntries, toLowerCaseText, UnsupportedOperationError, type ApiDocument } from './document.ts';
import { isJsonType, matchesPlainJson } from './media-types.ts';
import type { OperationFields } from './operations.ts';

/** `page`: an object that wraps a list. `other`: an array, a scalar, a file or no body. `unknown`: no schema is given. */
export type ResponseShape = 'record' | 'page' | 'other' | 'unknown';

const LIST_PROPERTY = /^(data|items|results?|records|entries|values?|content)$/i;
const COUNT_PROPERTY = /^(total_?)?count$/i;

function classifySchema(document: ApiDocument, node: unknown): ResponseShape {
  const schema = document.dereference(node);
  const getTypes = ({ type }: JsonObject) => [type ?? []].flat().map(toLowerCaseText);
  const isArray = (candidate: JsonObject) => getTypes(candidate).includes('array');
  if (getTypes(schema).length && !getTypes(schema).includes('object')) return 'other';
  const properties = [schema, ...toArray(schema.allof).map((member) => document.dereference(member))].flatMap(
    (member) => getEntries(member.properties),
  );
  if (!properties.length) return 'unknown';
  if (properties.some(([name]) => /^(id|name|title)$/i.test(name))) return 'record';
  const listNames = properties.flatMap(([name, property]) =>
    isArray(document.dereference(property)) ? name : [],
  );
  const hasCount = properties.some(([name]) => COUNT_PROPERTY.test(name));
  return listNames.some((name) => hasCount || LIST_PROPERTY.test(name)) ? 'page' : 'record';
}

/** Returns the schema of the successful JSON response, or the shape of a response that has none. */
function findResponseSchema(
  document: ApiDocument,
  fields: OperationFields,
): { schema: unknown } | { shape: ResponseShape } {
  const responses = document.isSwagger ? fields.swaggerResponses : fields.responses;
  const successes = getEntries(responses).filter(([status]) => status.startsWith('2'));
  const [, node] = successes.find(([status]) => status !== '204') ?? [];
  if (!node) return { shape: successes.length ? 'other' : 'unknown' };
  const response = document.dereference(node);
  const content = getEntries(response.content);
  const [, media] = content.find(([type]) => matchesPlainJson(type) || isJsonType(type)) ?? [];
  if (content.length && !media) return { shape: 'other' };
  return { schema: document.dereference(media ?? response).schema };
}

/** A response's broken reference does not prevent the import of its operation. */
export function ignoreBrokenReference<Result>(readResponse: () => Result): Result | undefined {
  try {
    return readResponse();
  } catch (error) {
    if (error instanceof UnsupportedOperationError) return undefined;
    throw error;
  }
}

export function getResponseShape(document: ApiDocument, fields: OperationFields): ResponseShape {
  const shape = ignoreBrokenReference(() => {
    const response = findResponseSchema(document, fields);
    return 'shape' in response ? response.shape : classifySchema(document, response.schema);
  });
  return shape ?? 'unknown';
}

/** Returns the schema of the successful JSON response as the document has it, or undefined. */
export function getResponseSchema(document: ApiDocument, fields: OperationFields): unknown {
  const response = ignoreBrokenReference(() => findResponseSchema(document, fields));
  return response && 'schema' in response ? response.schema : undefined;
}
