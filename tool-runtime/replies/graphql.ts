// GraphQL reports failure in the body of a 200 reply. A REST reply may also have an `errors` field, which is only data.
import { isObject } from '../../protocol/json.ts';
import type { HttpTool } from '../../protocol/tools/http.ts';
import { readJsonReply } from './json-reply.ts';

const GRAPHQL_PATH = /\/(graphql|gql)([./]|$)/i;
const GRAPHQL_DOCUMENT = /^(?:\s|#.*\n)*(\{\s*\w|(query|mutation|subscription|fragment)\b[^{]*\{)/;
const RESPONSE_KEY = /^(data|errors|extensions)$/;

export const isGraphQlDocument = (text: string): boolean => GRAPHQL_DOCUMENT.test(text);

/** Takes the template and not the sent request, so that no argument can exempt a reply's errors from the mapping. */
export function isGraphQlTemplate({
  url,
  headers,
  query,
  body,
}: Omit<HttpTool['request'], 'method'>): boolean {
  const [path = '', search] = url.split('?');
  const contentType = Object.entries(headers).find(([name]) => /^content-type$/i.test(name))?.[1];
  if (GRAPHQL_PATH.test(path) || contentType?.startsWith('application/graphql')) return true;
  const fields = typeof body === 'string' ? readJsonReply(body)?.value : body;
  const document = isObject(fields)
    ? fields.query
    : (query.query ?? new URLSearchParams(search).get('query'));
  return typeof document === 'string' && isGraphQlDocument(document);
}

/**
 * Returns `failed` for a GraphQL reply with errors and no data, `partial` for one with both, and otherwise undefined.
 * Unless the tool `isGraphQl`, `data` must be null, or an error must have the `locations` that only GraphQL gives.
 */
export function getGraphQlStatus(value: unknown, isGraphQl: boolean): 'failed' | 'partial' | undefined {
  if (!isObject(value) || !Array.isArray(value.errors) || !value.errors.length) return undefined;
  const hasGraphQlShape =
    Object.keys(value).every((key) => RESPONSE_KEY.test(key)) &&
    value.errors.some(
      (error) =>
        isObject(error) && 'message' in error && (value.data === null || Array.isArray(error.locations)),
    );
  if (!isGraphQl && !hasGraphQlShape) return undefined;
  return Object.values(value.data ?? {}).some((field) => field !== null) ? 'partial' : 'failed';
}
