// Finds the parameters that carry the caller's credential, although the document declares them as ordinary ones.
import { toArray, toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { toWordText } from './concerns.ts';
import { toTrimmedText } from './document.ts';
import {
  getFieldKey,
  joinRequest,
  listFieldPlaceholders,
  listUsedArguments,
  splitRequest,
  type RequestFields,
} from './merge/request-fields.ts';

export interface CredentialContext {
  /** Whether the tool has a connection or its import's inline credential, or forwards the visitor's token. */
  hasCredential: boolean;
  /** The headers and query parameters that the connection sets. */
  connectionFields: { in: 'header' | 'query'; name: string }[];
  /** From `findCommonNames`. */
  commonNames: ReadonlySet<string>;
  /** The import's `boundArguments`. They stay, because the owner supplies their values. */
  boundNames: string[];
}

interface Candidate {
  in: 'header' | 'query' | 'body';
  name: string;
  schema: JsonObject;
  isRequired: boolean;
}

/** Spares most names the slower split into words. */
const NAME_STEM = /token|key|jwt|auth|session/i;

// These patterns match the output of `toWordText`.
/** In a header or a query, such a name has no other use. */
const CREDENTIAL_NAME =
  /^(x )?((\w+ )?(api ?key|(api|access|auth|o ?auth|bearer|private|session) ?token)|authorization)$/;
const AMBIGUOUS_NAME = /^(x )?(token|key|jwt|auth|session( ?id)?)$/;
const AUTHENTICATION_TEXT = /\b(auth|authenticat\w+|authoriz\w+|bearer)\b/;
const CREDENTIAL_TEXT = /\b(api|access|bot|user|session|your( \w+)?) (token|key)\b/;
const DATA_TEXT =
  /\b(pag(es?|ing|inat\w+)|cursor|next|continu\w+|invit\w+|reset|verif\w+|confirm\w*|activat\w+|unsubscribe|captcha|devices?|push|cards?|payments?|charges?|integrations?|migrat\w+|introspect\w*|revoke)\b/;
const EMPTY_DESCRIPTION = /^((the|a) )?(token|key)?$/;
/** Fewer operations say nothing about what is common. */
const MIN_COMMON_COUNT = 3;

const LOCATIONS: Record<string, Candidate['in']> = { header: 'header', query: 'query', bodyField: 'body' };

/** Whether a parameter named `name` can carry a credential. */
export const hasCredentialName = (name: string): boolean =>
  NAME_STEM.test(name) && [CREDENTIAL_NAME, AMBIGUOUS_NAME].some((pattern) => pattern.test(toWordText(name)));

/** Lists each parameter of `fields`, with a function that removes it. A path parameter always selects a record. */
function listParameters(fields: RequestFields): (Candidate & { remove(): void })[] {
  const usedNames = listUsedArguments(fields);
  return [...fields].flatMap(([key, field]) => {
    const isUnbound = field.kind === 'argument' && !usedNames.has(field.name);
    const argumentKey = isUnbound ? key : getFieldKey('argument', listFieldPlaceholders(field)[0]);
    const argument = fields.get(argumentKey);
    if (!argument) return [];
    const { schema, isRequired } = argument.value as Pick<Candidate, 'schema' | 'isRequired'>;
    if (field.kind === 'body')
      return Object.entries(toObject(schema.properties)).map(([name, property]) => ({
        in: 'body' as const,
        name,
        schema: toObject(property),
        isRequired: toArray(schema.required).includes(name),
        remove: () => omitProperty(fields, argumentKey, name),
      }));
    const location = isUnbound ? 'body' : LOCATIONS[field.kind];
    function remove() {
      for (const removedKey of [key, argumentKey, getFieldKey('style', field.name)])
        fields.delete(removedKey);
    }
    return location ? { in: location, name: field.name, schema: toObject(schema), isRequired, remove } : [];
  });
}

/** Removes the property `name` from the argument that holds a whole body. */
function omitProperty(fields: RequestFields, argumentKey: string, name: string): void {
  const argument = fields.get(argumentKey)!;
  const value = argument.value as { schema: JsonObject };
  const { [name]: _, ...properties } = toObject(value.schema.properties);
  const required = toArray(value.schema.required).filter((requiredName) => requiredName !== name);
  fields.set(argumentKey, {
    ...argument,
    value: { ...value, schema: { ...value.schema, properties, required } },
  });
}

/** The lowercase names that more than half of `tools` have as a header, a query parameter or a body field. */
export function findCommonNames(tools: HttpTool[]): Set<string> {
  const counts = new Map<string, number>();
  for (const { request } of tools) {
    const names = [request.headers, request.query, toObject(request.body)].flatMap(Object.keys);
    for (const name of new Set(names.map((item) => item.toLowerCase())))
      counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const minCount = Math.max(MIN_COMMON_COUNT, Math.floor(tools.length / 2) + 1);
  return new Set(counts.keys().filter((name) => counts.get(name)! >= minCount));
}

function isCredential(parameter: Candidate, tool: HttpTool, context: CredentialContext): boolean {
  const { in: location, name, schema, isRequired } = parameter;
  const connectionFields = context.connectionFields.filter(
    (field) => field.name.toLowerCase() === name.toLowerCase(),
  );
  if (connectionFields.some((field) => field.in === location)) return true;
  if (!connectionFields.length && !hasCredentialName(name)) return false;
  if (![schema.type ?? 'string'].flat().includes('string') || schema.enum) return false;

  const nameWords = toWordText(name);
  const description = toWordText(toTrimmedText(schema.description).split(/\.\s/)[0]!);
  if (DATA_TEXT.test(`${nameWords} ${description}`)) return false;
  const isInBody = location === 'body';
  if (!isInBody && (CREDENTIAL_NAME.test(nameWords) || CREDENTIAL_TEXT.test(description))) return true;
  // A body may have a credential for another system, such as the source of a migration.
  const isAboutData = DATA_TEXT.test(
    toWordText(`${tool.title} ${tool.request.url.split('/').slice(-2).join(' ')}`),
  );
  if (AUTHENTICATION_TEXT.test(description) && (nameWords === 'token' || !isAboutData)) return true;

  // Only the credential that the tool has anyway explains the rest. A `key` is usually an identifier.
  if (!context.hasCredential || (nameWords === 'key' && !connectionFields.length)) return false;
  if (!EMPTY_DESCRIPTION.test(description) && !CREDENTIAL_TEXT.test(description)) return false;
  if (context.commonNames.has(name.toLowerCase())) return true;
  return !isAboutData && (isRequired || location === 'header');
}

/**
 * Returns `tool` without the parameters that carry its credential, and their names. If one were an argument, the model
 * would ask the visitor for it.
 */
export function omitCredentialParameters(
  tool: HttpTool,
  context: CredentialContext,
): { tool: HttpTool; omittedNames: string[] } {
  const fields = splitRequest(tool, '');
  const credentials = listParameters(fields).filter(
    (parameter) => !context.boundNames.includes(parameter.name) && isCredential(parameter, tool, context),
  );
  for (const credential of credentials) credential.remove();
  const omittedNames = credentials.map(({ name }) => name);
  return { tool: omittedNames.length ? { ...tool, ...joinRequest(fields) } : tool, omittedNames };
}
