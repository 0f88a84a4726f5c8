import { isStricterMode, type Mode, type ModeRule } from '../../../protocol/policy.ts';
import { listConditions, type Comparison } from '../../../protocol/rules.ts';
import type { ArgumentInput } from '../../forms/arguments.ts';
import { getExpectedType } from '../availability/argument-match.ts';
import { getValueType, toAttributeMatch } from '../availability/rule-form.ts';

export type ModeRuleWarning =
  | { kind: 'no_quota' | 'context' }
  | { kind: 'unknown_argument' | 'type_mismatch' | 'text_order' | 'optional_argument'; argument: string };

export interface ModeRuleContext {
  /** The mode of a call that matches no rule. */
  defaultMode: Mode;
  hasQuota: boolean;
  /** Empty if the tool's schema is unknown. */
  toolArguments: ArgumentInput[];
}

function findArgumentWarning(
  comparison: Comparison,
  toolArguments: ArgumentInput[],
): ModeRuleWarning | undefined {
  const match = toAttributeMatch(comparison);
  if (match?.source !== 'arg' || !toolArguments.length) return undefined;
  const { name: argument, op } = match;
  // A path may continue into an array or an open object, whose keys the schema does not list.
  if (!toolArguments.some(({ name }) => name === argument || argument.startsWith(`${name}.`)))
    return { kind: 'unknown_argument', argument };
  const expectedType = getExpectedType(match, toolArguments);
  if (!expectedType || comparison.op === 'exists') return undefined;
  if (getValueType(match) !== expectedType) return { kind: 'type_mismatch', argument };
  const isOrdering = ['lt', 'lte', 'gt', 'gte'].includes(op);
  const isNumericText = expectedType === 'text' && Number.isFinite(Number(comparison.value));
  return isOrdering && isNumericText ? { kind: 'text_order', argument } : undefined;
}

/** Returns an optional argument that is compared, and not tested with `exists`. */
function findOptionalArgument(comparisons: Comparison[], toolArguments: ArgumentInput[]): string | undefined {
  return toolArguments.find(({ name, isRequired }) => {
    const uses = comparisons.filter((comparison) => 'arg' in comparison && comparison.arg === name);
    return !isRequired && uses.length > 0 && uses.every(({ op }) => op !== 'exists');
  })?.name;
}

/** Lists the ways in which a valid rule may not do what its author expects. */
export function listModeRuleWarnings(
  { when, mode }: ModeRule,
  { defaultMode, hasQuota, toolArguments }: ModeRuleContext,
): ModeRuleWarning[] {
  const comparisons = listConditions(when).filter((condition) => 'op' in condition);
  const warnings = comparisons.flatMap((comparison) => findArgumentWarning(comparison, toolArguments) ?? []);
  const optionalArgument =
    isStricterMode(mode, defaultMode) && findOptionalArgument(comparisons, toolArguments);
  if (optionalArgument && !warnings.length)
    warnings.push({ kind: 'optional_argument', argument: optionalArgument });
  if (comparisons.some((comparison) => 'context' in comparison)) warnings.push({ kind: 'context' });
  // A call that staff approve is checked, however many there are.
  const isWeaker = mode !== 'staff' && isStricterMode(defaultMode, mode);
  if (isWeaker && !hasQuota) warnings.push({ kind: 'no_quota' });
  return warnings;
}
