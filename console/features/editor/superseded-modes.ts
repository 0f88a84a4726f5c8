// A mode is chosen for one permission. These keep a draft from weakening a permission that was raised afterwards.
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { getDefaultMode, type Mode, type Permission } from '../../../protocol/policy.ts';
import { isModeSuperseded } from '../../../protocol/tools/explicit-mode.ts';
import type { Draft } from '../../forms/draft.ts';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { isSameJson } from '../../ui/json.ts';
import { MODE_LABELS } from '../../ui/labels.ts';
import type { ModeRuleRow } from '../call-policy/mode-rule-rows.ts';
import type { PermissionChoice } from '../tools/policy-fields.tsx';
import type { ToolFormValues } from './form-values.ts';

export const resolvePermission = (choice: PermissionChoice, tool?: ToolView): Permission =>
  choice || (tool?.seen?.permission ?? 'write');

/** Sets the draft's mode rules, and records the `permission` that they were chosen for. */
export function setModeRules(
  { savedValues, setValues }: Draft<ToolFormValues>,
  modeRules: ModeRuleRow[],
  permission: Permission,
): void {
  setValues({ modeRules, rulesPermission: isSameJson(modeRules, savedValues.modeRules) ? '' : permission });
}

async function confirmSupersededMode(
  modes: Mode[],
  chosenPermission: PermissionChoice,
  permission: Permission,
): Promise<void> {
  const mode =
    chosenPermission && modes.find((candidate) => isModeSuperseded(candidate, chosenPermission, permission));
  if (!mode) return;
  const isConfirmed = await requestConfirmation({
    title: `Keep “${MODE_LABELS[mode]}”?`,
    body: `The permission changed from ${chosenPermission} to ${permission} after you chose it. The default is now “${MODE_LABELS[getDefaultMode(permission)]}”.`,
    confirmLabel: 'Save anyway',
    isDanger: true,
  });
  if (!isConfirmed) throw new Error('Not saved.');
}

/** Requests a confirmation if the permission was raised elsewhere after the draft chose a weaker mode. Throws on Cancel. */
export async function confirmSupersededModes(
  { values, changedFields }: Draft<ToolFormValues>,
  tool?: ToolView,
): Promise<void> {
  const permission = resolvePermission(values.permission, tool);
  if (values.mode && changedFields.includes('mode'))
    await confirmSupersededMode([values.mode], values.modePermission, permission);
  if (changedFields.includes('modeRules'))
    await confirmSupersededMode(
      values.modeRules.map(({ mode }) => mode),
      values.rulesPermission,
      permission,
    );
}
