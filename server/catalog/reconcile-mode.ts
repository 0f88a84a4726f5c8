import { getPermission, type Permission } from '../../protocol/policy.ts';
import { isModeSuperseded, raiseModeRules } from '../../protocol/tools/explicit-mode.ts';
import type { Tool } from '../../protocol/tools/tool.ts';

interface ModeChange {
  /** The tool before the change, if it exists. */
  before: Tool | undefined;
  /** Whether the caller chose `mode` in this change, rather than carrying over the stored one. */
  isModeChosen: boolean;
  /** The same for `modeRules`. */
  areRulesChosen?: boolean;
  /** What a page last registered, for an ability. */
  page?: { permission: Permission | null };
}

/** Replaces carried-over modes that are too weak for a raised permission, and maintains an ability's `modePermission`. */
export function reconcileMode(tool: Tool, { before, isModeChosen, areRulesChosen, page }: ModeChange): Tool {
  const permission = getPermission({ ...tool, page });
  const previousPermission = before ? getPermission({ ...before, page }) : permission;
  const isDropped = !isModeChosen && isModeSuperseded(tool.mode, previousPermission, permission);
  const modes = {
    mode: isDropped ? null : tool.mode,
    ...(tool.modeRules &&
      !areRulesChosen && { modeRules: raiseModeRules(tool.modeRules, previousPermission, permission) }),
  };
  if (tool.kind !== 'ability') return { ...tool, ...modes };

  const { modePermission: storedPermission, ...ability } = tool;
  const isChosen = isModeChosen || areRulesChosen || !storedPermission;
  const modePermission = page && isChosen ? permission : storedPermission;
  const followsPage = (modes.mode !== null || !!tool.modeRules?.length) && tool.permission === null;
  return { ...ability, ...modes, ...(followsPage && modePermission && { modePermission }) };
}
