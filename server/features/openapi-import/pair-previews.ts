// Pairs a write with the GET that shows the record which it touches.
import pluralize from 'pluralize';
import { toArray, toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import type { PreviewConfig } from '../../../protocol/tools/preview.ts';
import { getInputSchema } from '../../../tool-runtime/http/template/arguments.ts';
import { listPlaceholders, splitUrlTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import { splitWords } from '../../platform/text-search/terms.ts';
import type { ResponseShape } from './response-shape.ts';

export interface ReadCandidate {
  name: string;
  tool: HttpTool;
  responseShape: ResponseShape;
}

const WRITE_METHODS = new Set(['POST', 'PUT', 'PATCH', 'DELETE']);
/** How far below a record an action may be: `/refund`, `/labels/{id}` or `/points/delete`. */
const MAX_ACTION_SEGMENTS = 2;
const IDENTIFIER_TYPES = [/(id|pk)$/i, /(name|slug)$/i, /(number|index)$/i, /email$/i];
const CREATING_VERB = /^(creates?|adds?|uploads?|new)$/;
const UPDATING_VERB = /^(updates?|replaces?|upserts?|sets?|edits?)$/;
const DELETING_VERB = /^(deletes?|removes?|destroys?|clears?|purges?)$/;

const isParameter = (segment = '') => segment.includes('{}');

/** The segments of the URL without its parameters' names. `/orders/{id}:cancel` counts as `/orders/{id}/cancel`. */
const getRoute = ({ request }: HttpTool): string[] =>
  request.url
    .replace(/\{+[^{}]*\}+/g, '{}')
    .replace(/(\.json|\/)$/, '')
    .replaceAll('}:', '}/')
    .split('/');

const listPathParameters = ({ request }: HttpTool) => listPlaceholders(splitUrlTemplate(request.url));

/** `{id}` and `{userId}` hold the same value, but `{id}` and `{username}` may select different records. */
function areDifferentIdentifiers(...names: [string, string]): boolean {
  const [type, otherType] = names.map((name) => IDENTIFIER_TYPES.find((pattern) => pattern.test(name)));
  return !!type && !!otherType && type !== otherType;
}

/** Returns the arguments of `read` in terms of those of `write`, or undefined if a required one has no source. */
function mapArguments(write: HttpTool, read: HttpTool): JsonObject | undefined {
  const writeParameters = listPathParameters(write);
  const readParameters = listPathParameters(read);
  if (readParameters.some((name, index) => areDifferentIdentifiers(name, writeParameters[index]!)))
    return undefined;
  const args = new Map<string, unknown>(
    readParameters.map((name, index) => [name, `{{${writeParameters[index]}}}`]),
  );
  for (const location of ['query', 'headers'] as const)
    for (const [wireName, template] of Object.entries(read.request[location])) {
      const [, name] = /^\{\{([^{}]+)\}\}$/.exec(template) ?? [];
      // Git hosts read a file at a `ref`, and write it to a `branch`.
      const source =
        write.request[location][wireName] ?? (wireName === 'ref' && toObject(write.request.body).branch);
      if (name && typeof source === 'string') args.set(name, source);
    }
  const { properties, required } = getInputSchema(read);
  for (const name of toArray(required).map(String)) {
    const schema = toObject(toObject(properties)[name]);
    const choices = toArray(schema.enum);
    const value = args.get(name) ?? schema.default ?? (choices.length === 1 ? choices[0] : undefined);
    if (value === undefined) return undefined;
    args.set(name, value);
  }
  return Object.fromEntries(args);
}

/** Whether the title of `write` presents it as an action on its parent, so that nobody takes the parent for its object. */
function isActionOnParent(write: HttpTool, parentRoute: string[], actionSegments: string[]): boolean {
  const words = splitWords(write.title);
  const isDeletion = write.request.method === 'DELETE' || words.some((word) => DELETING_VERB.test(word));
  if (!isDeletion && !actionSegments.some(isParameter)) return true;
  if (actionSegments.every((segment) => DELETING_VERB.test(segment))) return true;
  const parentSegment = parentRoute.findLast((segment) => !isParameter(segment)) ?? '';
  const parentNoun = pluralize.singular(splitWords(parentSegment).at(-1) ?? '');
  // "Remove a label from an issue" and "Unpin an issue", but not "Delete an issue's comment".
  const parentIndex = words.findLastIndex((word) => word.startsWith(parentNoun));
  const precedingWords = words.slice(0, Math.max(0, parentIndex));
  if (precedingWords.some((word) => (isDeletion ? /^from$/ : /^(to|for|on|in)$/).test(word))) return true;
  return (
    parentIndex === words.length - 1 &&
    !actionSegments.some(isParameter) &&
    !words.some((word) => DELETING_VERB.test(word))
  );
}

/** Whether `write`, on the URL of `read`, changes a record that exists already. */
function isChangeOfRecord(write: HttpTool, route: string[], { responseShape }: ReadCandidate): boolean {
  const { method } = write.request;
  const words = splitWords(write.title);
  const isUpdate = words.some((word) => UPDATING_VERB.test(word));
  if (isParameter(route.at(-1)))
    return (
      method === 'DELETE' || method === 'PATCH' || isUpdate || !words.some((word) => CREATING_VERB.test(word))
    );
  const isSingleton =
    responseShape === 'record' || (responseShape === 'unknown' && pluralize.isSingular(route.at(-1)!));
  return isSingleton && (method === 'DELETE' || method === 'PATCH' || (method === 'PUT' && isUpdate));
}

/** Returns a function that gives a write its preview, if one of `reads` describes its record. */
export function createPreviewPairer(reads: ReadCandidate[]): (write: HttpTool) => PreviewConfig | undefined {
  const readsByRoute = new Map(
    reads
      .filter(({ responseShape }) => responseShape !== 'other')
      .map((read) => [getRoute(read.tool).join('/'), read]),
  );

  function findRead(write: HttpTool): ReadCandidate | undefined {
    const route = getRoute(write);
    const ownRead = readsByRoute.get(route.join('/'));
    if (ownRead && isChangeOfRecord(write, route, ownRead)) return ownRead;
    // The nearest record above the last literal segment.
    const literalIndex = route.findLastIndex((segment) => !isParameter(segment));
    const parentRoute = route.slice(0, route.slice(0, literalIndex).findLastIndex(isParameter) + 1);
    const actionSegments = route.slice(parentRoute.length);
    const isAction =
      actionSegments.length <= MAX_ACTION_SEGMENTS && isActionOnParent(write, parentRoute, actionSegments);
    return parentRoute.length && isAction ? readsByRoute.get(parentRoute.join('/')) : undefined;
  }

  return (write) => {
    const read = WRITE_METHODS.has(write.request.method) ? findRead(write) : undefined;
    const args = read && mapArguments(write, read.tool);
    return args && { tool: read.name, args, fields: [] };
  };
}
