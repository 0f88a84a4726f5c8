import type { JsonObject } from '../../../protocol/json.ts';
import type { AbilityTool } from '../../../protocol/tools/ability.ts';
import type { Setup } from '../../../protocol/wire/events.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { ALWAYS_FALSE, narrowModeRules, narrowRule } from './narrow-rule.ts';

type NamedAbility = AbilityTool & { name: string };

const governedAbilitiesCache = new WeakMap<Snapshot, NamedAbility[]>();

const isGoverned = ({ enabled, permission, mode, rule, modeRules, maxAuthAgeSeconds }: AbilityTool) =>
  !enabled || permission || mode || rule || modeRules?.length || maxAuthAgeSeconds;

/** Lists the abilities whose governance differs from the default in a way that the page can enforce. */
function listGovernedAbilities(snapshot: Snapshot): NamedAbility[] {
  return governedAbilitiesCache.getOrInsertComputed(snapshot, () =>
    [...snapshot.tools].flatMap(([name, tool]) =>
      tool.kind === 'ability' && isGoverned(tool) ? { ...tool, name } : [],
    ),
  );
}

function toPageGovernance(
  { name, enabled, permission, mode, rule, modeRules, maxAuthAgeSeconds }: NamedAbility,
  claims: JsonObject | null,
): Setup['policy']['abilities'][number] {
  return {
    name,
    enabled,
    permission,
    mode,
    // The page does not know whether the visitor is signed in.
    rule: maxAuthAgeSeconds && !claims ? ALWAYS_FALSE : rule && narrowRule(rule, claims),
    modeRules: modeRules ? narrowModeRules(modeRules, claims) : undefined,
    maxAuthAgeSeconds: maxAuthAgeSeconds ?? undefined,
  };
}

/** Builds the `setup` event: the assistant's settings, and the policy that the visitor's page enforces locally. */
export function buildSetupEvent(
  snapshot: Snapshot,
  claims: JsonObject | null,
  isModelAvailable: boolean,
): Setup {
  const { assistant, webMcp, killSwitch, paused } = snapshot.settings;
  const { name, greeting, suggestions } = assistant;
  const abilities = listGovernedAbilities(snapshot).map((ability) => toPageGovernance(ability, claims));
  return {
    type: 'setup',
    assistant: { name, greeting, suggestions, ai: isModelAvailable, webMcp },
    policy: { killSwitch, paused, abilities },
  };
}
