// Derives what a tool does, and to which resource, from its method and path, or else from its name.
import { isObject } from '../../../protocol/json.ts';
import { getPermission, getSideEffect } from '../../../protocol/policy.ts';
import { extractTerms, splitWords } from '../../platform/text-search/terms.ts';
import type { ResolvedTool } from '../resolved-tool.ts';
import { CURRENT_USER, getNamedOperation, IDENTIFIER_TERMS, LIST_TERMS, SEARCH_TERMS } from './english.ts';
import type { Operation } from './english.ts';
import type { Field } from './fields.ts';
import { isParameter, splitPath } from './path-segments.ts';

/** An argument whose value may have to be looked up with another tool. */
export interface Reference {
  /** What the argument may identify, most likely first: "order" for `order_id`. */
  nouns: string[];
  /** For a path parameter, the `resource` of the path before it. */
  resource?: string;
  isRequired: boolean;
}

export interface ToolProfile {
  tool: ResolvedTool;
  /** The API or MCP server. Empty for a tool that was not imported. */
  source: string;
  /** `action` is a write that is none of the others, or whose kind is unknown. */
  operation: Operation | 'action';
  /** The same for the tools that list, read and change one kind of record. */
  resource: string;
  /** The terms that name the resource, joined by spaces. */
  noun: string;
  /** Set if the tool can supply the ids of its resource. `self` returns the signed-in user. */
  lookup?: 'list' | 'search' | 'self';
  /** Whether the only argument is a list of records. */
  isBulk: boolean;
  references: Reference[];
  fieldCount: number;
  /** From 0 to 1: how central the resource is in its source. Set by `assignImportance`. */
  importance: number;
  /** Below 1 if another tool usually does the same job. Set by `assignImportance`. */
  preference: number;
}

const OPERATION_BY_METHOD: Record<string, Operation> = {
  POST: 'create',
  PUT: 'update',
  PATCH: 'update',
  DELETE: 'delete',
};
const MAX_REFERENCES = 24;
/** Lower, because abilities are analyzed on each request. */
const MAX_ABILITY_REFERENCES = 4;
const MAX_NAME_LENGTH = 80;

const isLookupTerm = (term: string): boolean => SEARCH_TERMS.has(term) || LIST_TERMS.has(term);

/** The terms of `name`, without a last one such as "id". */
function toReferencedNoun(name: string): string {
  const terms = extractTerms(name.slice(0, MAX_NAME_LENGTH));
  return (IDENTIFIER_TERMS.has(terms.at(-1) ?? '') ? terms.slice(0, -1) : terms).join(' ');
}

/** `/orders`, `/orders/{id}` and `/orders/search` have the same resource and noun. */
function describePath(segments: string[]): Pick<ToolProfile, 'resource' | 'noun'> {
  const nounIndex = segments.findLastIndex(
    (segment) => !isParameter(segment) && !extractTerms(segment).every(isLookupTerm),
  );
  return {
    resource: segments
      .slice(0, nounIndex + 1)
      .map((segment) => (isParameter(segment) ? '*' : segment))
      .join('/'),
    noun: extractTerms(segments[nounIndex] ?? '').join(' '),
  };
}

function listPathReferences(segments: string[]): Reference[] {
  return segments.flatMap((segment, index) => {
    if (!isParameter(segment)) return [];
    const { resource, noun } = describePath(segments.slice(0, index));
    return { nouns: [toReferencedNoun(segment), noun].filter(Boolean), resource, isRequired: true };
  });
}

function listArgumentReferences(fields: Field[], ownNoun: string, limit: number): Reference[] {
  return fields
    .filter(({ schema, choices }) => schema.type !== 'boolean' && !choices.length)
    .toSorted((a, b) => Number(b.isRequired) - Number(a.isRequired))
    .slice(0, limit)
    .flatMap(({ name, isRequired }) => {
      const noun = /^(id|uuid)s?$/i.test(name) && isRequired ? ownNoun : toReferencedNoun(name);
      return noun ? { nouns: [noun], isRequired } : [];
    });
}

/** The name without the prefix that an import adds. */
export function getLocalName({ name, source }: ResolvedTool): string {
  const prefix = `${splitWords(source ?? '').join('_')}_`;
  return source && name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

function getOperation(tool: ResolvedTool, nameTerms: string[]): ToolProfile['operation'] {
  if (tool.method === 'GET' || getSideEffect(getPermission(tool)) === 'read') return 'read';
  const namedOperation = nameTerms.map(getNamedOperation).find(Boolean);
  if (tool.method === 'POST') return namedOperation ?? 'action';
  if (tool.method === 'PUT' && namedOperation !== 'update') return 'action';
  return OPERATION_BY_METHOD[tool.method ?? ''] ?? namedOperation ?? 'action';
}

/** `fields` are the tool's arguments. */
export function buildToolProfile(tool: ResolvedTool, fields: Field[]): ToolProfile {
  const localName = getLocalName(tool);
  const nameTerms = extractTerms(localName);
  const operation = getOperation(tool, nameTerms);
  const segments = splitPath(tool);
  const nameNoun = nameTerms.filter((term) => !getNamedOperation(term) && !isLookupTerm(term)).join(' ');
  const isRestful = segments.length > 0 && (tool.method !== 'POST' || operation !== 'read');
  const { resource, noun } = isRestful ? describePath(segments) : { resource: nameNoun, noun: nameNoun };
  const requiredFields = fields.filter(({ isRequired }) => isRequired);

  function getLookup(): ToolProfile['lookup'] {
    if (operation !== 'read') return undefined;
    const isSelf = [localName, tool.title, segments.at(-1) ?? ''].some((text) =>
      CURRENT_USER.test(splitWords(text).join(' ')),
    );
    if (isSelf && !requiredFields.length && /^(user|)$|(^| )(myself|whoami)$/.test(noun)) return 'self';
    if (isRestful && isParameter(segments.at(-1)!)) return undefined;
    if (nameTerms.some((term) => SEARCH_TERMS.has(term))) return 'search';
    return isRestful || nameTerms.some(isLookupTerm) || !requiredFields.length ? 'list' : undefined;
  }

  const pathNames = new Set(tool.path?.match(/(?<=\{)[^{}]+(?=\})/g));
  // The optional arguments of a read are filters, of which a large API has hundreds.
  const referringFields = (operation === 'read' ? requiredFields : fields).filter(
    ({ name }) => !pathNames.has(name),
  );
  const maxReferences = tool.kind === 'ability' ? MAX_ABILITY_REFERENCES : MAX_REFERENCES;
  const [onlyField] = fields;
  return {
    tool,
    source: tool.source ?? '',
    operation,
    resource,
    noun,
    lookup: getLookup(),
    fieldCount: fields.length,
    importance: 1,
    preference: 1,
    isBulk:
      fields.length === 1 &&
      operation !== 'read' &&
      isObject(onlyField!.schema.items) &&
      onlyField!.schema.items.type === 'object',
    references: [
      ...listPathReferences(segments),
      ...listArgumentReferences(referringFields, noun, maxReferences),
    ],
  };
}
