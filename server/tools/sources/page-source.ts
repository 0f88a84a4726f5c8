import { ABILITY_TIMEOUT_MS } from '../../../protocol/limits.ts';
import { DEFAULT_GOVERNANCE } from '../../../protocol/policy.ts';
import { applyPagePermission } from '../../../protocol/tools/explicit-mode.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import type { PageAbility } from '../../../protocol/wire/commands.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { computeDigest } from '../../platform/digest.ts';
import { compareByName, type ResolvedTool } from '../resolved-tool.ts';
import type { PageToolSource } from '../tool-source.ts';
import { pickGovernance } from './governance.ts';

const EMPTY_INPUT_SCHEMA = { type: 'object', properties: {} };

function resolveAbility(snapshot: Snapshot, ability: PageAbility): ResolvedTool | undefined {
  const { name, description, inputSchema = EMPTY_INPUT_SCHEMA } = ability;
  const record = snapshot.tools.get(name);
  if (record && record.kind !== 'ability') return undefined;
  return {
    kind: 'ability',
    ...pickGovernance(record ? applyPagePermission(record, ability.permission) : DEFAULT_GOVERNANCE),
    page: { permission: ability.permission, confirm: ability.confirm },
    name,
    title: getToolLabel({ name, title: ability.title || record?.title }),
    description,
    inputSchema,
    isPinned: !!record?.pinned,
    tags: [],
    runsOn: 'page',
    maxDurationMs: Math.ceil(ability.timeoutMs ?? ABILITY_TIMEOUT_MS),
    hasPagePreview: ability.preview,
    isUndoable: !!ability.undo,
    isIdempotent: false,
    forwardsToken: false,
    getFingerprint: () => computeDigest(JSON.stringify([description, inputSchema])),
  };
}

/** If a page registers a name more than once, the last registration wins. */
export const pageToolSource: PageToolSource = {
  resolveAbility,

  listTools({ snapshot, page }) {
    const abilityByName = new Map(page?.abilities.map((ability) => [ability.name, ability]));
    return [...abilityByName.values()]
      .flatMap((ability) => resolveAbility(snapshot, ability) ?? [])
      .sort(compareByName);
  },

  findTool({ snapshot, page }, name) {
    const ability = page?.abilities.findLast((candidate) => candidate.name === name);
    return ability && resolveAbility(snapshot, ability);
  },
};
