import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { DefinitionSource } from './definition-source.ts';
import { packAll, type Capacity, type LevelGetter } from './tool-packer.ts';

interface FixedToolsInput {
  source: DefinitionSource;
  capacity: Capacity;
  abilities: ResolvedTool[];
  pinnedTools: ResolvedTool[];
  /** The tool that the model loaded last. It must fit too, or loading would have no effect. */
  newestLoadedTools: ResolvedTool[];
  getLevel: LevelGetter;
}

export interface FixedTools {
  fixedTools: ResolvedTool[];
  overflowTools: ResolvedTool[];
}

/**
 * Every request has the abilities and the pinned tools, if they fit. Otherwise only a group that takes at most half of
 * the capacity is fixed. The others overflow: they are sent as far as they fit, after the loaded tools and best matches.
 */
export function findFixedTools(input: FixedToolsInput): FixedTools {
  const { source, capacity, abilities, pinnedTools, newestLoadedTools, getLevel } = input;
  const allTools = [...pinnedTools, ...abilities];
  if (packAll(source, capacity, [...new Set([...newestLoadedTools, ...allTools])], getLevel))
    return { fixedTools: allTools, overflowTools: [] };

  const halfCapacity = { length: capacity.length / 2, count: capacity.count / 2 };
  const result: FixedTools = { fixedTools: [], overflowTools: [] };
  for (const tools of [abilities, pinnedTools]) {
    const key = packAll(source, halfCapacity, tools, getLevel) ? 'fixedTools' : 'overflowTools';
    result[key] = result[key].concat(tools);
  }
  return result;
}
