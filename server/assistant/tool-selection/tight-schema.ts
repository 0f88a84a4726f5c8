// Converts an input schema to a short portable one. Arguments are validated against the original, so a call may use
// an omitted parameter, and an omitted constraint is reported as an error when a call violates it.
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { toAlias } from '../../tools/aliases.ts';
import { toPortableSchema, type NodePosition } from '../providers/portable-schema.ts';
import { rankOptionalParameters, type OptionalParameter } from './parameter-priority.ts';
import type { SharedText } from './shared-text.ts';
import { listWords, tightenText } from './tight-text.ts';

/** Lengths are in characters of JSON. */
export interface SchemaAllowance {
  /** For all optional parameters together. */
  optionalLength: number;
  /** For the description of one parameter. */
  descriptionLength: number;
  /** For the values of one `enum`. */
  enumLength: number;
  /** A nested object gets optional properties until it has this many. */
  nestedPropertyCount: number;
  /** For the required parameters. Above it, they lose their deepest levels. */
  requiredLength: number;
}

export interface TightSchemaOptions {
  allowance: SchemaAllowance;
  sharedText: SharedText;
  /** The words of the tool's name. */
  toolWords: string[];
  isWrite: boolean;
  isForGemini: boolean;
}

export interface TightSchema {
  schema: JsonObject;
  /** The model-facing names of the omitted top-level parameters, most useful first. */
  omittedNames: string[];
  /** Whether a parameter, a choice or part of a description was omitted. */
  isCut: boolean;
}

const DEPTH_LIMITS = [6, 3, 2, 1];
/** The least JSON that a parameter takes. It bounds the number of parameters that are converted. */
const MIN_PARAMETER_LENGTH = 24;
const MAX_KEY_PARAMETERS = 8;
/** A write's first optional parameter may be its whole content, without which a call could clear the record. */
const MAX_MAIN_PARAMETER_LENGTH = 500;
/** A larger bound is usually that of a storage type. */
const MAX_STATED_BOUND = 1_000;
const STORAGE_FORMAT = /^(u?int\d*|double|float)$/;
const KEPT_KEYWORDS = ['type', 'nullable', 'const', 'items', 'prefixItems', 'anyOf', 'oneOf', 'required'];

const measureJson = (value: unknown): number => JSON.stringify(value).length;

/** Returns the keywords of `node` that help a model to choose a value. */
function pickKeywords(node: JsonObject): JsonObject {
  const picked: JsonObject = {};
  for (const keyword of KEPT_KEYWORDS) if (keyword in node) picked[keyword] = node[keyword];
  if (typeof node.format === 'string' && !STORAGE_FORMAT.test(node.format)) picked.format = node.format;
  if (node.default && measureJson(node.default) <= MIN_PARAMETER_LENGTH) picked.default = node.default;
  if (typeof node.maximum === 'number' && node.maximum <= MAX_STATED_BOUND) {
    picked.minimum = node.minimum;
    picked.maximum = node.maximum;
  }
  return picked;
}

function convertSchema(root: JsonObject, options: TightSchemaOptions, maxDepth: number) {
  const { allowance, sharedText, toolWords, isWrite, isForGemini } = options;
  let optionalParameters: OptionalParameter[] = [];
  let isCut = false;

  function getDescription(node: JsonObject, name: string | undefined, choices: unknown[]): string {
    const text = node.description ?? node.title;
    if (typeof text !== 'string') return '';
    if (text.toLowerCase() === sharedText.parameterDescriptions.get(name ?? '')) return '';
    const knownWords = [...toolWords, ...listWords(`${name ?? ''} ${JSON.stringify(choices)}`)];
    const sharedSentences = node.properties ? sharedText.sentences : undefined;
    const tight = tightenText(text, allowance.descriptionLength, knownWords, sharedSentences);
    isCut ||= tight.isCut;
    return tight.text;
  }

  function pickProperties(properties: JsonObject, required: unknown, depth: number): JsonObject {
    const requiredNames = new Set<unknown>(Array.isArray(required) ? required : []);
    const ranked = rankOptionalParameters(properties, requiredNames, isWrite);
    if (depth === 0) optionalParameters = ranked;
    const maxCount =
      depth === 0
        ? MAX_KEY_PARAMETERS + allowance.optionalLength / MIN_PARAMETER_LENGTH
        : Math.max(0, allowance.nestedPropertyCount - requiredNames.size);
    isCut ||= ranked.length > maxCount;
    const keptNames = requiredNames.union(new Set(ranked.slice(0, maxCount).map(({ name }) => name)));
    return Object.fromEntries(
      Object.keys(properties).flatMap((name) => (keptNames.has(name) ? [[name, properties[name]]] : [])),
    );
  }

  function simplifyNode(node: JsonObject, { name, depth }: NodePosition): JsonObject {
    const simplified = pickKeywords(node);
    const choices: unknown[] = Array.isArray(node.enum) ? node.enum : [];
    const hasChoices = choices.length > 0 && measureJson(choices) <= allowance.enumLength;
    if (hasChoices) simplified.enum = choices;
    else if (typeof choices[0] === 'string') simplified.type ??= 'string';
    isCut ||= choices.length > 0 && !hasChoices;
    if (depth > 0) simplified.description = getDescription(node, name, hasChoices ? choices : []);
    if (isObject(node.properties))
      simplified.properties = pickProperties(node.properties, node.required, depth);
    isCut ||= depth >= maxDepth && !!(node.properties ?? node.items ?? node.anyOf ?? node.oneOf);
    return simplified;
  }

  const { schema } = toPortableSchema(root, isForGemini, { simplifyNode, maxDepth });
  return { schema, optionalParameters, isCut };
}

/** Keeps every required parameter, and the most useful optional ones that fit in the allowance. */
export function toTightSchema(root: JsonObject, options: TightSchemaOptions): TightSchema {
  const { allowance, isWrite, isForGemini } = options;
  let converted!: ReturnType<typeof convertSchema>;
  for (const maxDepth of DEPTH_LIMITS) {
    converted = convertSchema(root, options, maxDepth);
    const { properties, required = [] } = converted.schema;
    if (measureJson(required.map((name) => properties[name])) <= allowance.requiredLength) break;
  }

  const { schema, optionalParameters, isCut } = converted;
  const keptNames = new Set(schema.required);
  const omittedNames: string[] = [];
  let remainingLength = allowance.optionalLength;
  for (const [index, { name, isKey }] of optionalParameters.entries()) {
    const alias = toAlias(name, isForGemini);
    const length = Object.hasOwn(schema.properties, alias)
      ? alias.length + measureJson(schema.properties[alias]) + 4
      : Infinity;
    const isEssential = isKey && index < MAX_KEY_PARAMETERS;
    const usualMaxLength = isEssential ? allowance.optionalLength : remainingLength;
    const maxLength =
      isWrite && index === 0 ? Math.max(MAX_MAIN_PARAMETER_LENGTH, usualMaxLength) : usualMaxLength;
    if (length > maxLength) omittedNames.push(alias);
    else {
      keptNames.add(alias);
      remainingLength -= length;
    }
  }
  const properties = Object.entries(schema.properties).filter(([name]) => keptNames.has(name));
  return {
    schema: { ...schema, properties: Object.fromEntries(properties) },
    omittedNames,
    isCut: isCut || omittedNames.length > 0,
  };
}
