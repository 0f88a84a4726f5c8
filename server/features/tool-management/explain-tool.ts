// Explains policy to the owner, in View as and in the widget's debug panel.
import type { Explanation } from '../../../protocol/admin/tools.ts';
import { findMissingClaim } from '../../../protocol/claims.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import {
  getHiddenReason,
  type CallFacts,
  type GovernedTool,
  type PolicySwitches,
} from '../../../protocol/policy.ts';
import { REASON_MESSAGES } from '../../../protocol/reasons.ts';
import { readsArguments, type RuleInput } from '../../../protocol/rules.ts';
import { evaluateCallMode, parsePolicyArguments } from '../../conversations/calls/call-mode.ts';
import { findExceededQuota, sumAmounts } from '../../conversations/quotas/amounts.ts';

type ExplainedTool = GovernedTool & { inputSchema?: JsonObject };

/** Evaluates the quotas of `tool` as if no earlier call counted against them. */
function getQuotaFacts({ quotas, inputSchema }: ExplainedTool, argsJson: string | undefined): CallFacts {
  if (!quotas?.length || argsJson === undefined) return {};
  const usages = quotas.map((quota) => ({ quota, used: sumAmounts([]) }));
  return {
    exceededQuota: findExceededQuota(usages, parsePolicyArguments(argsJson, inputSchema))?.onExceeded,
  };
}

/** Without `argsJson`, the quotas and the mode rules that read an argument are skipped. */
export function explainTool(
  switches: PolicySwitches,
  tool: ExplainedTool,
  visitor: RuleInput,
  argsJson?: string,
): Omit<Explanation, 'name' | 'title' | 'kind'> {
  const hiddenReason = getHiddenReason(switches, tool, visitor);
  if (hiddenReason)
    return {
      decision: 'hidden',
      reason: hiddenReason,
      message:
        hiddenReason === 'missing_claim'
          ? `${REASON_MESSAGES[hiddenReason]} The claim is "${findMissingClaim(visitor.claims, tool.requiredClaims)}".`
          : REASON_MESSAGES[hiddenReason],
      ruleIndex: null,
      dependsOnArguments: false,
    };

  const allRules = tool.modeRules ?? [];
  const modeRules = argsJson ? allRules : allRules.filter(({ when }) => !readsArguments(when));
  const facts = getQuotaFacts(tool, argsJson);
  const { mode, reason, ruleIndex } = evaluateCallMode(
    { ...tool, modeRules },
    visitor,
    argsJson ?? '{}',
    facts,
  );
  const matchedRule = ruleIndex === undefined ? undefined : modeRules[ruleIndex];
  return {
    decision: mode,
    reason,
    message: REASON_MESSAGES[reason],
    ruleIndex: matchedRule ? allRules.indexOf(matchedRule) : null,
    dependsOnArguments: allRules.some(({ when }) => readsArguments(when)),
  };
}
