import type { BuiltInTool } from '../built-in-tool.ts';
import { readResultTool } from '../built-in/read-result.ts';
import { createSearchToolsTools } from '../built-in/search-tools.ts';
import type { ToolSearch } from '../search/tool-search.ts';
import type { ToolSource } from '../tool-source.ts';

export interface BuiltInToolDependencies {
  search: ToolSearch;
}

/** To add a built-in tool, implement `BuiltInTool` in `../built-in/` and add it to `tools`. */
export function createBuiltInToolSource({ search }: BuiltInToolDependencies): ToolSource<BuiltInTool> {
  const tools = [...createSearchToolsTools(search), readResultTool];
  return {
    listTools: () => tools,
    findTool: (_scope, name) => tools.find((tool) => tool.name === name),
  };
}
