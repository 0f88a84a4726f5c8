import type { JsonObject } from '../../protocol/json.ts';
import {
  DEFAULT_GOVERNANCE,
  getCallMode,
  getHiddenReason,
  type GovernedTool,
  type HiddenReason,
  type Mode,
  type ModeReason,
} from '../../protocol/policy.ts';
import type { Setup } from '../../protocol/wire/events.ts';
import type { Registry } from './registry.ts';

export type PolicyDecision =
  { decision: 'hidden'; reason: HiddenReason | 'not_allowed' } | { decision: Mode; reason: ModeReason };

/**
 * Applies the owner's `policy` to the ability `name`, with the page's current registration and context.
 * @param args The arguments of a call. A call that a mode rule denies is `hidden`.
 */
export function evaluateAbilityPolicy(
  policy: Setup['policy'],
  registry: Registry,
  name: string,
  args?: JsonObject,
): PolicyDecision {
  const action = registry.getAction(name);
  const governance = policy.abilities.find((ability) => ability.name === name) ?? DEFAULT_GOVERNANCE;
  const page = { permission: action?.permission, confirm: !!action?.confirm };
  const tool: GovernedTool = { ...governance, kind: 'ability', page };
  // The server has already evaluated every condition on claims, and whether the visitor must be signed in.
  const input = { claims: {}, context: registry.site.value.context, args: args ?? {} };
  const hiddenReason = getHiddenReason(policy, tool, input);
  if (hiddenReason) return { decision: 'hidden', reason: hiddenReason };
  const { mode, reason } = getCallMode(tool, input);
  return args && mode === 'never'
    ? { decision: 'hidden', reason: 'not_allowed' }
    : { decision: mode, reason };
}
