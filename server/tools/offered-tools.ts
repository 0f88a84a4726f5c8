// Applies policy to a catalog once for each distinct outcome, and not once for each request.
import { LRUCache } from 'lru-cache';
import { DEFAULT_GOVERNANCE, getHiddenReason, getMode, type GovernedTool } from '../../protocol/policy.ts';
import type { RuleInput } from '../../protocol/rules.ts';
import type { Snapshot } from '../catalog/snapshot.ts';
import type { ResolvedTool } from './resolved-tool.ts';

interface OutcomeCache {
  /** One for each distinct condition on the visitor. Visitors for whom these agree are offered the same tools. */
  conditions: GovernedTool[];
  toolsByOutcome: LRUCache<string, ResolvedTool[]>;
}

const MAX_CACHED_OUTCOMES = 16;

const caches = new WeakMap<ResolvedTool[], OutcomeCache>();

export function isOffered(snapshot: Snapshot, tool: GovernedTool, visitor: RuleInput): boolean {
  return !getHiddenReason(snapshot.settings, tool, visitor);
}

function createCache(tools: ResolvedTool[]): OutcomeCache {
  const conditions = new Map<string, GovernedTool>();
  for (const tool of tools) {
    const { kind, rule, requiredClaims } = tool;
    const needsUser = tool.needsUser || !!tool.maxAuthAgeSeconds;
    const modes = tool.modeRules?.length ? { mode: getMode(tool), modeRules: tool.modeRules } : undefined;
    if (rule || needsUser || modes)
      conditions.set(JSON.stringify([rule, needsUser, requiredClaims, modes]), {
        ...DEFAULT_GOVERNANCE,
        kind,
        rule,
        needsUser,
        requiredClaims,
        ...modes,
      });
  }
  return { conditions: [...conditions.values()], toolsByOutcome: new LRUCache({ max: MAX_CACHED_OUTCOMES }) };
}

/** Filters `catalogTools`, which must be the list of `snapshot` alone. An equal outcome gives the same array. */
export function filterOfferedTools(
  snapshot: Snapshot,
  catalogTools: ResolvedTool[],
  visitor: RuleInput,
): ResolvedTool[] {
  const { conditions, toolsByOutcome } = caches.getOrInsertComputed(catalogTools, createCache);
  const outcome = conditions.map((condition) => Number(isOffered(snapshot, condition, visitor))).join('');
  let offeredTools = toolsByOutcome.get(outcome);
  if (!offeredTools) {
    offeredTools = catalogTools.filter((tool) => isOffered(snapshot, tool, visitor));
    toolsByOutcome.set(outcome, offeredTools);
  }
  return offeredTools;
}
