// Converts between `modeRules` and the rows of their form.
import type { Mode, ModeRule } from '../../../protocol/policy.ts';
import { findRuleProblem } from '../../../protocol/tools/rule.ts';
import { createFieldError } from '../../api/errors.ts';
import { isNumeric, type ArgumentInput } from '../../forms/arguments.ts';
import type { JsonValidator } from '../../forms/json-text.ts';
import { getExpectedType } from '../availability/argument-match.ts';
import { describeModeRule, MODE_CLAUSES } from '../availability/describe-call-policy.ts';
import { createDraftFromJson, formatRule, parseRule, type RuleDraft } from '../availability/rule-draft.ts';
import type { AttributeMatch } from '../availability/rule-form.ts';

/** Drafts store these keys. */
export interface ModeRuleRow {
  when: RuleDraft;
  mode: Mode;
}

export const validateCondition: JsonValidator = (value) => findRuleProblem(value, true);

export const toModeRuleRow = ({ when, mode }: ModeRule): ModeRuleRow => ({
  when: createDraftFromJson(formatRule(when), validateCondition),
  mode,
});

/** Returns undefined while `row` is incomplete or invalid. */
export function tryParseModeRule({ when, mode }: ModeRuleRow): ModeRule | undefined {
  const { rule, error } = parseRule(when.json, validateCondition);
  return rule && !error ? { when: rule, mode } : undefined;
}

/** Throws a field error for a row that is incomplete or invalid. */
export function parseModeRule(row: ModeRuleRow, index: number): ModeRule {
  const modeRule = tryParseModeRule(row);
  if (modeRule) return modeRule;
  const { error } = parseRule(row.when.json, validateCondition);
  const message = error && row.when.form ? 'Each condition needs a name and a valid value.' : error?.message;
  throw createFieldError(`modeRules[${index}].when`, message ?? 'A rule needs at least one condition.');
}

export function describeModeRuleRow(row: ModeRuleRow): string {
  const modeRule = tryParseModeRule(row);
  return modeRule ? describeModeRule(modeRule) : `If …, ${MODE_CLAUSES[row.mode]}.`;
}

/** The arguments whose values are quantities. A numeric ID is a number too, but has no useful order or sum. */
export const listQuantities = (toolArguments: ArgumentInput[]): ArgumentInput[] =>
  toolArguments.filter(({ name, type }) => isNumeric(type) && !/(^|[._-])(id|ID)$|[a-z]I[dD]$/.test(name));

/** A new condition compares the first quantity, since most rules are thresholds. */
export function createMatch(toolArguments: ArgumentInput[]): AttributeMatch {
  const [quantity] = listQuantities(toolArguments);
  const match: AttributeMatch = {
    source: 'arg',
    name: quantity?.name ?? '',
    op: quantity ? 'lt' : 'eq',
    value: '',
  };
  return { ...match, type: getExpectedType(match, toolArguments) };
}
