// Derives the kind of record that a tool addresses, from its path or else from its name.
import pluralize from 'pluralize';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import {
  fillText,
  listPlaceholders,
  splitUrlTemplate,
} from '../../../tool-runtime/http/template/placeholders.ts';
import { extractTerms, splitWords } from '../../platform/text-search/terms.ts';
import { isWriteTool, type ResolvedTool } from '../../tools/resolved-tool.ts';
import { getNamedOperation, type Operation } from '../../tools/search/english.ts';
import { isParameter } from '../../tools/search/path-segments.ts';
import { getLocalName } from '../../tools/search/tool-profile.ts';

export interface ToolInvocation {
  tool: ResolvedTool;
  /** From `parseForDisplay`. */
  args: JsonObject;
}

/** A literal path segment, with the parameters that follow it: `repos/{owner}/{repo}`. */
export interface Collection {
  segment: string;
  noun: string;
  parameters: string[];
}

export interface Resource {
  /** Stemmed words, such as "order" for `/orders/{id}` and `list_orders`. Empty if the tool names none. */
  noun: string;
  /** Undefined for any other action. */
  operation?: Operation;
  /** Whether the tool addresses a list of records, and not one. */
  isList: boolean;
  /** The path before its first collection, such as `api/dcim`. */
  namespace: string;
  /** Empty if the tool has no path that names a resource. */
  collections: Collection[];
}

const MAX_NAME_LENGTH = 80;
const LOOKUP_WORD = /^(search|find|query|lookup|list|all|browse)$/;
const PREPOSITION = /^(by|for|of|from|in|to|on|with)$/;
const OPERATION_BY_METHOD: Record<string, Operation> = { PUT: 'update', PATCH: 'update', DELETE: 'delete' };

export const toNoun = (name: string): string => extractTerms(name.slice(0, MAX_NAME_LENGTH)).join(' ');
export const isPlural = (word: string): boolean =>
  word.length <= MAX_NAME_LENGTH && !pluralize.isSingular(word);

const getWordOperation = (word: string) => (word === 'rename' ? 'update' : getNamedOperation(toNoun(word)));

function describeName(tool: ResolvedTool): Resource {
  const words = splitWords(getLocalName(tool));
  const verbIndex = words.findIndex(getWordOperation);
  const prepositionIndex = words.findIndex((word) => PREPOSITION.test(word));
  // A write with an unknown verb starts with it, as `cancel_order` does.
  const skippedIndex = verbIndex < 0 && isWriteTool(tool) ? 0 : verbIndex;
  const nounWords = words
    .slice(0, prepositionIndex < 0 ? undefined : prepositionIndex)
    .filter((word, index) => index !== skippedIndex && !LOOKUP_WORD.test(word));
  return {
    noun: toNoun(nounWords.join(' ')),
    operation: isWriteTool(tool) ? getWordOperation(words[verbIndex] ?? '') : 'read',
    isList: isPlural(nounWords.at(-1) ?? '') || words.some((word) => LOOKUP_WORD.test(word)),
    namespace: '',
    collections: [],
  };
}

function buildResource(tool: ResolvedTool): Resource {
  const namedResource = describeName(tool);
  const segments = (tool.path ?? '')
    .replace(/\.json$/, '')
    .replaceAll('}:', '}/')
    .split('/')
    .filter((segment) => segment && !LOOKUP_WORD.test(segment));
  const collections: Collection[] = [];
  for (const segment of segments) {
    if (!isParameter(segment)) collections.push({ segment, noun: toNoun(segment), parameters: [] });
    else collections.at(-1)?.parameters.push(...listPlaceholders(splitUrlTemplate(segment)));
  }
  const last = collections.at(-1);
  const firstParentIndex = collections.findIndex(({ parameters }) => parameters.length);
  const isList = !last?.parameters.length && isPlural(segments.at(-1) ?? '');
  // An endpoint such as `/graphql` or `/rpc/get_order` names no resource.
  if (!last || (firstParentIndex < 0 && !isList)) return namedResource;
  // Some APIs update with a POST, and say so only in the title.
  const titleOperation = isWriteTool(tool) ? getWordOperation(splitWords(tool.title)[0] ?? '') : undefined;
  return {
    noun: last.noun,
    operation: OPERATION_BY_METHOD[tool.method ?? ''] ?? titleOperation ?? namedResource.operation,
    isList,
    namespace: collections
      .slice(0, firstParentIndex)
      .map(({ noun }) => noun)
      .join('/'),
    collections,
  };
}

const resourceCache = new WeakMap<ResolvedTool, Resource>();

export const describeResource = (tool: ResolvedTool): Resource =>
  resourceCache.getOrInsertComputed(tool, buildResource);

/** Returns the path that a call requests, without a trailing slash. With `lastParameter`, it ends at that one. */
export function getRequestPath({ tool, args }: ToolInvocation, lastParameter?: string): string {
  const parts = splitUrlTemplate(tool.path ?? '');
  const lastIndex = parts.findIndex((part, index) => index % 2 && part === lastParameter);
  const keptParts = lastIndex < 0 ? parts : parts.slice(0, lastIndex + 1);
  return fillText(keptParts, (name) => getOwnProperty(args, name) ?? `{${name}}`)!.replace(/\/$/, '');
}
