// What follows for an imported tool when its MCP server changes or removes it.
import type { JsonObject } from '../json.ts';
import { getPermission, getSideEffect, type Permission, type SideEffect } from '../policy.ts';
import type { McpAnnotations, McpTool } from './mcp.ts';
import type { Tool } from './tool.ts';

const SIDE_EFFECT_RANKS: Record<SideEffect, number> = { read: 0, write: 1, destructive: 2 };

export const hasGreaterSideEffect = (permission: Permission, other: Permission): boolean =>
  SIDE_EFFECT_RANKS[getSideEffect(permission)] > SIDE_EFFECT_RANKS[getSideEffect(other)];

/** Applies MCP's defaults, and omits the hints that have no meaning for a read-only tool. */
export function resolveAnnotations(annotations: McpAnnotations = {}): McpAnnotations {
  const {
    readOnlyHint = false,
    destructiveHint = true,
    idempotentHint = false,
    openWorldHint = true,
  } = annotations;
  return { readOnlyHint, ...(!readOnlyHint && { destructiveHint, idempotentHint }), openWorldHint };
}

export function inferPermission(annotations?: McpAnnotations): Permission {
  const { readOnlyHint, destructiveHint } = resolveAnnotations(annotations);
  if (readOnlyHint) return 'read';
  return destructiveHint ? 'delete' : 'write';
}

/**
 * The permission of `tool` once its change is accepted. It is never lowered, and is raised only if the annotations
 * now declare a greater side effect, so the owner's choice survives any other change.
 */
export function getAcceptedPermission(tool: McpTool): Permission {
  const permission = getPermission(tool);
  if (!tool.change?.annotations) return permission;
  const suggested = inferPermission(tool.change.annotations);
  const previous = tool.annotations ? inferPermission(tool.annotations) : permission;
  return hasGreaterSideEffect(suggested, previous) && hasGreaterSideEffect(suggested, permission)
    ? suggested
    : permission;
}

/** The `enabled` that `tool` would have if its server had not changed or removed it. */
export const getRestoredEnabled = ({ change, removed, wasChanged, enabled }: McpTool): boolean =>
  (change ?? removed)?.wasEnabled ?? wasChanged ?? enabled;

/** A view or an export of a tool that its server disabled also says `enabled: false`, which is not the owner's choice. */
export const isDisabledByOwner = ({ enabled, change, removed, wasChanged }: JsonObject): boolean =>
  enabled === false && !change && !removed && !wasChanged;

/** For an owner who disables a tool that its server's change or removal has disabled already: it then stays off. */
export function keepDisabled(tool: Tool): Tool {
  if (tool.kind !== 'mcp') return tool;
  const { wasChanged: _wasChanged, ...fields } = tool;
  return {
    ...fields,
    change: tool.change && { ...tool.change, wasEnabled: false },
    ...(tool.removed && { removed: { wasEnabled: false } }),
  };
}
