import { z } from 'zod';
import { RuleSchema } from './rule.ts';
import type { Rule } from '../rules.ts';

const MAX_ENTRIES = 50;

const createTemplateMap = <Value extends z.ZodType>(value: Value) =>
  z
    .record(z.string().min(1).max(128), value)
    .refine((map) => Object.keys(map).length <= MAX_ENTRIES, `Must have at most ${MAX_ENTRIES} entries`);

const Template = z.string().max(4_000).regex(/\S/, 'Must not be blank');

const BoundValue = z.union([Template, z.int(), z.boolean()], 'Expected text, an integer, true or false');
export type BoundValue = z.infer<typeof BoundValue>;

/** The fields of an OpenAPI import or an MCP server that apply to each of its tools. Null means none. */
export const sourceSettingFields = {
  /** A tool is offered only if both this rule and its own are true. */
  rule: RuleSchema.nullish(),
  /** By header name, a template that may contain `{{user.id}}` and `{{user.claims.NAME}}`. */
  headers: createTemplateMap(Template).nullish(),
  /** By argument name, a constant or such a template. The caller can neither see nor set the argument. */
  boundArguments: createTemplateMap(BoundValue).nullish(),
};

export const SourceSettings = z.strictObject(sourceSettingFields);
export type SourceSettings = z.infer<typeof SourceSettings>;

/** The rule that decides whether a tool is offered. */
export const combineRules = (sourceRule: Rule | null | undefined, rule: Rule | null): Rule | null =>
  sourceRule && rule ? { and: [sourceRule, rule] } : (sourceRule ?? rule);
