import type { ComponentChildren, JSX } from 'preact';
import { getDefaultMode, type Mode, type Permission } from '../../../protocol/policy.ts';
import { SelectField } from '../../forms/fields.tsx';
import { MODE_LABELS } from '../../ui/labels.ts';

/** An empty string inherits: the permission from the page, and the mode from the permission. */
export type PermissionChoice = Permission | '';
export type ModeChoice = Mode | '';

interface ChoiceFieldProps<Value> {
  value: Value;
  onChange(value: Value): void;
}

const PERMISSION_LABELS: Record<Permission, string> = {
  read: 'Read: looks something up',
  sensitive: 'Sensitive: reads private data',
  write: 'Write: changes something',
  delete: 'Delete: removes something',
  financial: 'Financial: moves money',
  admin: 'Admin: changes accounts or access',
};

export const PermissionField = ({
  canInheritFromPage,
  ...fieldProps
}: ChoiceFieldProps<PermissionChoice> & { canInheritFromPage?: boolean }): JSX.Element => (
  <SelectField
    label="Permission"
    options={canInheritFromPage ? { '': 'As the page says', ...PERMISSION_LABELS } : PERMISSION_LABELS}
    {...fieldProps}
  />
);

export function ModeField({
  permission,
  ...fieldProps
}: ChoiceFieldProps<ModeChoice> & { permission: PermissionChoice; hint?: ComponentChildren }): JSX.Element {
  const defaultLabel = `By permission${permission && ` (${MODE_LABELS[getDefaultMode(permission)].toLowerCase()})`}`;
  return <SelectField label="When it runs" options={{ '': defaultLabel, ...MODE_LABELS }} {...fieldProps} />;
}
