import type { z } from 'zod';
import { ToolQuery, ToolView } from '../../../protocol/admin/tools.ts';

/** The name of the OpenAPI import or MCP server that `tool` came from, or null. */
export const getImportSource = (tool: ToolView): string | null =>
  tool.kind === 'ability' ? null : tool.source;

/** Creates the predicate for a tool list query. Every word of `q` must occur, in any case. */
export function createToolFilter({
  q = '',
  kind,
  source,
  sideEffect,
  mode,
  enabled,
}: z.infer<typeof ToolQuery>): (tool: ToolView) => boolean {
  const searchWords = q.toLowerCase().split(/\s+/).filter(Boolean);
  const matchesSearchWords = (tool: ToolView) => {
    const text =
      `${tool.name} ${tool.title} ${tool.description} ${getImportSource(tool) ?? tool.seen?.description ?? ''}`.toLowerCase();
    return searchWords.every((word) => text.includes(word));
  };
  return (tool) =>
    (!kind || (kind === 'capability' ? tool.kind !== 'ability' : tool.kind === kind)) &&
    (source === undefined || (getImportSource(tool) ?? '') === source) &&
    (!sideEffect || tool.sideEffect === sideEffect) &&
    (!mode || tool.effectiveMode === mode) &&
    (enabled === undefined || tool.enabled === enabled) &&
    (!searchWords.length || matchesSearchWords(tool));
}
