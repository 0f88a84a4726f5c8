// Writes a tool's definition for a model request, at one of several levels of detail.
import type { LanguageModelV4FunctionTool } from '@ai-sdk/provider';
import type { JsonObject } from '../../../protocol/json.ts';
import { toAlias } from '../../tools/aliases.ts';
import { CUT_MARKER } from '../../tools/built-in/search-tools.ts';
import { isWriteTool, type ResolvedTool, type ToolDefinition } from '../../tools/resolved-tool.ts';
import type { Provider } from '../providers/clients.ts';
import { toPortableSchema, type PortableSchema } from '../providers/portable-schema.ts';
import type { SharedText } from './shared-text.ts';
import { toTightSchema, type SchemaAllowance } from './tight-schema.ts';
import { listWords, tightenText } from './tight-text.ts';

/**
 * - `full`: as the owner wrote it.
 * - `requested`: `full`, unless that exceeds MAX_REQUESTED_SHARE of the budget. Then it has or names every parameter.
 * - `detailed`: without repeated text, and with the parameters that most calls use.
 * - `tight`: with the parameters that identify a record, and few others.
 */
export type DetailLevel = 'full' | 'requested' | 'detailed' | 'tight';

export interface Definition {
  modelTool: LanguageModelV4FunctionTool;
  /** An upper bound on the characters that it adds to the `tools` JSON of any provider. */
  length: number;
  /** Whether it omits text that may restrict the tool's use. */
  omitsInstructions?: boolean;
}

export interface DefinitionOptions {
  provider: Provider;
  sharedText: SharedText;
  /** `limits.toolCharacters`. */
  budget: number;
}

interface Allowance extends SchemaAllowance {
  toolDescriptionLength: Record<'read' | 'write', number>;
  /** For a list of the omitted parameters' names. */
  omittedNamesLength: number;
}

/** The longest wrapper, OpenAI's, with the comma after it. It also covers a key that a provider's client adds. */
const WRAPPER_LENGTH = '{"type":"function","name":,"description":,"parameters":,"strict":false},'.length;
/** The least that a schema node counts for, so that many tiny nodes are charged for their CPU time. */
const MIN_NODE_LENGTH = 40;
const MAX_REQUESTED_SHARE = 0.3;

const TIGHT_ALLOWANCE: Allowance = {
  toolDescriptionLength: { read: 140, write: 140 },
  optionalLength: 160,
  descriptionLength: 70,
  enumLength: 100,
  nestedPropertyCount: 2,
  requiredLength: 500,
  omittedNamesLength: 0,
};
const DETAILED_ALLOWANCE: Allowance = {
  toolDescriptionLength: { read: 400, write: 1_000 },
  optionalLength: 1_000,
  descriptionLength: 120,
  enumLength: 300,
  nestedPropertyCount: 4,
  requiredLength: 1_200,
  omittedNamesLength: 0,
};

function createRequestedAllowance(maxLength: number): Allowance {
  const descriptionLength = Math.floor(0.1 * maxLength);
  return {
    toolDescriptionLength: { read: descriptionLength, write: 2 * descriptionLength },
    optionalLength: 0.4 * maxLength,
    descriptionLength: 200,
    enumLength: 0.1 * maxLength,
    nestedPropertyCount: 16,
    requiredLength: 0.3 * maxLength,
    omittedNamesLength: 0.35 * maxLength,
  };
}

interface FullSchema extends PortableSchema {
  jsonLength: number;
}

const geminiSchemaCache = new WeakMap<JsonObject, FullSchema>();
const defaultSchemaCache = new WeakMap<JsonObject, FullSchema>();

/** The portable form of the tool's whole schema. */
export function getFullSchema({ inputSchema }: ToolDefinition, provider: Provider): FullSchema {
  const isForGemini = provider === 'google';
  return (isForGemini ? geminiSchemaCache : defaultSchemaCache).getOrInsertComputed(inputSchema, () => {
    const portable = toPortableSchema(inputSchema, isForGemini);
    return { ...portable, jsonLength: JSON.stringify(portable.schema).length };
  });
}

/** `tool` must already be in the portable subset. An empty description is omitted. */
export function createDefinition(
  { name, description, inputSchema }: ToolDefinition,
  provider: Provider,
  schemaLength = JSON.stringify(inputSchema).length,
): Definition {
  const descriptionLength = description ? JSON.stringify(description).length : -',"description":'.length;
  return {
    modelTool: {
      type: 'function',
      name,
      description: description || undefined,
      inputSchema,
      // OpenAI's strict mode would make every optional parameter required.
      ...(provider === 'openai' && { strict: false }),
    },
    length: WRAPPER_LENGTH + name.length + 2 + descriptionLength + schemaLength,
  };
}

/** The CPU cost of converting `tool`, in characters. */
export function getConversionCost(tool: ToolDefinition, provider: Provider): number {
  const { jsonLength, nodeCount } = getFullSchema(tool, provider);
  return tool.description.length + Math.max(jsonLength, MIN_NODE_LENGTH * nodeCount);
}

function describeOmittedNames(names: string[], maxLength: number): string | undefined {
  const list = names.join(', ');
  if (!list || !maxLength) return undefined;
  const end = list.length <= maxLength ? list.length : Math.max(0, list.lastIndexOf(',', maxLength));
  return `Other optional parameters: ${list.slice(0, end)}${end < list.length ? ' …' : ''}`;
}

function buildShortDefinition(
  tool: ResolvedTool,
  allowance: Allowance,
  { provider, sharedText }: DefinitionOptions,
): Definition {
  const name = toAlias(tool.name);
  const toolWords = listWords(name);
  const isForGemini = provider === 'google';
  const isWrite = isWriteTool(tool);
  const tight = toTightSchema(tool.inputSchema, { allowance, sharedText, toolWords, isWrite, isForGemini });
  const { text, isCut } = tightenText(
    tool.description,
    allowance.toolDescriptionLength[isWrite ? 'write' : 'read'],
    toolWords,
    sharedText.sentences,
  );
  const omittedNames = describeOmittedNames(tight.omittedNames, allowance.omittedNamesLength);
  const hasMore = (isCut || tight.isCut) && !allowance.omittedNamesLength;
  // Gemini requires a description.
  const description = (hasMore ? `${text} ${CUT_MARKER}`.trim() : text) || (isForGemini ? tool.title : '');
  const inputSchema = omittedNames ? { ...tight.schema, description: omittedNames } : tight.schema;
  // An owner who wrote the tool for the model may have put a restriction in a parameter too.
  const omitsInstructions = isCut || (!tool.source && tight.isCut);
  return { ...createDefinition({ name, description, inputSchema }, provider), omitsInstructions };
}

export function buildDefinition(
  tool: ResolvedTool,
  level: DetailLevel,
  options: DefinitionOptions,
): Definition {
  if (level === 'tight') return buildShortDefinition(tool, TIGHT_ALLOWANCE, options);
  if (level === 'detailed') return buildShortDefinition(tool, DETAILED_ALLOWANCE, options);
  const { provider, budget } = options;
  const { schema, jsonLength } = getFullSchema(tool, provider);
  const portableTool = { name: toAlias(tool.name), description: tool.description, inputSchema: schema };
  const full = createDefinition(portableTool, provider, jsonLength);
  const maxLength = MAX_REQUESTED_SHARE * budget;
  if (level === 'full' || full.length <= maxLength) return full;
  return buildShortDefinition(tool, createRequestedAllowance(maxLength), options);
}
