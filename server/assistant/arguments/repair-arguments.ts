// Corrects the mistakes in a model's arguments that have only one possible meaning under the tool's schema.
import { isLosslessNumber } from 'lossless-json';
import { toArray, toObject } from '../../../protocol/display/schema.ts';
import { isExactObject } from '../../../protocol/exact-json.ts';
import { getOwnProperty, isDeeperThan, type JsonObject } from '../../../protocol/json.ts';
import { MAX_JSON_DEPTH } from '../../../protocol/limits.ts';
import { parseModelJson } from '../../tools/validation/model-json.ts';

/** Bounds the comparisons of values with choices and union branches, since a page may supply the schema. */
const MAX_COMPARISONS = 50_000;
/** A string with one of these characters may stand for several items. */
const LIST_SYNTAX = /[,;|\n[]/;
/** In a string, `1.000` is one or one thousand, depending on the locale. */
const AMBIGUOUS_NUMBER = /^-?[1-9]\d{0,2}\.\d{3}$/;

function getJsonType(value: unknown): string {
  if (value === null) return 'null';
  if (isLosslessNumber(value)) return 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}

function acceptsType({ type }: JsonObject, value: unknown): boolean {
  const types = [type].flat();
  const valueType = getJsonType(value);
  return !type || types.includes(valueType) || (valueType === 'number' && types.includes('integer'));
}

/** The values of other types that `value` could stand for. */
function listConversions(value: unknown): unknown[] {
  if (value === null || value === '' || value === 'null') return [];
  if (typeof value !== 'string')
    return getJsonType(value) === 'number' ? [String(value as number), [value]] : [[value]];
  const decoded = AMBIGUOUS_NUMBER.test(value) ? undefined : parseModelJson(value);
  const isDecoded =
    decoded !== undefined && typeof decoded !== 'string' && !isDeeperThan(decoded, MAX_JSON_DEPTH);
  return [...(isDecoded ? [decoded] : []), ...(LIST_SYNTAX.test(value) ? [] : [[value]])];
}

const normalizeChoice = (text: string): string => text.trim().toLowerCase();

/** Returns the only choice that differs from `text` in no more than case and surrounding whitespace, or else `text`. */
function matchChoice(text: string, choices: unknown[]): unknown {
  const normalized = normalizeChoice(text);
  const matches = choices.filter(
    (choice) => typeof choice === 'string' && normalizeChoice(choice) === normalized,
  );
  return matches.length === 1 ? matches[0] : text;
}

export interface RepairedArguments {
  args: JsonObject;
  /** The properties that were removed, at any depth. */
  omittedNames: string[];
}

/**
 * Returns a repaired copy of `args`. `portableSchema` has no references, and only approximates the tool's schema. So
 * use the result only if `args` is invalid, and validate it.
 */
export function repairArguments(args: JsonObject, portableSchema: JsonObject): RepairedArguments {
  const omittedNames = new Set<string>();
  let comparisonCount = 0;

  /** The branches of `schema` that allow the type of `value`. */
  function listBranches(schema: JsonObject, value: unknown): JsonObject[] {
    const branches = schema.anyOf && !schema.type ? toArray(schema.anyOf).map(toObject) : [schema];
    comparisonCount += branches.length;
    return branches.filter((branch) => acceptsType(branch, value));
  }

  function convertType(value: unknown, schema: JsonObject): unknown {
    if (listBranches(schema, value).length) return value;
    const conversions = listConversions(value).filter((converted) => listBranches(schema, converted).length);
    return conversions.length === 1 ? conversions[0] : value;
  }

  function repairObject(object: JsonObject, schema: JsonObject): JsonObject {
    const requiredNames = toArray(schema.required);
    const entries = Object.entries(object).flatMap(([name, value]) => {
      const property = toObject(getOwnProperty(toObject(schema.properties), name));
      const isPlaceholder = (value === null || value === '') && !listBranches(property, value).length;
      if (!isPlaceholder || requiredNames.includes(name)) return [[name, repairValue(value, property)]];
      omittedNames.add(name);
      return [];
    });
    return Object.fromEntries(entries);
  }

  function repairValue(original: unknown, schema: JsonObject): unknown {
    if (comparisonCount > MAX_COMPARISONS) return original;
    const value = convertType(original, schema);
    const branches = listBranches(schema, value);
    if (typeof value === 'string' && branches.every((branch) => branch.enum)) {
      const choices = branches.flatMap((branch) => toArray(branch.enum));
      comparisonCount += choices.length;
      return matchChoice(value, choices);
    }
    const [branch] = branches;
    if (!branch || branches.length > 1) return value;
    if (Array.isArray(value)) return value.map((item) => repairValue(item, toObject(branch.items)));
    return isExactObject(value) ? repairObject(value, branch) : value;
  }

  return { args: repairObject(args, portableSchema), omittedNames: [...omittedNames] };
}
