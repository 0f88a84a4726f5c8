// Compares the tools that an MCP server lists with those in the catalog.
import type { McpServer, OfferedTool } from '../../../protocol/admin/mcp-servers.ts';
import { MAX_DESCRIPTION_LENGTH, MAX_SCHEMA_LENGTH } from '../../../protocol/limits.ts';
import { isObject } from '../../../protocol/json.ts';
import { getPermission } from '../../../protocol/policy.ts';
import { getAcceptedPermission, inferPermission } from '../../../protocol/tools/mcp-changes.ts';
import { McpTool } from '../../../protocol/tools/mcp.ts';
import type { Tool } from '../../../protocol/tools/tool.ts';
import type { Draft } from '../../catalog/draft.ts';
import { buildImportedName } from '../../catalog/imported-name.ts';
import { reconcileMode } from '../../catalog/reconcile-mode.ts';
import { saveTool } from '../../tools/save-tool.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { computeHexDigest } from '../../platform/digest.ts';
import type { RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { findInputSchemaProblem } from '../../tools/executors/remote.ts';
import { createConflictError, createNotFoundError, createFieldError } from '../../platform/errors.ts';
import { suggestOutput } from '../output-suggestion/suggest-output.ts';
import type { ListedTool } from './listed-tool.ts';
import { isSameDefinition } from './refresh.ts';
import { getMcpRoute, getMcpServerTools } from './save.ts';

/** The reason why the tool cannot be imported, or null. */
function findImportProblem({ inputSchema, execution }: ListedTool): string | null {
  if (execution?.taskSupport === 'required')
    return 'It runs only as an MCP task, which Syncanix does not support.';
  if (JSON.stringify(inputSchema).length > MAX_SCHEMA_LENGTH)
    return `Its schema is longer than ${MAX_SCHEMA_LENGTH} characters.`;
  const problem = findInputSchemaProblem(inputSchema);
  return problem ? `Its schema can’t be used: ${problem}` : null;
}

/** Describes each listed tool, with its import state in `snapshot`. */
export function describeOfferedTools(
  snapshot: Snapshot,
  serverName: string,
  tools: ListedTool[],
): OfferedTool[] {
  const imported = new Map(
    getMcpServerTools(snapshot, serverName).map((entry) => [entry[1].remoteName, entry]),
  );
  return tools.map((tool) => {
    const [importedAs = null, record] = imported.get(tool.name) ?? [];
    const { title: annotatedTitle, ...annotations } = tool.annotations ?? {};
    const definition = {
      description: (tool.description ?? '').slice(0, MAX_DESCRIPTION_LENGTH),
      inputSchema: tool.inputSchema,
      annotations,
    };
    return {
      name: tool.name,
      title: (tool.title ?? annotatedTitle ?? '').slice(0, 200),
      ...definition,
      suggestedOutput: isObject(tool.outputSchema) ? suggestOutput(tool.outputSchema) : undefined,
      permission: inferPermission(annotations),
      importedAs,
      changed: !!record && (!!record.change || !isSameDefinition(record, definition)),
      problem: tool.problem ?? findImportProblem(tool),
    };
  });
}

/** Appends a digest of `remoteName` if the name exceeds 128 characters or another tool of this server has it. */
function chooseToolName(snapshot: Snapshot, serverName: string, remoteName: string): string {
  const preferredName = buildImportedName(serverName, remoteName);
  const existingTool = snapshot.tools.get(preferredName);
  if (existingTool && !(existingTool.kind === 'mcp' && existingTool.source === serverName))
    throw createConflictError(
      `"${remoteName}" would be named "${preferredName}", which is another tool’s name. Delete that tool, or give this MCP server another name.`,
    );
  return existingTool || preferredName.length > 128
    ? `${preferredName.slice(0, 119)}_${computeHexDigest(remoteName, 8)}`
    : preferredName;
}

/** Adds `offeredTool` to `draft`, and returns its name in the catalog. */
export function importMcpTool(
  draft: Draft,
  executors: RemoteExecutors,
  source: string,
  server: McpServer,
  offeredTool: OfferedTool,
): string {
  if (offeredTool.problem)
    throw createFieldError('tools', `"${offeredTool.name}" can’t be imported. ${offeredTool.problem}`);
  const {
    name: remoteName,
    title,
    description,
    inputSchema,
    annotations,
    suggestedOutput,
    permission,
  } = offeredTool;
  const name = chooseToolName(draft.current, source, remoteName);
  const tool = {
    kind: 'mcp',
    ...getMcpRoute(server),
    source,
    remoteName,
    title,
    description,
    inputSchema,
    annotations,
    ...(suggestedOutput && { suggestedOutput }),
    permission,
  };
  saveTool(draft, executors, name, McpTool.parse(tool));
  return name;
}

/** Adopts the pending definition of the MCP tool `name`, with the permission that it implies, and restores `enabled`. */
export function acceptToolChange(
  draft: Draft,
  executors: RemoteExecutors,
  name: string,
  expectedVersion: unknown,
): Tool {
  const tool = draft.current.tools.get(name);
  if (!tool) throw createNotFoundError('Tool', name);
  if (tool.kind !== 'mcp' || !tool.change) throw createConflictError(`"${name}" has no change to accept.`);
  draft.expectVersion('tools', name, expectedVersion);
  const { wasEnabled: enabled, problem, ...definition } = tool.change;
  if (problem) throw createConflictError(`The change to "${name}" can’t be accepted. ${problem}`);
  const permission = getAcceptedPermission(tool);
  const accepted = reconcileMode(
    {
      ...tool,
      ...definition,
      ...(permission !== getPermission(tool) && { permission }),
      enabled,
      change: null,
    },
    { before: tool, isModeChosen: false },
  );
  saveTool(draft, executors, name, accepted);
  return accepted;
}
