// Updates the imported tools from their server's listing.
import { isDeepStrictEqual } from 'node:util';
import type { McpChanges, OfferedTool } from '../../../protocol/admin/mcp-servers.ts';
import { getPermission } from '../../../protocol/policy.ts';
import {
  getRestoredEnabled,
  hasGreaterSideEffect,
  resolveAnnotations,
} from '../../../protocol/tools/mcp-changes.ts';
import type { McpTool } from '../../../protocol/tools/mcp.ts';
import type { Draft } from '../../catalog/draft.ts';
import { getRecordVersion } from '../../catalog/snapshot.ts';
import { getMcpServerTools } from './save.ts';

export interface RefreshInput {
  serverName: string;
  offeredTools: OfferedTool[];
  /** If false, a tool that `offeredTools` lacks is left unchanged. */
  isComplete: boolean;
  /** The catalog's version when the listing was requested. A tool that was saved later is left unchanged. */
  catalogVersion: number;
  /** The tools without recorded annotations whose permission the owner has edited. */
  namesWithChosenPermission: ReadonlySet<string>;
}

type Definition = Pick<McpTool, 'description' | 'inputSchema' | 'annotations'>;

/** The annotations of `accepted` are not compared if none are recorded. */
export const isSameDefinition = (accepted: Definition, offered: Definition): boolean =>
  accepted.description === offered.description &&
  isDeepStrictEqual(accepted.inputSchema, offered.inputSchema) &&
  (!accepted.annotations ||
    isDeepStrictEqual(resolveAnnotations(accepted.annotations), resolveAnnotations(offered.annotations)));

/** Whether the server explicitly declares a greater side effect than the permission of `tool` implies. */
function contradictsPermission(tool: McpTool, { annotations, permission }: OfferedTool): boolean {
  const isExplicit = (annotations.readOnlyHint ?? annotations.destructiveHint) !== undefined;
  return isExplicit && hasGreaterSideEffect(permission, getPermission(tool));
}

/** A changed tool is disabled and keeps its accepted definition, so no new text reaches the model before a review. */
function refreshTool(tool: McpTool, offered: OfferedTool | undefined, isPermissionChosen: boolean): McpTool {
  const wasEnabled = getRestoredEnabled(tool);
  const { removed: _removed, wasChanged, ...fields } = tool;
  // A server must not be able to end a review by withdrawing its change.
  const pendingReview =
    wasEnabled && !tool.enabled && (tool.change || wasChanged) && ({ wasChanged: true } as const);
  if (!offered) return { ...fields, ...pendingReview, enabled: false, change: null, removed: { wasEnabled } };

  const { description, inputSchema, annotations, problem, suggestedOutput } = offered;
  const { suggestedOutput: _suggestedOutput, ...keptFields } = fields;
  const listedTool = { ...keptFields, ...(suggestedOutput && { suggestedOutput }) };
  // Release 0.1.0 recorded no annotations. Unless the owner edited the permission, it shows what they were.
  const hasOutdatedPermission =
    !tool.annotations && !isPermissionChosen && contradictsPermission(tool, offered);
  if (!hasOutdatedPermission && !problem) listedTool.annotations ??= annotations;
  if (!hasOutdatedPermission && isSameDefinition(tool, offered))
    return { ...listedTool, ...pendingReview, enabled: wasEnabled && !pendingReview, change: null };
  const change = { description, inputSchema, annotations, wasEnabled, ...(problem && { problem }) };
  return { ...listedTool, enabled: false, change };
}

export function refreshImportedTools(
  draft: Draft,
  input: RefreshInput,
): Omit<McpChanges, 'added' | 'warnings'> {
  const [changed, removed, restored]: [string[], string[], string[]] = [[], [], []];
  const offeredByName = new Map(input.offeredTools.map((offeredTool) => [offeredTool.name, offeredTool]));
  for (const [name, tool] of getMcpServerTools(draft.current, input.serverName)) {
    const offeredTool = offeredByName.get(tool.remoteName);
    if (!offeredTool && !input.isComplete) continue;
    if (getRecordVersion(draft.base, 'tools', name) > input.catalogVersion) continue;
    const refreshedTool = refreshTool(tool, offeredTool, input.namesWithChosenPermission.has(name));
    draft.put('tools', name, refreshedTool);
    if (refreshedTool.change) changed.push(name);
    else if (refreshedTool.removed) removed.push(name);
    else if (tool.change || tool.removed) restored.push(name);
  }
  return { changed, removed, ...(restored.length > 0 && { restored }) };
}
