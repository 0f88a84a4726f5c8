// Catalog files are written by hand, so keys and enum values match case-insensitively. Names and text are unchanged.
import { z } from 'zod';
import { isObject, getOwnProperty } from '../../../protocol/json.ts';
import { OPERATORS } from '../../../protocol/rules.ts';
import { ArgumentRuleSchema, RuleSchema } from '../../../protocol/tools/rule.ts';

export type Path = (string | number)[];

const BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

/** Every key of a rule, in one object. `RuleSchema` validates their combination later. */
const RuleKeywords: z.ZodType = z.object({
  ...Object.fromEntries(['scopes', 'claim', 'context', 'arg', 'value'].map((key) => [key, z.unknown()])),
  signedIn: z.boolean(),
  match: z.enum(['all', 'any']),
  op: z.enum(OPERATORS),
  and: z.array(RuleSchema),
  or: z.array(RuleSchema),
  not: RuleSchema,
});

const foldCase = (keyword: unknown) => String(keyword).toLowerCase();
const findCanonicalCase = <Keyword>(keywords: Keyword[], input: Keyword) =>
  keywords.find((keyword) => foldCase(keyword) === foldCase(input)) ?? input;

/** Rewrites the keywords in `value` to their case in `schema`. Calls `onDuplicateKey` if two keys differ only in case. */
export function normalizeKeywordCase(
  schema: z.core.$ZodType,
  value: unknown,
  onDuplicateKey: (path: Path) => void,
  path: Path = [],
): unknown {
  const normalizeChild = (childSchema: z.core.$ZodType, child: unknown, ...steps: Path) =>
    normalizeKeywordCase(childSchema, child, onDuplicateKey, [...path, ...steps]);
  if (schema === RuleSchema || schema === ArgumentRuleSchema) return normalizeChild(RuleKeywords, value);
  if ('innerType' in schema._zod.def) return normalizeChild(schema._zod.def.innerType as z.ZodType, value);
  if (typeof value === 'string') {
    if (schema instanceof z.ZodBoolean) return getOwnProperty(BOOLEANS, foldCase(value)) ?? value;
    // An environment variable is always text.
    if (schema instanceof z.ZodNumber && /^-?\d{1,15}(\.\d+)?$/.test(value)) return Number(value);
    if (schema instanceof z.ZodEnum) return findCanonicalCase(schema.options, value);
    if (schema instanceof z.ZodLiteral) return findCanonicalCase([...schema.values], value);
  }
  if (Array.isArray(value) && schema instanceof z.ZodArray)
    return value.map((item, index) => normalizeChild(schema.element, item, index));
  if (!isObject(value)) return value;

  const entries = Object.entries(value);
  if (schema instanceof z.ZodRecord)
    return Object.fromEntries(
      entries.map(([name, child]) => [name, normalizeChild(schema.valueType, child, name)]),
    );
  // A tool may omit `kind`, so the keywords of every union member apply.
  if (schema instanceof z.ZodUnion)
    return schema.options.reduce((normalized: unknown, option) => normalizeChild(option, normalized), value);
  if (!(schema instanceof z.ZodObject)) return value;

  const fields = new Map<string, unknown>();
  for (const [input, child] of entries) {
    const key = findCanonicalCase(Object.keys(schema.shape), input);
    if (fields.has(key)) onDuplicateKey([...path, input]);
    const field = getOwnProperty<z.ZodType>(schema.shape, key);
    fields.set(key, field ? normalizeChild(field, child, key) : child);
  }
  return Object.fromEntries(fields);
}
