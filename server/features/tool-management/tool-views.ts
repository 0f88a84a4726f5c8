import type { ToolView } from '../../../protocol/admin/tools.ts';
import { findCredentials, maskRecord } from '../../../tool-runtime/credentials/records.ts';
import { getMode, getPermission, getSideEffect, type GovernedTool } from '../../../protocol/policy.ts';
import { AbilityTool } from '../../../protocol/tools/ability.ts';
import { applyPagePermission } from '../../../protocol/tools/explicit-mode.ts';
import type { Tool } from '../../../protocol/tools/tool.ts';
import { createNotFoundError } from '../../platform/errors.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { DiscoveredAbility } from '../../tools/discovery/discovery-log.ts';
import { getRecordVersion, type Snapshot } from '../../catalog/snapshot.ts';
import { describeInheritedSettings } from './inherited-settings.ts';

/** The abilities that pages have registered, by name. */
export type DiscoveredAbilities = ReadonlyMap<string, DiscoveredAbility>;

/** The tools as the owner sees them: the catalog's records, and the discovered abilities. */
export interface ToolViews {
  /** The stored record, or a default one for an ability that is discovered but undeclared. */
  findRecord(name: string): Tool | undefined;
  /** As `findRecord`, but throws a 404 `ApiError` if there is none. */
  getRecord(name: string): Tool;
  /** Masks the credentials of `tool`, and adds its derived fields. */
  toView(name: string, tool: Tool): ToolView;
  /** The view of every tool, unsorted. */
  listViews(): ToolView[];
}

const UNDECLARED_ABILITY = AbilityTool.parse({ kind: 'ability', declared: false });

const maskedTools = new WeakMap<Tool, Tool & Pick<ToolView, 'credentialFields'>>();

/** Cached by record, since a list builds the view of every tool. */
function maskTool(tool: Tool) {
  const masked = maskedTools.get(tool) ?? {
    ...maskRecord('tools', tool),
    credentialFields: [...new Set(findCredentials('tools', tool).map(({ field }) => field))],
  };
  maskedTools.set(tool, masked);
  return masked;
}

export function createToolViews(
  toolResolver: ToolResolver,
  snapshot: Snapshot,
  discoveredAbilities: DiscoveredAbilities,
): ToolViews {
  function findRecord(name: string): Tool | undefined {
    const tool = snapshot.tools.get(name);
    const discovered = discoveredAbilities.get(name);
    if (!discovered) return tool;
    return tool?.kind === 'ability'
      ? applyPagePermission(tool, discovered.permission)
      : (tool ?? UNDECLARED_ABILITY);
  }

  function getRecord(name: string): Tool {
    const tool = findRecord(name);
    if (!tool) throw createNotFoundError('Tool', name);
    return tool;
  }

  function toView(name: string, tool: Tool): ToolView {
    const discovered = tool.kind === 'ability' ? discoveredAbilities.get(name) : undefined;
    const resolved =
      tool.kind === 'ability' ? undefined : toolResolver.resolveRemoteTool(snapshot, name, tool);
    const governed: GovernedTool = resolved ?? { ...tool, page: discovered };
    return {
      name,
      ...maskTool(tool),
      ...(resolved && { runsOn: resolved.runsOn }),
      version: snapshot.tools.has(name) ? getRecordVersion(snapshot, 'tools', name) : 0,
      effectiveMode: getMode(governed),
      sideEffect: getSideEffect(getPermission(governed)),
      needsUser: !!governed.needsUser,
      requiredClaims: governed.requiredClaims ?? [],
      inherited: describeInheritedSettings(snapshot, name, tool, resolved),
      unusedParameters: resolved?.unusedParameters ?? [],
      seen: discovered ?? null,
    } as ToolView;
  }

  function listViews(): ToolView[] {
    const names = new Set([...snapshot.tools.keys(), ...discoveredAbilities.keys()]);
    return [...names].map((name) => toView(name, getRecord(name)));
  }

  return { findRecord, getRecord, toView, listViews };
}

/** Empties the schema and request fields of `tool`, which a list does not display. */
export function toBriefView(tool: ToolView): ToolView {
  if (tool.kind === 'ability') return tool;
  if (tool.kind === 'mcp') return { ...tool, inputSchema: {}, suggestedOutput: undefined };
  return {
    ...tool,
    parameters: [],
    inputSchema: null,
    suggestedOutput: undefined,
    request: { ...tool.request, headers: {}, query: {}, body: null },
  };
}
