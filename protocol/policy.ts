import { findMissingClaim } from './claims.ts';
import type { JsonObject } from './json.ts';
import { canEvaluateTo, evaluateRule, type Rule, type RuleInput } from './rules.ts';

export const PERMISSIONS = ['read', 'write', 'delete', 'financial', 'sensitive', 'admin'] as const;
/** From the least strict to the strictest. */
export const MODES = ['auto', 'visitor', 'staff', 'never'] as const;

export type Permission = (typeof PERMISSIONS)[number];
export type Mode = (typeof MODES)[number];
export type ToolKind = 'ability' | 'http' | 'mcp';
export type SideEffect = 'read' | 'write' | 'destructive';

export interface ModeRule {
  when: Rule;
  mode: Mode;
}

export interface Quota {
  /** With `user`, a guest counts by address. */
  scope: 'user' | 'global';
  windowMinutes: number;
  /** The argument whose values are added. Without it, calls are counted. */
  sumArgument?: string | null;
  max: number;
  onExceeded: 'staff' | 'deny';
}

/** What the owner sets for a tool of any kind. */
export interface Governance {
  enabled: boolean;
  permission: Permission | null;
  mode: Mode | null;
  rule: Rule | null;
  modeRules?: ModeRule[] | null;
  quotas?: Quota[] | null;
  /** How recent the token's `auth_time` must be when the visitor confirms. */
  maxAuthAgeSeconds?: number | null;
}

export const DEFAULT_GOVERNANCE: Governance = { enabled: true, permission: null, mode: null, rule: null };

export interface GovernedTool extends Governance {
  kind: ToolKind;
  /** The request contains the visitor's user ID or token. */
  needsUser?: boolean;
  /** The NAME of each `{{user.claims.NAME}}` in the request. */
  requiredClaims?: readonly string[];
  /** What the page declared when it registered the ability. */
  page?: { permission?: Permission | null; confirm?: boolean };
}

export interface PolicySwitches {
  killSwitch: boolean;
  paused: boolean;
}

export type HiddenReason =
  | 'paused'
  | 'kill_switch'
  | 'disabled'
  | 'never'
  | 'sign_in'
  | 'missing_claim'
  | 'rule'
  | 'rule_unknown'
  | 'rule_never';
export type ModeReason =
  | 'mode'
  | 'permission'
  | 'mode_rule'
  | 'mode_rule_unknown'
  | 'page_confirm'
  | 'step_up'
  | 'unknown_address'
  | 'over_quota';

/** What only the ledger knows about a call. */
export interface CallFacts {
  /** The strictest `onExceeded` of the quotas that the call would exceed. */
  exceededQuota?: Quota['onExceeded'];
  /** The call would send data to an address that the visitor must see first. */
  hasUnknownAddress?: boolean;
}

export interface CallInput extends RuleInput, CallFacts {
  args: JsonObject;
}

export interface CallMode {
  /** `never` denies this call. The tool may allow others. */
  mode: Mode;
  reason: ModeReason;
  /** The index in `modeRules` of the rule that set the mode. */
  ruleIndex?: number;
}

export const getPermission = (tool: GovernedTool): Permission =>
  tool.permission ?? tool.page?.permission ?? 'write';

export const getSideEffect = (permission: Permission): SideEffect =>
  permission === 'read' || permission === 'sensitive'
    ? 'read'
    : permission === 'write'
      ? 'write'
      : 'destructive';

export const getDefaultMode = (permission: Permission): Mode =>
  permission === 'read' ? 'auto' : permission === 'financial' || permission === 'admin' ? 'staff' : 'visitor';

/** The mode from the owner's settings, before mode rules and a page's `confirm` are applied. */
export const getMode = (tool: GovernedTool): Mode => tool.mode ?? getDefaultMode(getPermission(tool));

export const isStricterMode = (mode: Mode, other: Mode): boolean =>
  MODES.indexOf(mode) > MODES.indexOf(other);

/** Whether some arguments could give `visitor` a mode other than `never`. */
function canAllowCall(tool: GovernedTool, visitor: RuleInput): boolean {
  for (const { when, mode } of tool.modeRules ?? []) {
    if (mode !== 'never' && canEvaluateTo(true, when, visitor)) return true;
    if (mode === 'never' && !canEvaluateTo(false, when, visitor)) return false;
  }
  return getMode(tool) !== 'never';
}

/** Availability: returns why `tool` is hidden from `visitor`, or undefined if it is offered. */
export function getHiddenReason(
  switches: PolicySwitches,
  tool: GovernedTool,
  visitor: RuleInput,
): HiddenReason | undefined {
  if (switches.paused) return 'paused';
  if (switches.killSwitch && tool.kind === 'ability') return 'kill_switch';
  if (!tool.enabled) return 'disabled';
  if (!canAllowCall(tool, visitor)) return tool.modeRules?.length ? 'rule_never' : 'never';
  if ((tool.needsUser || tool.maxAuthAgeSeconds) && !visitor.claims) return 'sign_in';
  if (findMissingClaim(visitor.claims, tool.requiredClaims) !== undefined) return 'missing_claim';
  const ruleResult = !tool.rule || evaluateRule(tool.rule, visitor);
  if (ruleResult) return undefined;
  return ruleResult === false ? 'rule' : 'rule_unknown';
}

/** The first true rule sets the mode. An unknown rule gives the stricter of its mode and the outcome without it. */
function applyModeRules(tool: GovernedTool, call: CallInput): CallMode {
  return (tool.modeRules ?? []).reduceRight<CallMode>(
    (outcomeWithout, { when, mode }, ruleIndex) => {
      const result = evaluateRule(when, call);
      if (result) return { mode, reason: 'mode_rule', ruleIndex };
      return result === undefined && isStricterMode(mode, outcomeWithout.mode)
        ? { mode, reason: 'mode_rule_unknown', ruleIndex }
        : outcomeWithout;
    },
    { mode: getMode(tool), reason: tool.mode ? 'mode' : 'permission' },
  );
}

/** Decides who must approve one call of an offered tool. After the mode rules, each input can only make it stricter. */
export function getCallMode(tool: GovernedTool, call: CallInput): CallMode {
  const outcome = applyModeRules(tool, call);
  const quotaMode = call.exceededQuota === 'deny' ? 'never' : call.exceededQuota;
  if (quotaMode && isStricterMode(quotaMode, outcome.mode)) return { mode: quotaMode, reason: 'over_quota' };
  if (outcome.mode !== 'auto') return outcome;
  if (call.hasUnknownAddress) return { mode: 'visitor', reason: 'unknown_address' };
  if (tool.maxAuthAgeSeconds) return { mode: 'visitor', reason: 'step_up' };
  return tool.page?.confirm ? { mode: 'visitor', reason: 'page_confirm' } : outcome;
}
