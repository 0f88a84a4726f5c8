// An explicit mode, or the mode of a rule, is chosen for one permission. It must not weaken a higher permission that the tool gets later.
import { getDefaultMode, MODES, type Mode, type ModeRule, type Permission } from '../policy.ts';
import type { AbilityTool } from './ability.ts';

const PERMISSION_RANKS: Record<Permission, number> = {
  read: 0,
  sensitive: 1,
  write: 1,
  delete: 2,
  financial: 3,
  admin: 3,
};

/** Whether changing the permission from `before` to `after` raises it to one whose default is stricter than `mode`. */
export const isModeSuperseded = (mode: Mode | null, before: Permission, after: Permission): boolean =>
  mode !== null &&
  before !== after &&
  PERMISSION_RANKS[after] >= PERMISSION_RANKS[before] &&
  MODES.indexOf(mode) < MODES.indexOf(getDefaultMode(after));

export const hasSupersededRule = (
  modeRules: ModeRule[] | null | undefined,
  before: Permission,
  after: Permission,
): boolean => !!modeRules?.some(({ mode }) => isModeSuperseded(mode, before, after));

/**
 * Gives each superseded rule the default mode of `after`. Deleting the rule instead would hand its calls to the later
 * rules, or to a mode of `never`.
 */
export const raiseModeRules = (modeRules: ModeRule[], before: Permission, after: Permission): ModeRule[] =>
  modeRules.map((rule) =>
    isModeSuperseded(rule.mode, before, after) ? { ...rule, mode: getDefaultMode(after) } : rule,
  );

/** Returns `ability` without the modes that are too weak, if the page has raised the permission since they were chosen. */
export function applyPagePermission(ability: AbilityTool, pagePermission?: Permission | null): AbilityTool {
  const { modePermission: before, ...rest } = ability;
  const { permission, mode, modeRules } = ability;
  if (permission !== null || before === undefined) return ability;
  const after = pagePermission ?? 'write';
  const isModeReset = isModeSuperseded(mode, before, after);
  if (!isModeReset && !hasSupersededRule(modeRules, before, after)) return ability;
  const keepsExplicitModes = !isModeReset || !!modeRules?.length;
  return {
    ...rest,
    mode: isModeReset ? null : mode,
    ...(modeRules && { modeRules: raiseModeRules(modeRules, before, after) }),
    ...(keepsExplicitModes && { modePermission: after }),
  };
}
