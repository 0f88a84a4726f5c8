// Finds the OpenAPI import or MCP server that a tool belongs to.
import type { McpServer } from '../../protocol/admin/mcp-servers.ts';
import type { ImportedApi } from '../../protocol/admin/openapi.ts';
import type { SourceSettings } from '../../protocol/tools/source-settings.ts';
import type { Tool } from '../../protocol/tools/tool.ts';
import type { Snapshot } from './snapshot.ts';

export interface ImportSource {
  collection: 'apis' | 'mcpServers';
  name: string;
  record: ImportedApi | McpServer;
}

type Sources = Pick<Snapshot, ImportSource['collection']>;

export const hasSourceSettings = ({ rule, headers, boundArguments }: SourceSettings): boolean =>
  !!rule || Object.keys({ ...headers, ...boundArguments }).length > 0;

function findImportSource(snapshot: Sources, toolName: string, tool: Tool): ImportSource | undefined {
  if (tool.kind === 'ability') return undefined;
  const collection = tool.kind === 'mcp' ? 'mcpServers' : 'apis';
  const record = tool.source === null ? undefined : snapshot[collection].get(tool.source);
  if (record) return { collection, name: tool.source!, record };
  if (tool.kind === 'mcp') return undefined;
  // A PUT that omits `source` clears it, while the import still lists the tool.
  for (const [name, api] of snapshot.apis)
    if (Object.hasOwn(api.tools, toolName)) return { collection, name, record: api };
  return undefined;
}

/**
 * Returns the source of `tool`, if that has a rule, headers or bound arguments. An HTTP tool belongs only to an import,
 * and an MCP tool only to an MCP server, so the two may have the same name.
 */
export function findGoverningSource(
  snapshot: Sources,
  toolName: string,
  tool: Tool,
): ImportSource | undefined {
  const source = findImportSource(snapshot, toolName, tool);
  return source && hasSourceSettings(source.record) ? source : undefined;
}
