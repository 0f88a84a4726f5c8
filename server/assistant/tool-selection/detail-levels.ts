import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { DefinitionSource } from './definition-source.ts';
import type { DetailLevel } from './definitions.ts';
import { packAll, ToolPacker } from './tool-packer.ts';

interface DetailLevelInput {
  source: DefinitionSource;
  budget: number;
  abilities: ResolvedTool[];
  pinnedTools: ResolvedTool[];
  /** The tools that the model loaded by name, newest first. */
  requestedTools: ResolvedTool[];
}

const MAX_FULL_ABILITIES_SHARE = 0.5;
const MAX_FULL_PINNED_SHARE = 0.25;
/** Beyond it, the oldest requested tools become tight again, which comes before unloading any. */
const MAX_REQUESTED_SHARE = 0.6;

/**
 * Returns the tools that keep their whole text in a request that is short of space. An owner wrote the descriptions of
 * abilities and pinned tools for the model, so each of those groups stays in full while it is small.
 */
export function findFullLevels(input: DetailLevelInput): Map<ResolvedTool, DetailLevel> {
  const { source, budget, abilities, pinnedTools, requestedTools } = input;
  const getCapacity = (share: number) => ({ length: share * budget, count: Infinity });
  const levels = new Map<ResolvedTool, DetailLevel>();

  const requested = new ToolPacker(source, getCapacity(MAX_REQUESTED_SHARE));
  requested.addAll(requestedTools, () => 'requested');
  for (const tool of requested.definitions.keys()) levels.set(tool, 'requested');

  for (const [tools, share] of [
    [abilities, MAX_FULL_ABILITIES_SHARE],
    [pinnedTools, MAX_FULL_PINNED_SHARE],
  ] as const)
    if (packAll(source, getCapacity(share), tools, () => 'full'))
      for (const tool of tools) levels.set(tool, 'full');
  return levels;
}
