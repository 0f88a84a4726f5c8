import { getHiddenReason, type GovernedTool, type PolicySwitches } from '../../../protocol/policy.ts';
import { canEvaluateTo, listConditions, type Rule, type RuleInput } from '../../../protocol/rules.ts';
import type { NoticeCode } from '../../../protocol/wire/events.ts';

const readsToken = (condition: Rule): boolean => 'claim' in condition || 'scopes' in condition;

const dependsOnIdentity = ({ modeRules }: GovernedTool): boolean =>
  !!modeRules?.some(({ when }) =>
    listConditions(when).some((condition) => readsToken(condition) || 'signedIn' in condition),
  );

/** Chooses the notice for a visitor who asked for a hidden tool. No notice names the tool. */
export function getHiddenToolNotice(
  switches: PolicySwitches,
  tool: GovernedTool,
  visitor: RuleInput,
): NoticeCode {
  const reason = getHiddenReason(switches, tool, visitor);
  if (reason === 'paused' || reason === 'kill_switch') return 'paused';
  if (visitor.claims || reason === 'disabled' || reason === 'never') return 'unavailable';
  if (reason === 'rule_never' && !dependsOnIdentity(tool)) return 'unavailable';
  const anyUser = { claims: {}, context: visitor.context };
  return !tool.rule || canEvaluateTo(true, tool.rule, anyUser, readsToken) ? 'sign_in' : 'unavailable';
}
