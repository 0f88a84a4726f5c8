// Evaluates a rule's conditions on claims in advance, so that a page never learns which other users the rule names.
import type { JsonObject } from '../../../protocol/json.ts';
import type { ModeRule } from '../../../protocol/policy.ts';
import { canEvaluateTo, evaluateRule, type Rule } from '../../../protocol/rules.ts';

const ALWAYS_TRUE: Rule = { and: [] };
export const ALWAYS_FALSE: Rule = { or: [] };
/** No value starts with a number, and one that is not text can't be searched. */
const ALWAYS_UNKNOWN: Rule = { context: '', op: 'startsWith', value: 0 };

const isKnownOnlyToPage = (condition: Rule): boolean => 'context' in condition || 'arg' in condition;

/** Returns a rule that has the same value as `rule` for `claims`, and reads only the context and the arguments. */
export function narrowRule(rule: Rule, claims: JsonObject | null): Rule {
  if ('not' in rule) {
    const operand = narrowRule(rule.not, claims);
    if (operand === ALWAYS_TRUE) return ALWAYS_FALSE;
    return operand === ALWAYS_FALSE ? ALWAYS_TRUE : { not: operand };
  }
  if ('and' in rule || 'or' in rule) {
    const isAnd = 'and' in rule;
    const [neutral, decisive] = isAnd ? [ALWAYS_TRUE, ALWAYS_FALSE] : [ALWAYS_FALSE, ALWAYS_TRUE];
    const operands = (isAnd ? rule.and : rule.or)
      .map((operand) => narrowRule(operand, claims))
      .filter((operand) => operand !== neutral);
    // The other operands may hold values that are meant for other users.
    if (operands.includes(decisive)) return decisive;
    if (!operands.length) return neutral;
    return isAnd ? { and: operands } : { or: operands };
  }
  if (isKnownOnlyToPage(rule)) return rule;
  const result = evaluateRule(rule, { claims, context: {} });
  if (result === undefined) return ALWAYS_UNKNOWN;
  return result ? ALWAYS_TRUE : ALWAYS_FALSE;
}

/** Narrows each of `modeRules`, and omits those that can't affect a call with `claims`. */
export function narrowModeRules(modeRules: ModeRule[], claims: JsonObject | null): ModeRule[] {
  const narrowedRules: ModeRule[] = [];
  for (const { when, mode } of modeRules) {
    // An unknown rule matters only if its mode is the stricter one, which `auto` never is.
    if (mode === 'auto' && !canEvaluateTo(true, when, { claims, context: {} }, isKnownOnlyToPage)) continue;
    const narrowed = narrowRule(when, claims);
    if (narrowed !== ALWAYS_FALSE) narrowedRules.push({ when: narrowed, mode });
    if (narrowed === ALWAYS_TRUE) break;
  }
  return narrowedRules;
}
