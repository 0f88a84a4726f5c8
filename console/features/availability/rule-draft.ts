import type { Rule } from '../../../protocol/rules.ts';
import { parseJsonText, type JsonTextError, type JsonValidator } from '../../forms/json-text.ts';
import { formatJson } from '../../ui/json.ts';
import { toRule, toRuleForm, type RuleForm } from './rule-form.ts';

/** `json` is what is saved. `form` is set only while it can express the same rule. Drafts store these keys. */
export interface RuleDraft {
  json: string;
  form?: RuleForm;
}

export const formatRule = (rule: Rule | null): string => (rule ? formatJson(rule) : '');

export function parseRule(
  json: string,
  validate: JsonValidator,
): { rule: Rule | null; error?: JsonTextError } {
  const { value, error } = parseJsonText(json, validate);
  return { rule: value as Rule | null, error };
}

export function createDraftFromJson(json: string, validate: JsonValidator): RuleDraft {
  const { rule, error } = parseRule(json, validate);
  return { json, form: error ? undefined : toRuleForm(rule) };
}

export const createDraftFromForm = (form: RuleForm): RuleDraft => ({ json: formatRule(toRule(form)), form });
