// Parses an HTTP tool's request template once, and fills it structurally. Argument values are never parsed.
import { isExactObject } from '../../../protocol/exact-json.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import type { HttpRequest } from '../../relay/tool-request.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { getDeclaredArguments, getInputSchema } from './arguments.ts';
import { fillBody, listBodyPlaceholders, parseBodyTemplate } from './body.ts';
import { fillField } from './embedded-text.ts';
import { fillHeaders, parseHeaderTemplates } from './headers.ts';
import { locateArguments, type ArgumentLocation } from './locations.ts';
import { encodePairs, hasNameConflict, toPairs, type Field, type Pair } from './pairs.ts';
import { assertNoConflictingFields, assertNotPinned, describeFields } from './pinned-fields.ts';
import {
  catchTemplateError,
  throwFieldError,
  joinTemplate,
  isUserPlaceholder,
  splitFieldTemplates,
  listPlaceholders,
  splitTemplate,
  USER_ID_PLACEHOLDER,
  type ValueLookup,
} from './placeholders.ts';
import { decodeComponent, fillPath, parseUrlTemplate } from './url.ts';
import { getUserValue, listUserPlaceholders } from './user-placeholders.ts';
import { fillVerbatimPairs, parseVerbatimBody } from './verbatim.ts';

export interface RequestTemplate {
  /** By argument name, the query field or the path segment that holds the argument's value alone. */
  locations: ReadonlyMap<string, ArgumentLocation>;
  /** The template of each query pair, header and top-level body field, however the definition writes it. */
  fields: Field[];
  /** The parameters that no part of the request sends. */
  unusedNames: string[];
  /** Whether the request sends an argument called `name`, which the schema may not declare. */
  sendsArgument(name: string): boolean;
  /** Empty for a path on the site's own origin. */
  origin: string;
  /**
   * `user` and `claims` are from the verified token, and null for a guest. Throws a `TemplateError` for an invalid
   * argument, or if the token lacks a value.
   */
  build(args: JsonObject, user: string | null, claims?: JsonObject | null): HttpRequest;
}

/** Throws a `TemplateError` that names the field if the definition of `tool` is invalid. */
export function compileRequestTemplate(tool: HttpTool): RequestTemplate {
  const { request } = tool;
  const url = parseUrlTemplate(request.url);
  const headers = parseHeaderTemplates(request.headers);
  const query = [...url.query, ...splitFieldTemplates(request.query)];
  if (query.some(([name]) => splitTemplate(name).length > 1))
    throwFieldError('request.query', 'A placeholder can’t be the name of a pair');
  const contentType = headers.find(([name]) => /^content-type$/i.test(name))?.[1][0];
  const body =
    (request.verbatim && parseVerbatimBody(request.body, contentType)) ||
    parseBodyTemplate(request.body, contentType);
  const isEmpty = body.value === undefined || (isExactObject(body.value) && !Object.keys(body.value).length);
  if (/^(GET|HEAD)$/.test(request.method) && !isEmpty)
    throwFieldError('request.body', `A ${request.method} request has no body`);

  const declared = getDeclaredArguments(getInputSchema(tool));
  const reservedName = [...declared.names].find(isUserPlaceholder);
  if (reservedName)
    throwFieldError('parameters', `"${reservedName}" is the verified visitor, and can’t be a parameter`);
  // Policy knows only these claims, so one that is written with escaped braces is undeclared.
  const userPlaceholders = new Set([USER_ID_PLACEHOLDER, ...listUserPlaceholders(request)]);
  const placeholdersByField = {
    url: [url.path, ...url.query.map(([, parts]) => parts)].flatMap(listPlaceholders),
    query: query.flatMap(([, parts]) => listPlaceholders(parts)),
    headers: headers.flatMap(([, parts]) => listPlaceholders(parts)),
    body: listBodyPlaceholders(body.value),
  };
  for (const [field, names] of Object.entries(placeholdersByField)) {
    const undeclaredName = names.find((name) => !userPlaceholders.has(name) && !declared.names.has(name));
    if (undeclaredName !== undefined)
      throwFieldError(
        `request.${field}`,
        `The placeholder "${undeclaredName}" is not one of the tool’s parameters`,
      );
  }

  const boundNames = new Set(Object.values(placeholdersByField).flat());
  const isUnbound = (name: string) =>
    !boundNames.has(name) && !isUserPlaceholder(name) && (declared.isOpen || declared.names.has(name));
  const unboundNames = [...declared.names].filter(isUnbound);
  const unboundLocation = !isEmpty
    ? undefined
    : /^(GET|HEAD|DELETE|OPTIONS)$/.test(request.method)
      ? 'query'
      : 'body';
  const literalFields = url.literalPairs.map((pair): Field => [
    decodeComponent(pair.split('=')[0] ?? ''),
    undefined,
  ]);
  const conflictingName = unboundNames.find((name) =>
    [...literalFields, ...query].some(([fieldName]) => hasNameConflict(name, fieldName)),
  );
  if (unboundLocation === 'query' && conflictingName)
    throwFieldError('request.query', `It sets "${conflictingName}", which is also the name of a parameter`);
  if (unboundLocation === 'body' && unboundNames.length && /^(text|xml)$/.test(body.encoding))
    throwFieldError('request.body', `Write the body to send as ${body.type}`);
  const isBodyFromArguments = unboundLocation === 'body' && (unboundNames.length > 0 || declared.isOpen);

  // Many frameworks merge the query and the body, so a name that is pinned in either is reserved in both.
  const queryFields = describeFields('request.query', query);
  const bodyEntries = body.fields ?? Object.entries(isExactObject(body.value) ? body.value : {});
  const bodyFields = bodyEntries.map(([name, value]) => ({
    path: 'request.body',
    name,
    placeholders: listBodyPlaceholders(value),
  }));
  const queryNames = new Set(query.map(([name]) => name));
  assertNoConflictingFields([...queryFields, ...bodyFields]);

  const styles = request.styles ?? {};

  function fillQuery(getValue: ValueLookup, unboundArguments: Field[]): { text: string; pairs: Pair[] } {
    if (request.verbatim) {
      const rows = Object.entries(request.query).map(([name, template]) => ({ name, template }));
      return fillVerbatimPairs([...url.orderedPairs, ...rows], getValue, unboundArguments, styles);
    }
    const fields = query.map(([name, parts]): Field => [name, fillField(parts, name, { getValue })]);
    const pairs = toPairs([...literalFields, ...fields], unboundArguments, styles);
    return { text: [...url.literalPairs, ...encodePairs(pairs)].join('&'), pairs };
  }

  function buildRequest(
    args: JsonObject,
    user: string | null,
    claims: JsonObject | null = null,
  ): HttpRequest {
    const getValue: ValueLookup = (name) =>
      isUserPlaceholder(name) ? getUserValue(name, user, claims) : getOwnProperty(args, name);
    const unboundArguments = Object.entries(args).filter(([name]) => isUnbound(name));
    const { text: search, pairs } = fillQuery(getValue, unboundLocation === 'query' ? unboundArguments : []);
    const content =
      unboundLocation === 'query'
        ? undefined
        : fillBody(
            body,
            { getValue, isVerbatim: request.verbatim },
            isBodyFromArguments ? unboundArguments : undefined,
            styles,
          );
    const derivedPairNames = pairs.map(([name]) => name).filter((name) => !queryNames.has(name));
    assertNotPinned(derivedPairNames, bodyFields);
    assertNotPinned(content?.derivedNames ?? [], queryFields);
    return {
      method: request.method,
      url: url.origin + fillPath(url.path, getValue) + (search && `?${search}`),
      headers: {
        accept: 'application/json',
        ...fillHeaders(headers, getValue),
        ...(content && { 'content-type': content.type }),
      },
      body: content?.text,
    };
  }

  const locations = locateArguments(url.path, query, unboundLocation === 'query' ? unboundNames : []);
  return {
    origin: url.origin,
    locations,
    fields: [
      ...[...query, ...headers].map(([name, parts]): Field => [name, joinTemplate(parts)]),
      ...bodyEntries,
    ],
    unusedNames: unboundLocation ? [] : unboundNames,
    sendsArgument: (name) => (isUnbound(name) ? !!unboundLocation : declared.names.has(name)),
    build: buildRequest,
  };
}

/** Returns undefined for an invalid definition, which sends no request at all. */
export const tryCompileTemplate = (tool: HttpTool): RequestTemplate | undefined =>
  catchTemplateError(() => compileRequestTemplate(tool)).result;
